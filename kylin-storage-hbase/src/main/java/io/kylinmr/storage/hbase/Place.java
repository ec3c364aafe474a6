package io.kylinmr.storage.hbase;

import java.util.Arrays;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Where a segment's blocks are: in a table of their own, or behind a prefix in the shared one.
 *
 * @param prefix empty in a table of their own
 * @param family in the shared table, that of all the columns but the summary
 */
record Place(TableName table, String prefix, String family) {
  static Place own(TableName table) {
    return new Place(table, "", "");
  }

  boolean isShared() {
    return !prefix.isEmpty();
  }

  byte[] rowOf(byte[] blockKey) {
    return Bytes.add(Bytes.toBytes(prefix), blockKey);
  }

  byte[] blockKeyOf(byte[] row) {
    return Arrays.copyOfRange(row, prefix.length(), row.length);
  }

  /** The column under which one of a segment's own is stored here. */
  BlockColumn stored(BlockColumn column) {
    return !isShared() || column.equals(BlockColumn.SUMMARY)
        ? column
        : new BlockColumn(family, column.family() + ":" + column.qualifier());
  }

  String describe(byte[] blockKey) {
    return "The row %s of the HBase table %s"
        .formatted(Bytes.toStringBinary(rowOf(blockKey)), table);
  }
}
