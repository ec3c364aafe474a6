package io.kylinmr.storage.hbase;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidShard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;

/** Reads a shard of each of many segments in the shared table, since a scan for each costs more. */
final class SharedScan {
  private record Wanted(String table, Place place, CuboidShard shard) {
    RowRange range() {
      return new RowRange(place.rowOf(shard.prefix()), true, place.rowOf(shard.end()), false);
    }
  }

  private SharedScan() {}

  static Map<String, List<Block>> read(
      Connection connection,
      Places places,
      Map<String, CuboidShard> shards,
      List<BlockColumn> columns)
      throws IOException {
    NavigableMap<byte[], Wanted> byStart = new TreeMap<>(Arrays::compareUnsigned);
    Scan scan = new Scan();
    for (Map.Entry<String, CuboidShard> shard : shards.entrySet()) {
      Place place = places.of(connection, shard.getKey());
      if (place.isShared()) {
        Wanted wanted = new Wanted(shard.getKey(), place, shard.getValue());
        byStart.put(wanted.range().getStartRow(), wanted);
        for (BlockColumn column : Lists.transform(columns, place::stored)) {
          scan.addColumn(column.familyBytes(), column.qualifierBytes());
        }
      }
    }
    Map<String, List<Block>> found = new HashMap<>();
    if (byStart.isEmpty()) {
      return found;
    }
    List<RowRange> ranges =
        Lists.newArrayList(Iterables.transform(byStart.values(), Wanted::range));
    scan.withStartRow(byStart.firstKey())
        .withStopRow(ranges.get(ranges.size() - 1).getStopRow())
        .setFilter(new MultiRowRangeFilter(ranges));
    try (Table table = connection.getTable(places.shared());
        ResultScanner rows = table.getScanner(scan)) {
      for (Result row = rows.next(); row != null; row = rows.next()) {
        Wanted wanted = requireNonNull(byStart.floorEntry(row.getRow())).getValue();
        Place place = wanted.place();
        found
            .computeIfAbsent(wanted.table(), first -> new ArrayList<>())
            .add(BlockColumn.blockOf(place.blockKeyOf(row.getRow()), row, columns, place));
      }
    }
    return found;
  }
}
