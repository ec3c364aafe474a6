package io.kylinmr.storage.hbase;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.ConstantSizeRegionSplitPolicy;
import org.apache.hadoop.hbase.regionserver.FlushAllStoresPolicy;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionConfiguration;
import org.apache.hadoop.hbase.util.Bytes;
import org.slf4j.LoggerFactory;

/**
 * Writes and deletes the rows of the one table that an installation's small segments share. Each
 * attempt to write a segment has a prefix of its own, since HBase's deletes would hide a later
 * attempt's cells. A copy is read only once {@link Places its directory row} says that it is whole.
 */
final class SharedTable {
  /** Its value is the version of the rows' format. */
  private static final String TAG = "KYLIN_MR_SHARED";

  private static final int FORMAT = 1;

  /** All servers that move a table write the same cells, so they may do it at once, or twice. */
  private static final String MOVED = "0".repeat(Places.ATTEMPT_LENGTH);

  /** HBase refuses to put a cell of 10 MB. */
  private static final int LARGEST_CELL = 8 << 20;

  private static final int BATCH_BYTES = 2 << 20;
  private static final int BATCH_ROWS = 2000;

  /** It bounds what a start after a crash must replay. */
  private static final long FLUSH_BYTES = 32 << 20;

  /** HBase's default would rewrite up to 128 MB after every other flush. */
  private static final long ALWAYS_COMPACTED_BYTES = 4 << 20;

  private static final long LEAST_RECLAIMED_BYTES = 1 << 20;
  private static final Duration LONGEST_CREATION = Duration.ofMinutes(2);

  private final HBase hbase;
  private final Places places;
  private final TableName name;
  private final String installationId;
  private final long largestSegment;
  private final SecureRandom attempts = new SecureRandom();
  private final AtomicLong deletedBytes = new AtomicLong();

  SharedTable(HBase hbase, Places places, String installationId, long largestSegment) {
    this.hbase = hbase;
    this.places = places;
    this.installationId = installationId;
    this.largestSegment = largestSegment;
    name = places.shared();
  }

  /** Whether it may take a segment that has at least this size. */
  boolean mayTake(long bytes) {
    return bytes < largestSegment;
  }

  boolean takes(SegmentCells cells) throws IOException {
    AtomicLong bytes = new AtomicLong();
    return cells.visit(
        cell ->
            cell.getValueLength() <= LARGEST_CELL
                && mayTake(bytes.addAndGet(cell.getValueLength())));
  }

  /** Adds a segment that has no copy here. It is durable once this returns. */
  void add(TableName table, String segmentId, Compression.Algorithm codec, SegmentCells cells)
      throws IOException {
    String attempt = HexFormat.of().toHexDigits(attempts.nextLong() | 1);
    write(table, attempt.substring(attempt.length() - MOVED.length()), segmentId, codec, cells);
  }

  /** The same for the cells of a finished table, which can then be dropped. */
  void moveIn(TableName table, String segmentId, Compression.Algorithm codec, SegmentCells cells)
      throws IOException {
    write(table, MOVED, segmentId, codec, cells);
  }

  boolean hasMovedIn(TableName table) throws IOException {
    return copies(table.getQualifierAsString() + MOVED).stream()
        .anyMatch(copy -> copy.family() != null);
  }

  private void write(
      TableName table,
      String attempt,
      String segmentId,
      Compression.Algorithm codec,
      SegmentCells cells)
      throws IOException {
    Place place = new Place(name, table.getQualifierAsString() + attempt, codec.getName());
    prepare(place.family(), codec);
    Places.Copy begun = new Places.Copy(place.prefix(), segmentId, null, 0);
    AtomicLong count = new AtomicLong();
    AtomicLong bytes = new AtomicLong();
    AtomicLong sent = new AtomicLong();
    List<Put> batch = new ArrayList<>();
    try (Table rows = hbase.connection().getTable(name)) {
      rows.put(begun.put());
      cells.visit(
          cell -> {
            batch.add(putOf(cell, place));
            count.incrementAndGet();
            if (bytes.addAndGet(cell.getValueLength()) - sent.get() >= BATCH_BYTES
                || batch.size() >= BATCH_ROWS) {
              // Again, so that cleanup still finds the rows of a writer that has lost its job.
              batch.add(begun.put());
              rows.put(batch);
              batch.clear();
              sent.set(bytes.get());
            }
            return true;
          });
      batch.add(begun.put());
      rows.put(batch);
      keysOf(place.prefix()).visit(cell -> count.decrementAndGet() >= 0);
      if (count.get() != 0) {
        throw new IOException(
            "%s does not have the cells that were written to it for %s. Try again."
                .formatted(name, table));
      }
      rows.put(new Places.Copy(place.prefix(), segmentId, place.family(), bytes.get()).put());
    }
    places.forget(table);
  }

  private static Put putOf(Cell cell, Place place) {
    BlockColumn column =
        place.stored(
            new BlockColumn(
                Bytes.toString(CellUtil.cloneFamily(cell)),
                Bytes.toString(CellUtil.cloneQualifier(cell))));
    return new Put(place.rowOf(CellUtil.cloneRow(cell)))
        .addColumn(
            column.familyBytes(),
            column.qualifierBytes(),
            cell.getTimestamp(),
            CellUtil.cloneValue(cell));
  }

