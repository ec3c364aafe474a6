package io.kylinmr.storage.hbase;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.spi.storage.StoredBlocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.jspecify.annotations.Nullable;

/** Scans blocks in key order. */
final class BlockScan implements CuboidReader.Blocks {
  private final Table table;
  private final List<BlockColumn> columns;
  private final ResultScanner rows;

  BlockScan(Table table, CuboidShard location, List<BlockColumn> columns) throws IOException {
    this(table, new Scan().withStartRow(location.prefix()).withStopRow(location.end()), columns);
  }

  /** One scan for all the spans, since opening one costs more than a small cuboid's cells do. */
  static BlockScan of(Table table, StoredBlocks part) throws IOException {
    List<MultiRowRangeFilter.RowRange> ranges = new ArrayList<>();
    for (StoredBlocks.Span span : part.spans()) {
      ranges.add(
          new MultiRowRangeFilter.RowRange(
              HexFormat.of().parseHex(span.start()),
              true,
              HexFormat.of().parseHex(span.stop()),
              false));
    }
    Scan scan =
        new Scan()
            .withStartRow(ranges.get(0).getStartRow())
            .withStopRow(ranges.get(ranges.size() - 1).getStopRow())
            .setFilter(new MultiRowRangeFilter(ranges))
            // A merge reads each block once, and must not push out those that queries use.
            .setCacheBlocks(false);
    return new BlockScan(table, scan, BlockColumn.of(part.groups()));
  }

  private BlockScan(Table table, Scan scan, List<BlockColumn> columns) throws IOException {
    this.table = table;
    this.columns = columns;
    columns.forEach(column -> scan.addColumn(column.familyBytes(), column.qualifierBytes()));
    rows = table.getScanner(scan);
  }

  @Override
  public @Nullable Block next() throws IOException {
    Result row = rows.next();
    return row == null
        ? null
        : BlockColumn.blockOf(row.getRow(), row, columns, table.getName().getNameAsString());
  }

  @Override
  public void close() throws IOException {
    rows.close();
    table.close();
  }
}
