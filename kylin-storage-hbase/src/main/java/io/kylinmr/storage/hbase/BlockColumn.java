package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.store.Checksums;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Result;

/** The HBase column of one part of a block. */
record BlockColumn(String family, String qualifier) {
  /** In a family of their own, a cuboid's summaries are read without any of its cells. */
  static final BlockColumn SUMMARY = new BlockColumn("s", "s");

  private static final BlockColumn KEYS = new BlockColumn("k", "k");

  private static final int VERSION = 2;

  /** The column of each of a block's parts. */
  static List<BlockColumn> of(List<MeasureGroup> groups) {
    return Stream.concat(
            Stream.of(SUMMARY, KEYS),
            groups.stream().map(group -> new BlockColumn(group.family(), group.qualifier())))
        .toList();
  }

  /** The indexes of these columns, in the order in which an HFile takes a row's cells. */
  static int[] writingOrder(List<BlockColumn> columns) {
    return IntStream.range(0, columns.size())
        .boxed()
        .sorted(
            Comparator.comparing(
                part -> columns.get(part).qualifierBytes(), Arrays::compareUnsigned))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  static Block blockOf(byte[] rowKey, Result row, List<BlockColumn> columns, Place place)
      throws IOException {
    List<byte[]> parts = new ArrayList<>();
    for (BlockColumn column : columns) {
      BlockColumn stored = place.stored(column);
      Cell cell = row.getColumnLatestCell(stored.familyBytes(), stored.qualifierBytes());
      if (cell == null) {
        throw new IOException(
            "%s lacks the column %s:%s. Build its segment again."
                .formatted(place.describe(rowKey), column.family(), column.qualifier()));
      }
      byte[] part = CellUtil.cloneValue(cell);
      if (cell.getTimestamp() != column.stamp(rowKey, part)) {
        Json.checkVersion(
            place.describe(rowKey), (int) (cell.getTimestamp() >>> Integer.SIZE), VERSION);
        throw new IOException(
            "%s is damaged (%s:%s has the wrong checksum). Build its segment again."
                .formatted(place.describe(rowKey), column.family(), column.qualifier()));
      }
      Block.checkVersion(part, () -> place.describe(rowKey));
      parts.add(part);
    }
    return new Block(rowKey, parts);
  }

  KeyValue cell(byte[] rowKey, byte[] part) {
    return new KeyValue(rowKey, familyBytes(), qualifierBytes(), stamp(rowKey, part), part);
  }

  /**
   * A version and a checksum, in place of a time. HBase has checksums too, but where one fails it
   * reads the block again and trusts the file system, and a local disk has none.
   */
  private long stamp(byte[] rowKey, byte[] part) {
    return (long) VERSION << Integer.SIZE
        | Integer.toUnsignedLong(Checksums.of(rowKey, qualifierBytes(), part));
  }

  byte[] familyBytes() {
    return family.getBytes(UTF_8);
  }

  byte[] qualifierBytes() {
    return qualifier.getBytes(UTF_8);
  }
}
