package io.kylinmr.query.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** A condition that equates a value of a join's left side with one of its right. */
public record JoinKey(RexCall condition, RexNode left, RexNode right) {
  /** The keys among some conditions, given the columns that each side has. */
  public static List<JoinKey> allIn(
      List<RexNode> conditions, ImmutableBitSet left, ImmutableBitSet right) {
    List<JoinKey> keys = new ArrayList<>();
    for (RexNode condition : conditions) {
      if (condition instanceof RexCall call
          && call.isA(Set.of(SqlKind.EQUALS, SqlKind.IS_NOT_DISTINCT_FROM))
          && RexUtil.isDeterministic(call)) {
        for (int first = 0; first < 2; first++) {
          RexNode one = call.getOperands().get(first);
          RexNode other = call.getOperands().get(1 - first);
          if (isOf(one, left) && isOf(other, right)) {
            keys.add(new JoinKey(call, one, other));
          }
        }
      }
    }
    return keys;
  }

  private static boolean isOf(RexNode value, ImmutableBitSet side) {
    ImmutableBitSet read = Rex.columnsOf(value);
    return !read.isEmpty() && side.contains(read);
  }
}
