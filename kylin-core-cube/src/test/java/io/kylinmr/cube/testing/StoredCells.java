package io.kylinmr.cube.testing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A segment's cells, boxed: for each cuboid, each key's measures, in storage order. */
public record StoredCells(
    Map<Long, Map<List<Object>, List<Object>>> cuboids, Multiset<Map<String, Object>> rows) {
  public static StoredCells of(CellSchema schema, List<Block> blocks) {
    BlockCodec codec = new BlockCodec(schema);
    Map<Long, Map<List<Object>, List<Object>>> cuboids = new TreeMap<>();
    for (Block block : blocks) {
      long cuboid = block.location().cuboid();
      Cells cells = codec.decode(block);
      for (int i = 0; i < cells.size(); i++) {
        int cell = i;
        List<Object> key = schema.key(cuboid).decode(cells.keys(), cell);
        List<Object> measures =
            IntStream.range(0, schema.measures().size())
                .mapToObj(m -> cells.measure(m).get(cell))
                .toList();
        if (cuboids.computeIfAbsent(cuboid, id -> new LinkedHashMap<>()).put(key, measures)
            != null) {
          throw new AssertionError("Cuboid " + cuboid + " has two cells for " + key);
        }
      }
    }
    return new StoredCells(cuboids, HashMultiset.create());
  }

  /** Reads a whole segment from storage. */
  public static StoredCells read(SegmentFiles files, CuboidReader reader, String table)
      throws IOException {
    CellSchema schema = files.schema();
    List<Block> blocks = new ArrayList<>();
    for (CuboidShard shard : files.plan().shardsOf(schema.definition().cuboids().ids())) {
      try (CuboidReader.Blocks scan =
          reader.read(table, shard, schema.definition().measureGroups())) {
        for (Block block = scan.next(); block != null; block = scan.next()) {
          blocks.add(block);
        }
      }
    }
    StoredCells stored = of(schema, blocks);
    List<ColumnRef> kept = schema.definition().rowColumns();
    if (!kept.isEmpty()) {
      RowBatch batch = new RowBatch(kept.stream().map(ColumnRef::type).toList());
      SegmentRows rows = SegmentRows.open(files, schema.definition(), table, reader);
      for (RowBatches batches = new RowBatches(rows, kept, batch); batches.next(); ) {
        for (int row = 0; row < batch.size(); row++) {
          int at = row;
          stored.rows.add(byName(kept, column -> batch.column(column).get(at)));
        }
      }
    }
    return stored;
  }

  /** A row as {@link #rows} has those that the segment keeps. */
  static Map<String, Object> byName(List<ColumnRef> columns, IntFunction<Object> values) {
    Map<String, Object> row = new TreeMap<>();
    IntStream.range(0, columns.size())
        .forEach(i -> row.put(columns.get(i).name(), values.apply(i)));
    return row;
  }

  public Map<List<Object>, List<Object>> cuboid(long id) {
    return cuboids.getOrDefault(id, Map.of());
  }

  /** The measures of one cell. */
  public List<Object> at(long cuboid, Object... key) {
    return cuboid(cuboid).get(Arrays.asList(key));
  }
}
