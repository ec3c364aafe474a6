package io.kylinmr.storage.hbase;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.spi.storage.StoredBlocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;
import org.jspecify.annotations.Nullable;

/** Scans blocks in key order. If they move to the shared table meanwhile, it goes on there. */
final class BlockScan implements CuboidReader.Blocks {
  private final Connection connection;
  private final Places places;
  private final String table;
  private final List<RowRange> ranges;
  private final List<BlockColumn> columns;
  private final boolean cached;
  private Place place;
  private byte @Nullable [] last;
  private @Nullable ResultScanner rows;

  private BlockScan(
      Connection connection,
      Places places,
      String table,
      List<RowRange> ranges,
      List<BlockColumn> columns,
      boolean cached)
      throws IOException {
    this.connection = connection;
    this.places = places;
    this.table = table;
    this.ranges = ranges;
    this.columns = columns;
    this.cached = cached;
    place = places.of(connection, table);
  }

  static BlockScan of(
      Connection connection,
      Places places,
      String table,
      CuboidShard location,
      List<BlockColumn> columns)
      throws IOException {
    List<RowRange> shard = List.of(range(location.prefix(), location.end()));
    return new BlockScan(connection, places, table, shard, columns, true);
  }

  /**
   * One scan for all the spans, since opening one costs more than a small cuboid's cells do. A
   * merge reads each block once, and must not push out of HBase's cache those that queries use.
   */
  static BlockScan of(Connection connection, Places places, StoredBlocks part) throws IOException {
    HexFormat hex = HexFormat.of();
    List<RowRange> spans =
        part.spans().stream()
            .map(span -> range(hex.parseHex(span.start()), hex.parseHex(span.stop())))
            .toList();
    return new BlockScan(
        connection, places, part.table(), spans, BlockColumn.of(part.groups()), false);
  }

  private static RowRange range(byte[] start, byte[] stop) {
    return new RowRange(start, true, stop, false);
  }

  @Override
  public @Nullable Block next() throws IOException {
    Result row;
    try {
      row = nextRow();
    } catch (IOException e) {
      close();
      place = places.instead(connection, table, place, e);
      row = nextRow();
    }
    if (row == null && last == null && place.isShared()) {
      // A scan of a copy that has been replaced does not fail. It finds nothing.
      Place now = places.current(connection, table);
      if (!now.equals(place)) {
        close();
        place = now;
        row = nextRow();
      }
    }
    if (row == null) {
      return null;
    }
    last = place.blockKeyOf(row.getRow());
    return BlockColumn.blockOf(last, row, columns, place);
  }

  private @Nullable Result nextRow() throws IOException {
    if (rows == null) {
      // A scanner does not need its table any more.
      try (Table stored = connection.getTable(place.table())) {
        rows = stored.getScanner(theRest());
      }
    }
    return rows.next();
  }

  private Scan theRest() {
    Scan scan =
        new Scan()
            .withStartRow(
                place.rowOf(last == null ? ranges.get(0).getStartRow() : last), last == null)
            .withStopRow(place.rowOf(ranges.get(ranges.size() - 1).getStopRow()))
            .setCacheBlocks(cached);
    if (ranges.size() > 1) {
      List<RowRange> wanted = new ArrayList<>();
      for (RowRange keys : ranges) {
        wanted.add(range(place.rowOf(keys.getStartRow()), place.rowOf(keys.getStopRow())));
      }
      scan.setFilter(new MultiRowRangeFilter(wanted));
    }
    columns.stream()
        .map(place::stored)
        .forEach(column -> scan.addColumn(column.familyBytes(), column.qualifierBytes()));
    return scan;
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }
}
