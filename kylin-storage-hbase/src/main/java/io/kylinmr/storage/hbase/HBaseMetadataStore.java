package io.kylinmr.storage.hbase;

import com.google.common.cache.Cache;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.DocumentCache;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Documents in an HBase table that several servers share, each as a {@link DocumentRow}. */
public final class HBaseMetadataStore implements MetadataStore {
  private static final int MAX_KEY_LENGTH = 1000;

  /** No document has this key. Its version is the highest that a removed row had. */
  private static final String REMOVED = "/removed";

  /** Far longer than any write can be on its way, or than clocks differ. */
  private static final Duration DELETED_ROWS_STAY = Duration.ofDays(1);

  private static final Duration REMOVAL_INTERVAL = Duration.ofHours(1);

  private final AtomicLong nextRemoval = new AtomicLong();
  private final HBase hbase;
  private final TableName name;
  private final SecureRandom writeIds = new SecureRandom();

  private final Cache<String, Entry> recent = DocumentCache.create();

  HBaseMetadataStore(HBase hbase, TableName name) {
    this.hbase = hbase;
    this.name = name;
  }

  @Override
  public Optional<Entry> get(String key) throws IOException {
    Entry known = recent.getIfPresent(key);
    if (known != null && read(key, DocumentRow.headColumn()).version() == known.version()) {
      return Optional.of(known);
    }
    DocumentRow row = read(key);
    if (!row.exists()) {
      recent.invalidate(key);
      return Optional.empty();
    }
    Entry entry = new Entry(row.content(), row.version());
    recent.put(key, entry);
    return Optional.of(entry);
  }

  @Override
  public boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    return swap(key, expectedVersion, content);
  }

  @Override
  public boolean delete(String key, long expectedVersion) throws IOException {
    if (expectedVersion == ABSENT || !swap(key, expectedVersion, null)) {
      return false;
    }
    long now = System.currentTimeMillis();
    if (nextRemoval.getAndUpdate(next -> next > now ? next : now + REMOVAL_INTERVAL.toMillis())
        <= now) {
      try {
        removeRowsDeletedBefore(now - DELETED_ROWS_STAY.toMillis());
      } catch (IOException e) {
        LoggerFactory.getLogger(HBaseMetadataStore.class).warn("Deleted rows stay for now", e);
      }
    }
    return true;
  }

  /** Their versions are noted first, so that a new document of the same key starts above them. */
  void removeRowsDeletedBefore(long time) throws IOException {
    List<DocumentRow> old =
        heads(new Scan()).stream()
            .filter(row -> !row.exists() && !row.key().equals(REMOVED) && row.writtenAt() < time)
            .toList();
    long highest = old.stream().mapToLong(DocumentRow::version).max().orElse(ABSENT);
    try (Table table = hbase.connection().getTable(name)) {
      for (DocumentRow noted = removed(); noted.version() < highest; noted = removed()) {
        table.checkAndMutate(noted.replacement(null, highest, 0));
      }
      for (DocumentRow row : old) {
        table.checkAndMutate(row.removal());
      }
    }
  }

  private DocumentRow removed() throws IOException {
    return readRow(REMOVED, DocumentRow.headColumn());
  }

  private boolean swap(String key, long expectedVersion, @Nullable String content)
      throws IOException {
    DocumentRow before = read(key, DocumentRow.headColumn(), DocumentRow.writesColumn());
    if ((before.exists() ? before.version() : ABSENT) != expectedVersion) {
      return false;
    }
    long last = before.version() == ABSENT ? removed().version() : before.version();
    long writeId = writeIds.nextLong();
    try (Table table = hbase.connection().getTable(name)) {
      if (table.checkAndMutate(before.replacement(content, last + 1, writeId)).isSuccess()) {
        return true;
      }
    }
    // HBase's client sends a call again if its answer was lost, and that call finds our own write.
    DocumentRow after = read(key, DocumentRow.headColumn(), DocumentRow.writesColumn());
    if (after.version() == ABSENT) {
      // The row of a deleted document was removed meanwhile.
      return swap(key, expectedVersion, content);
    } else if (after.version() - last > DocumentRow.WRITES_KEPT) {
      throw new IOException(
          "HBase was too slow to say whether '%s' was saved. Check the result, and try again."
              .formatted(key));
    }
    return after.remembers(writeId);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    byte[] prefix = Bytes.toBytes(checked(folder) + "/");
    return heads(new Scan().setStartStopRowForPrefixScan(prefix)).stream()
        .filter(DocumentRow::exists)
        .map(row -> row.key().substring(folder.length() + 1))
        .filter(rest -> !rest.contains("/"))
        .sorted()
        .toList();
  }

  private List<DocumentRow> heads(Scan scan) throws IOException {
    List<DocumentRow> heads = new ArrayList<>();
    try (Table table = hbase.connection().getTable(name);
        ResultScanner rows =
            table.getScanner(scan.addColumn(DocumentRow.family(), DocumentRow.headColumn()))) {
      for (Result row = rows.next(); row != null; row = rows.next()) {
        heads.add(DocumentRow.of(name.getNameAsString(), Bytes.toString(row.getRow()), row));
      }
    }
    return heads;
  }

  @Override
  public String describe(String key) {
    return DocumentRow.describe(name.getNameAsString(), key);
  }

  /** Naming no columns reads them all. */
  private DocumentRow read(String key, byte[]... columns) throws IOException {
    return readRow(checked(key), columns);
  }

  private DocumentRow readRow(String key, byte[]... columns) throws IOException {
    Get get = new Get(Bytes.toBytes(key));
    Stream.of(columns).forEach(column -> get.addColumn(DocumentRow.family(), column));
    try (Table table = hbase.connection().getTable(name)) {
      return DocumentRow.of(name.getNameAsString(), key, table.get(get));
    }
  }

  private static String checked(String key) {
    if (key.length() > MAX_KEY_LENGTH || ("/" + key + "/").contains("//")) {
      throw new InvalidInputException(
          "'%s' cannot name a document: it takes up to %d characters, and no empty part."
              .formatted(key, MAX_KEY_LENGTH));
    }
    return key;
  }
}
