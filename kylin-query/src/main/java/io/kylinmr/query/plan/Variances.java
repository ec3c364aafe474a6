package io.kylinmr.query.plan;

import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/** Writes variances, covariances and their kin with {@link Operators#COMOMENT} and a count. */
record Variances(Rex rex, SqlKind kind) {
  /** The arguments of COMOMENT for those of the query's call. The first two are also counted. */
  List<RexNode> arguments(List<RexNode> given, boolean distinct) {
    RelDataType type = rex.types().nullable(SqlTypeName.DOUBLE);
    RexNode first = rex.cast(given.get(0), type);
    RexNode second = rex.cast(Util.last(given), type);
    return List.of(
        kind == SqlKind.REGR_SXX ? rex.onlyIf(rex.isNotNull(first), second) : first,
        kind == SqlKind.REGR_SYY ? rex.onlyIf(rex.isNotNull(second), first) : second,
        rex.literal(distinct));
  }

  RexNode result(RexNode comoment, RexNode count) {
    boolean ofSample =
        Set.of(SqlKind.VAR_SAMP, SqlKind.STDDEV_SAMP, SqlKind.COVAR_SAMP).contains(kind);
    RexNode degrees = ofSample ? rex.call(SqlStdOperatorTable.MINUS, count, rex.count(1)) : count;
    RexNode mean =
        rex.call(SqlStdOperatorTable.DIVIDE, comoment, rex.cast(degrees, comoment.getType()));
    return rex.ifElse(
        rex.call(SqlStdOperatorTable.GREATER_THAN, degrees, rex.count(0)),
        switch (kind) {
          case REGR_SXX, REGR_SYY -> comoment;
          case STDDEV_POP, STDDEV_SAMP -> rex.squareRoot(mean);
          default -> mean;
        },
        rex.builder().makeNullLiteral(comoment.getType()));
  }
}
