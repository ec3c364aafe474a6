package io.kylinmr.query.pushdown;

import com.google.common.collect.ImmutableList;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Rewrites the window functions that Hive would wrap round, round off or order differently. */
record HiveWindows(Rex rex) {
  RexNode of(RexOver over) {
    RelDataType type = over.getType();
    if (over.isA(Set.of(SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG))
        && SqlTypeUtil.isExactNumeric(type)) {
      return exact(over);
    }
    if (over.isA(Set.of(SqlKind.MIN, SqlKind.MAX)) && HiveTextOrder.isText(over)) {
      RexNode key = HiveTextOrder.key(over.getOperands().get(0), rex);
      return call(
          type, HiveTextOrder.textOf("#0"), like(over, over.getAggOperator(), List.of(key)));
    }
    return like(over, over.getAggOperator(), over.getOperands());
  }

  /** Hive's sum is NULL once it overflows, which the count tells from an empty frame. */
  private RexNode exact(RexOver over) {
    RelDataType type = over.getType();
    List<RexNode> value = over.getOperands();
    if (SqlTypeUtil.isIntType(type)) {
      value = List.of(call(type, HiveNumbers.shift("#0", 0), value.get(0)));
    }
    String result =
        over.isA(SqlKind.AVG)
            ? HiveNumbers.quotient("#0", "#1", 0, type)
            : HiveNumbers.opaque("#0");
    String sql = HiveNumbers.orFail(HiveNumbers.cast(result, type), "#1 = 0");
    return call(
        type,
        over.isA(SqlKind.SUM0) ? "COALESCE(%s, 0)".formatted(sql) : sql,
        like(over, SqlStdOperatorTable.SUM, value),
        like(over, SqlStdOperatorTable.COUNT, value));
  }

  private RexNode call(RelDataType type, String template, RexNode... operands) {
    return rex.call(type, Template.scalar(template), operands);
  }

  /** Another function over the same window. */
  private RexNode like(RexOver over, SqlAggFunction function, List<RexNode> operands) {
    RexWindow window = over.getWindow();
    return rex.builder()
        .makeOver(
            over.getType(),
            function,
            operands,
            window.partitionKeys,
            window.orderKeys.stream()
                .map(key -> new RexFieldCollation(HiveTextOrder.key(key.left, rex), key.right))
                .collect(ImmutableList.toImmutableList()),
            window.getLowerBound(),
            window.getUpperBound(),
            window.getExclude(),
            window.isRows(),
            true,
            false,
            over.isDistinct(),
            over.ignoreNulls());
  }
}
