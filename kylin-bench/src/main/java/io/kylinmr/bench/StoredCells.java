package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a segment back from HBase. */
final class StoredCells {
  private StoredCells() {}

  static Totals totals(Kylin kylin, Segment segment) throws IOException {
    SegmentFiles files = kylin.workspace().files(segment.id());
    CellSchema schema = files.schema();
    BlockCodec codec = new BlockCodec(schema);
    Totals.Adder totals = new Totals.Adder(schema.measures().size());
    for (CuboidShard shard : files.plan().shardsOf(schema.definition().cuboids().ids())) {
      try (CuboidReader.Blocks blocks =
          kylin
              .storage()
              .read(
                  requireNonNull(segment.contents()).table(),
                  shard,
                  schema.definition().measureGroups())) {
        for (Block block = blocks.next(); block != null; block = blocks.next()) {
          Cells cells = codec.decode(block);
          totals.addCells(cells.size());
          for (int measure = 0; measure < schema.measures().size(); measure++) {
            for (int cell = 0; cell < cells.size(); cell++) {
              add(cells.measure(measure).get(cell), measure, totals);
            }
          }
        }
      }
    }
    return totals.totals();
  }

  /** The notes of a {@link Run} on the rows that a segment keeps, if it keeps any. */
  static Map<String, String> keptRows(Kylin kylin, Segment segment) throws IOException {
    SegmentFiles files = kylin.workspace().files(segment.id());
    CubeDefinition cube = files.definition();
    List<ColumnRef> price =
        cube.rowColumns().stream().filter(column -> column.name().equals("PRICE")).toList();
    if (price.isEmpty()) {
      return Map.of();
    }
    String table = requireNonNull(segment.contents()).table();
    RowBatch batch = new RowBatch(List.of(price.get(0).type()));
    RowBatches batches =
        new RowBatches(SegmentRows.open(files, cube, table, kylin.storage()), price, batch);
    long rows = 0;
    long cents = 0;
    while (batches.next()) {
      rows += batch.size();
      for (int row = 0; row < batch.size(); row++) {
        cents += batch.column(0).nulls()[row] ? 0 : batch.column(0).low()[row];
      }
    }
    return Map.of(
        Run.KEPT_COLUMNS,
        cube.rowColumns().stream().map(ColumnRef::name).collect(joining(", ")),
        Run.KEPT_TOTALS,
        rows + " " + cents);
  }

  private static void add(@Nullable Object value, int measure, Totals.Adder totals) {
    if (value instanceof TopTotals top) {
      totals.addTop(measure, top.totals().values().stream().map(BigDecimal.class::cast));
    } else if (value != null) {
      totals.add(measure, (Number) value);
    }
  }
}
