package io.kylinmr.storage.hbase;

import com.google.common.cache.Cache;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.DocumentCache;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Documents in an HBase table that several servers share, each as a {@link DocumentRow}. */
public final class HBaseMetadataStore implements MetadataStore {
  private static final int MAX_KEY_LENGTH = 1000;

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
    return expectedVersion != ABSENT && swap(key, expectedVersion, null);
  }

  private boolean swap(String key, long expectedVersion, @Nullable String content)
      throws IOException {
    DocumentRow before = read(key, DocumentRow.headColumn(), DocumentRow.writesColumn());
    if ((before.exists() ? before.version() : ABSENT) != expectedVersion) {
      return false;
    }
    long writeId = writeIds.nextLong();
    try (Table table = hbase.connection().getTable(name)) {
      if (table.checkAndMutate(before.replacement(content, writeId)).isSuccess()) {
        return true;
      }
    }
    // HBase's client sends a call again if its answer was lost, and that call finds our own write.
    DocumentRow after = read(key, DocumentRow.headColumn(), DocumentRow.writesColumn());
    if (after.version() - before.version() > DocumentRow.WRITES_KEPT) {
      throw new IOException(
          "HBase was too slow to say whether '%s' was saved. Check the result, and try again."
              .formatted(key));
    }
    return after.remembers(writeId);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    byte[] prefix = Bytes.add(rowOf(folder), Bytes.toBytes("/"));
    Scan heads =
        new Scan()
            .setStartStopRowForPrefixScan(prefix)
            .addColumn(DocumentRow.family(), DocumentRow.headColumn());
    List<String> names = new ArrayList<>();
    try (Table table = hbase.connection().getTable(name);
        ResultScanner rows = table.getScanner(heads)) {
      for (Result row = rows.next(); row != null; row = rows.next()) {
        String key = Bytes.toString(row.getRow());
        String rest = key.substring(folder.length() + 1);
        if (!rest.contains("/") && DocumentRow.of(name.getNameAsString(), key, row).exists()) {
          names.add(rest);
        }
      }
    }
    return names.stream().sorted().toList();
  }

  @Override
  public String describe(String key) {
    return DocumentRow.describe(name.getNameAsString(), key);
  }

  /** Naming no columns reads them all. */
  private DocumentRow read(String key, byte[]... columns) throws IOException {
    Get get = new Get(rowOf(key));
    Stream.of(columns).forEach(column -> get.addColumn(DocumentRow.family(), column));
    try (Table table = hbase.connection().getTable(name)) {
      return DocumentRow.of(name.getNameAsString(), key, table.get(get));
    }
  }

  private static byte[] rowOf(String key) {
    if (key.length() > MAX_KEY_LENGTH || ("/" + key + "/").contains("//")) {
      throw new InvalidInputException(
          "'%s' cannot name a document: it takes up to %d characters, and no empty part."
              .formatted(key, MAX_KEY_LENGTH));
    }
    return Bytes.toBytes(key);
  }
}
