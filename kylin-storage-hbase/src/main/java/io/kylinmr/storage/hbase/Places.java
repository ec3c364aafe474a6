package io.kylinmr.storage.hbase;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds segments' blocks by the name of their table, through the shared table's directory. Safe for
 * many threads.
 *
 * <pre>
 * row key    !, then a copy's prefix: the table's name without its namespace, and 10 hex digits
 * d:segment  the segment's id, from before the copy's first row until after its last is deleted
 * d:family   the family of its cells, once it is whole
 * d:bytes    their size, then too
 * </pre>
 */
final class Places {
  /** A row of the directory. {@code family} is null until the copy is whole. */
  record Copy(String prefix, String segmentId, @Nullable String family, long bytes) {
    String tableQualifier() {
      return prefix.substring(0, prefix.length() - ATTEMPT_LENGTH);
    }

    byte[] row() {
      return Bytes.toBytes(DIRECTORY + prefix);
    }

    Put put() {
      Put put =
          new Put(row())
              .addColumn(Bytes.toBytes(FAMILY), Bytes.toBytes(SEGMENT), Bytes.toBytes(segmentId));
      return family == null
          ? put
          : put.addColumn(Bytes.toBytes(FAMILY), Bytes.toBytes(CELLS), Bytes.toBytes(family))
              .addColumn(Bytes.toBytes(FAMILY), Bytes.toBytes(BYTES), Bytes.toBytes(bytes));
    }
  }

  static final String FAMILY = "d";
  static final int ATTEMPT_LENGTH = 10;
  private static final String DIRECTORY = "!";
  private static final String SEGMENT = "segment";
  private static final String CELLS = "family";
  private static final String BYTES = "bytes";
  private static final int PLACES_KEPT = 50_000;

  private final TableName shared;

  /** By the qualifier of the table's name. */
  private final Cache<String, Place> known =
      CacheBuilder.newBuilder().maximumSize(PLACES_KEPT).build();

  Places(TableName shared) {
    this.shared = shared;
  }

  TableName shared() {
    return shared;
  }

  Place of(Connection connection, String table) throws IOException {
    TableName name = TableName.valueOf(table);
    String key = name.getQualifierAsString();
    Place place = known.getIfPresent(key);
    // A first query may read every segment, and one scan finds them all.
    return place != null ? place : lookUp(connection, name, known.size() == 0 ? "" : key);
  }

  /**
   * As the directory has it now. What {@link #of} remembers may be from before a move, or be a copy
   * that the segment's build, on another server, had yet to replace.
   */
  Place current(Connection connection, String table) throws IOException {
    TableName name = TableName.valueOf(table);
    return lookUp(connection, name, name.getQualifierAsString());
  }

  private Place lookUp(Connection connection, TableName name, String start) throws IOException {
    Map<String, Place> found = new HashMap<>();
    for (Copy copy : copies(connection, start)) {
      if (copy.family() != null) {
        found.putIfAbsent(copy.tableQualifier(), new Place(shared, copy.prefix(), copy.family()));
      }
    }
    Place place = found.computeIfAbsent(name.getQualifierAsString(), same -> Place.own(name));
    known.putAll(found);
    return place;
  }

  /**
   * Where to go on after a read has failed, if the blocks are elsewhere now. Otherwise it throws
   * the failure.
   */
  Place instead(Connection connection, String table, Place failed, IOException failure)
      throws IOException {
    if (!Thread.currentThread().isInterrupted() && !(failure instanceof InterruptedIOException)) {
      Place now = current(connection, table);
      if (!now.equals(failed)) {
        return now;
      }
    }
    throw failure;
  }

  void forget(TableName table) {
    known.invalidate(table.getQualifierAsString());
  }

  /** The copies whose prefixes start so, whole or not. */
  List<Copy> copies(Connection connection, String start) throws IOException {
    Scan scan =
        new Scan()
            .setStartStopRowForPrefixScan(Bytes.toBytes(DIRECTORY + start))
            .addFamily(Bytes.toBytes(FAMILY));
    List<Copy> copies = new ArrayList<>();
    try (Table table = connection.getTable(shared);
        ResultScanner rows = table.getScanner(scan)) {
      for (Result row = rows.next(); row != null; row = rows.next()) {
        byte[] bytes = row.getValue(Bytes.toBytes(FAMILY), Bytes.toBytes(BYTES));
        copies.add(
            new Copy(
                Bytes.toString(row.getRow()).substring(DIRECTORY.length()),
                Bytes.toString(row.getValue(Bytes.toBytes(FAMILY), Bytes.toBytes(SEGMENT))),
                Bytes.toString(row.getValue(Bytes.toBytes(FAMILY), Bytes.toBytes(CELLS))),
                bytes == null ? 0 : Bytes.toLong(bytes)));
      }
    } catch (TableNotFoundException noneIsSharedYet) {
      return List.of();
    }
    return copies;
  }
}
