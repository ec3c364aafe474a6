package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Aggregator;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Collection;

/** Turns a mapper's rows into cuboids, in as many runs as its memory budget calls for. */
public final class RowCuber {
  private final CellSchema schema;
  private final Aggregator base;

  /** Makes {@code cuboids}, which are among the plan's and include the base. */
  public RowCuber(
      CellSchema schema,
      SegmentPlan plan,
      Collection<Long> cuboids,
      long budgetBytes,
      ShuffleWriter out) {
    this.schema = schema;
    CuboidTreeWalker walker =
        new CuboidTreeWalker(schema, plan, schema.definition().cuboids().base(), cuboids);
    base = new Aggregator(walker.runBytes(budgetBytes), run -> walker.run(run, out::write));
  }

  public void add(RowBatch rows) {
    base.add(schema.fromRows(rows));
  }

  public void finish() {
    base.flush();
  }
}
