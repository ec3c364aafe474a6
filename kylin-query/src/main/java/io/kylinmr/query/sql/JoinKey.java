package io.kylinmr.query.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A condition that equates a value of a join's left side with one of its right. */
public record JoinKey(RexNode condition, RexNode left, RexNode right) {
  /** The keys among some conditions, given the columns that each side has. */
  public static List<JoinKey> allIn(
      List<RexNode> conditions, ImmutableBitSet left, ImmutableBitSet right) {
    List<JoinKey> keys = new ArrayList<>();
    for (RexNode condition : conditions) {
      RexCall equality = equalityOf(condition);
      if (equality != null && RexUtil.isDeterministic(equality)) {
        for (int first = 0; first < 2; first++) {
          RexNode one = equality.getOperands().get(first);
          RexNode other = equality.getOperands().get(1 - first);
          if (isOf(one, left) && isOf(other, right)) {
            keys.add(new JoinKey(condition, one, other));
          }
        }
      }
    }
    return keys;
  }

  /** Whether NULL matches NULL. */
  public boolean matchesNulls() {
    return !withoutIsTrue(condition).isA(SqlKind.EQUALS);
  }

  /** Whether a side is an expression, which may fail on a row that matches nothing. */
  public boolean mayFail() {
    return !(Rex.uncast(left) instanceof RexInputRef && Rex.uncast(right) instanceof RexInputRef);
  }

  /** The same, worked out only for rows that pass their own side's conditions. Others get NULL. */
  public JoinKey guardedBy(
      List<RexNode> conditions, ImmutableBitSet ofLeft, ImmutableBitSet ofRight, Rex rex) {
    return mayFail()
        ? new JoinKey(
            condition,
            guarded(left, within(conditions, ofLeft), rex),
            guarded(right, within(conditions, ofRight), rex))
        : this;
  }

  private static RexNode guarded(RexNode value, List<RexNode> guards, Rex rex) {
    return guards.isEmpty() ? value : rex.onlyIf(rex.and(guards), value);
  }

  private static List<RexNode> within(List<RexNode> conditions, ImmutableBitSet side) {
    return conditions.stream()
        .filter(one -> side.contains(Rex.columnsOf(one)) && RexUtil.isDeterministic(one))
        .toList();
  }

  /** Tools write IS NOT DISTINCT FROM out as {@code a = b OR a IS NULL AND b IS NULL}. */
  private static @Nullable RexCall equalityOf(RexNode condition) {
    if (!(withoutIsTrue(condition) instanceof RexCall call)) {
      return null;
    } else if (call.isA(Set.of(SqlKind.EQUALS, SqlKind.IS_NOT_DISTINCT_FROM))) {
      return call;
    } else if (call.isA(SqlKind.OR) && call.getOperands().size() == 2) {
      for (int first = 0; first < 2; first++) {
        if (withoutIsTrue(call.getOperands().get(first)) instanceof RexCall equals
            && equals.isA(SqlKind.EQUALS)
            && saysAllAreNull(call.getOperands().get(1 - first), equals.getOperands())) {
          return equals;
        }
      }
    }
    return null;
  }

  private static boolean saysAllAreNull(RexNode condition, List<RexNode> values) {
    List<RexNode> tests = RelOptUtil.conjunctions(condition);
    return tests.stream().allMatch(test -> test.isA(SqlKind.IS_NULL))
        && tests.stream()
            .map(test -> Rex.uncast(((RexCall) test).getOperands().get(0)))
            .collect(Collectors.toSet())
            .equals(values.stream().map(Rex::uncast).collect(Collectors.toSet()));
  }

  private static RexNode withoutIsTrue(RexNode condition) {
    return condition.isA(SqlKind.IS_TRUE) ? ((RexCall) condition).getOperands().get(0) : condition;
  }

  private static boolean isOf(RexNode value, ImmutableBitSet side) {
    ImmutableBitSet read = Rex.columnsOf(value);
    return !read.isEmpty() && side.contains(read);
  }
}
