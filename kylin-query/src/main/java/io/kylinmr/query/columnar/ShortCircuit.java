package io.kylinmr.query.columnar;

import io.kylinmr.query.columnar.Vector.Coded;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/**
 * AND or OR, whose parts each see only the rows that the earlier ones leave open. It is slow, and
 * so is for a batch that has failed otherwise.
 */
record ShortCircuit(RexCall call) implements Expression {
  static boolean takes(RexNode node) {
    return node.isA(SqlKind.AND) || node.isA(SqlKind.OR);
  }

  static Expression of(RexNode node) {
    return takes(node) ? new ShortCircuit((RexCall) node) : new CalciteExpression(node);
  }

  @Override
  public Vector evaluate(Batch batch, Run run) {
    long decisive = call.isA(SqlKind.OR) ? 1 : 0;
    long[] result = new long[batch.size()];
    Arrays.fill(result, 1 - decisive);
    for (RexNode part : call.getOperands()) {
      run.check();
      int[] open = IntStream.range(0, result.length).filter(i -> result[i] != decisive).toArray();
      if (open.length == 0) {
        break;
      }
      long[] truths = ((Coded) of(part).evaluate(batch.select(open), run)).codes;
      for (int i = 0; i < open.length; i++) {
        result[open[i]] = truths[i] == 1 - decisive ? result[open[i]] : truths[i];
      }
    }
    return new Coded(result, NumberCoding.BOOLEAN);
  }
}
