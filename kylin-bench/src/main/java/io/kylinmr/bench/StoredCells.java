package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.math.BigDecimal;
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

  private static void add(@Nullable Object value, int measure, Totals.Adder totals) {
    if (value instanceof TopTotals top) {
      totals.addTop(measure, top.totals().values().stream().map(BigDecimal.class::cast));
    } else if (value != null) {
      totals.add(measure, (Number) value);
    }
  }
}
