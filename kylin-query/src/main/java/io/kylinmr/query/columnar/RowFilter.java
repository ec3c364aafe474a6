package io.kylinmr.query.columnar;

import io.kylinmr.query.sql.Rex;
import org.apache.calcite.rex.RexNode;

/** A condition for a scan to test, before it makes the batches that operators see. */
public final class RowFilter {
  private final Expression condition;

  /** It must be deterministic, and have no placeholders. */
  public RowFilter(RexNode condition, Rex rex) {
    this.condition = Expression.of(condition, rex);
  }

  /** In ascending order. The batch must have rows. */
  public int[] passing(Batch batch, Run run) {
    return condition.rowsWhereTrue(batch, run);
  }
}