  private SegmentCells keysOf(String prefix) throws IOException {
    Scan keys =
        new Scan()
            .setStartStopRowForPrefixScan(Bytes.toBytes(prefix))
            .setFilter(new KeyOnlyFilter());
    return SegmentCells.inTable(hbase.connection(), name, keys);
  }

  /** The copies whose prefixes start so. None, if the table is missing or another's. */
  List<Places.Copy> copies(String start) throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      return admin.tableExists(name) && isOurs(admin.getDescriptor(name))
          ? places.copies(hbase.connection(), start)
          : List.of();
    }
  }

  /** Safe to call twice. */
  void delete(Places.Copy copy) throws IOException {
    try (Table rows = hbase.connection().getTable(name)) {
      List<Delete> batch = new ArrayList<>();
      keysOf(copy.prefix())
          .visit(
              cell -> {
                if (batch.isEmpty()
                    || !CellUtil.matchingRows(cell, batch.get(batch.size() - 1).getRow())) {
                  batch.add(new Delete(CellUtil.cloneRow(cell)));
                }
                if (batch.size() >= BATCH_ROWS) {
                  rows.delete(batch);
                  batch.clear();
                }
                return true;
              });
      rows.delete(batch);
      // Up to its own time, or the row would stay if the clock had since been set back.
      Result entry = rows.get(new Get(copy.row()));
      if (!entry.isEmpty()) {
        long written = entry.listCells().stream().mapToLong(Cell::getTimestamp).max().orElseThrow();
        rows.delete(new Delete(copy.row(), written));
      }
    }
    deletedBytes.addAndGet(copy.bytes());
  }

  /** Deleted rows keep their room until a compaction, which is worth asking for at a fifth. */
  void reclaim() throws IOException {
    long deleted = deletedBytes.get();
    if (deleted >= LEAST_RECLAIMED_BYTES
        && 4 * deleted >= copies("").stream().mapToLong(Places.Copy::bytes).sum()) {
      deletedBytes.addAndGet(-deleted);
      flush();
      try (Admin admin = hbase.connection().getAdmin()) {
        admin.majorCompact(name);
      }
    }
  }

  /** Puts into files what only the log has on disk. */
  void flush() throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      admin.flush(name);
    }
  }

  /** A codec gets its family when it is first used, since a cluster may lack the others. */
  private synchronized void prepare(String family, Compression.Algorithm codec) throws IOException {
    ColumnFamilyDescriptor cells = BlockFiles.family(family, codec);
    try (Admin admin = hbase.connection().getAdmin()) {
      if (!admin.tableExists(name)) {
        Namespaces.create(admin, name.getNamespaceAsString());
        try {
          admin.createTable(describe(cells));
        } catch (TableExistsException e) {
          LoggerFactory.getLogger(SharedTable.class).info("Another server is creating {}", name);
        }
      }
      awaitAvailable(admin);
      TableDescriptor table = admin.getDescriptor(name);
      if (!isOurs(table)) {
        throw new ConflictException(
            "The HBase table %s belongs to another installation. Set %s to a new name."
                .formatted(name, StorageSettings.NAMESPACE.key()));
      }
      if (!table.hasColumnFamily(cells.getName())) {
        admin.addColumnFamily(name, cells);
      }
    }
  }

  private void awaitAvailable(Admin admin) throws IOException {
    Stopwatch waited = Stopwatch.createStarted();
    while (!admin.isTableAvailable(name)) {
      if (waited.elapsed().compareTo(LONGEST_CREATION) > 0) {
        throw new IOException(
            "The HBase table %s is not available. Check that it is enabled.".formatted(name));
      }
      try {
        Thread.sleep(100);
      } catch (InterruptedException e) {
        throw Interrupts.asIoException("Stopped while waiting for " + name);
      }
    }
  }

  private boolean isOurs(TableDescriptor table) throws IOException {
    Integer format = Ints.tryParse(Strings.nullToEmpty(table.getValue(TAG)));
    if (format == null || !installationId.equals(table.getValue(HBaseStorage.INSTALLATION_TAG))) {
      return false;
    }
    Json.checkVersion("The HBase table " + name, format, FORMAT);
    return true;
  }

  private TableDescriptor describe(ColumnFamilyDescriptor cells) {
    return TableDescriptorBuilder.newBuilder(name)
        .setValue(HBaseStorage.INSTALLATION_TAG, installationId)
        .setValue(TAG, Integer.toString(FORMAT))
        .setValue(
            CompactionConfiguration.HBASE_HSTORE_COMPACTION_MIN_SIZE_KEY,
            Long.toString(ALWAYS_COMPACTED_BYTES))
        .setDurability(Durability.FSYNC_WAL)
        .setMemStoreFlushSize(FLUSH_BYTES)
        .setFlushPolicyClassName(FlushAllStoresPolicy.class.getName())
        .setRegionSplitPolicyClassName(ConstantSizeRegionSplitPolicy.class.getName())
        .setColumnFamilies(
            List.of(
                BlockFiles.family(Places.FAMILY, Compression.Algorithm.NONE),
                BlockFiles.family(BlockColumn.SUMMARY.family(), Compression.Algorithm.NONE),
                cells))
        .build();
  }
}
