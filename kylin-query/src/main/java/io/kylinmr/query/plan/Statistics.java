package io.kylinmr.query.plan;

import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import io.kylinmr.query.sql.Statistic;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/**
 * A variance, a correlation, a percentile or one of their kin, as an aggregate of ours. Those take
 * a weight, so that a cell counts for all its rows.
 */
record Statistics(SqlAggFunction function, List<RexNode> arguments) {
  static boolean has(SqlAggFunction function) {
    return function instanceof Statistic || SqlFunctionList.VARIANCES.contains(function.getKind());
  }

  static Statistics of(
      SqlAggFunction function, List<RexNode> given, boolean distinct, RexNode weight, Rex rex) {
    RelDataType number = rex.types().nullable(SqlTypeName.DOUBLE);
    if (function instanceof Statistic statistic && statistic.isOfOrder()) {
      boolean discrete = function.equals(Statistic.PERCENTILE_DISC);
      return new Statistics(
          Operators.PERCENTILE,
          List.of(
              discrete ? given.get(0) : rex.cast(given.get(0), number),
              weight,
              rex.cast(given.get(1), number),
              given.get(2),
              rex.literal(discrete)));
    }
    SqlKind kind = function.getKind();
    String name = kind == SqlKind.OTHER_FUNCTION ? function.getName() : kind.name();
    return new Statistics(
        Operators.MOMENTS,
        List.of(
            rex.cast(given.get(0), number),
            rex.cast(Util.last(given), number),
            weight,
            rex.builder().makeLiteral(name),
            rex.literal(distinct)));
  }
}
