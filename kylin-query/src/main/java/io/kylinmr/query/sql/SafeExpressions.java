package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Tells which expressions fail on no value. Only those may meet a row that a rule hides, since a
 * failure would tell of that row even if it quoted nothing. In doubt, an expression is not safe.
 */
public final class SafeExpressions {
  private static final Set<SqlKind> KINDS =
      Set.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_TRUE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_FALSE,
          SqlKind.CASE,
          SqlKind.COALESCE,
          SqlKind.SEARCH,
          SqlKind.SAFE_CAST);

  private static final Set<String> FUNCTIONS = Set.of("UPPER", "LOWER", "EXTRACT");

  private SafeExpressions() {}

  public static boolean isSafe(RexNode expression) {
    if (!(expression instanceof RexCall call)) {
      return true;
    }
    return isSafeOperator(call) && call.getOperands().stream().allMatch(SafeExpressions::isSafe);
  }

  /**
   * The same, with its constants worked out if that makes it safe. One that fails stays, since a
   * row decides whether it is reached.
   */
  public static RexNode withSafeConstants(RexNode expression, RelOptCluster cluster) {
    if (isSafe(expression)) {
      return expression;
    }
    RexNode folded =
        expression.accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                if (!Rex.columnsOf(call).isEmpty()
                    || !Placeholders.in(call).isEmpty()
                    || !RexUtil.isDeterministic(call)
                    || call.getType().isStruct()
                    || SqlTypeUtil.isInterval(call.getType())) {
                  return super.visitCall(call);
                }
                List<RexNode> value = new ArrayList<>();
                requireNonNull(cluster.getPlanner().getExecutor())
                    .reduce(cluster.getRexBuilder(), List.of(call), value);
                return value.get(0);
              }
            });
    return isSafe(folded) ? folded : expression;
  }

  private static boolean isSafeOperator(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.CAST)) {
      return RexUtil.isNull(call) || widens(operands.get(0).getType(), call.getType());
    } else if (call.isA(SqlKind.LIKE)) {
      return operands.size() == 2 && operands.get(1) instanceof RexLiteral;
    } else if (call.isA(SqlKind.BINARY_COMPARISON)) {
      return operands.stream()
              .map(side -> SqlTypeUtil.isCharacter(side.getType()))
              .distinct()
              .count()
          == 1;
    }
    return call.isA(KINDS) || FUNCTIONS.contains(call.getOperator().getName());
  }

  private static boolean widens(RelDataType from, RelDataType to) {
    if (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isExactNumeric(to)) {
      return to.getScale() >= from.getScale()
          && (RexUtil.isLosslessCast(from, to)
              || (SqlTypeUtil.isDecimal(to)
                  && to.getPrecision() - to.getScale() >= from.getPrecision() - from.getScale()));
    }
    return (SqlTypeUtil.isBoolean(from) && SqlTypeUtil.isBoolean(to))
        || (SqlTypeUtil.isNumeric(from) && to.getSqlTypeName() == SqlTypeName.DOUBLE)
        || (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isCharacter(to))
        || (SqlTypeUtil.isDatetime(from) && SqlTypeUtil.isDatetime(to));
  }
}
