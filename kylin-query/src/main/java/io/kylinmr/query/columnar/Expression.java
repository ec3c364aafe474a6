package io.kylinmr.query.columnar;

import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.sql.Rex;
import java.util.Arrays;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/** A scalar expression, worked out for a batch at a time. Safe for many threads. */
interface Expression {
  /** The batch must have rows. */
  Vector evaluate(Batch batch, Run run);

  /** It must be deterministic. */
  static Expression of(RexNode expression, Rex rex) {
    if (expression instanceof RexInputRef column) {
      return (batch, run) -> batch.column(column.getIndex());
    }
    Expression general = new CalciteExpression(expression);
    Expression fast = Kernels.of(expression, rex);
    // Calcite's code has wider numbers, and the errors that users are to see.
    Expression whole = fast == null ? general : fast.orElse(general);
    return ShortCircuit.takes(expression) ? whole.orElse(ShortCircuit.of(expression)) : whole;
  }

  /** Leaves to another expression each batch that this one fails on, unless by passing a limit. */
  default Expression orElse(Expression other) {
    return (batch, run) -> {
      try {
        return evaluate(batch, run);
      } catch (QueryLimitException e) {
        throw e;
      } catch (RuntimeException e) {
        run.check();
        return other.evaluate(batch, run);
      }
    };
  }

  default int[] rowsWhereTrue(Batch batch, Run run) {
    long[] truths = ((Coded) evaluate(batch, run)).codes;
    int[] rows = new int[truths.length];
    int count = 0;
    for (int row = 0; row < truths.length; row++) {
      rows[count] = row;
      count += (int) truths[row] & 1;
    }
    return Arrays.copyOf(rows, count);
  }
}
