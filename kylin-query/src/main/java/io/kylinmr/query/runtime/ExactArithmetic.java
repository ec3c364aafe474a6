package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Makes integer arithmetic fail where it would wrap round, decimal division and casts to text keep
 * their digits, and equal numbers look alike.
 */
record ExactArithmetic(Rex rex) {
  private static final Map<SqlKind, SqlOperator> CHECKED =
      Map.of(
          SqlKind.PLUS,
          SqlStdOperatorTable.CHECKED_PLUS,
          SqlKind.MINUS,
          SqlStdOperatorTable.CHECKED_MINUS,
          SqlKind.TIMES,
          SqlStdOperatorTable.CHECKED_MULTIPLY,
          SqlKind.DIVIDE,
          SqlStdOperatorTable.CHECKED_DIVIDE,
          SqlKind.MINUS_PREFIX,
          SqlStdOperatorTable.CHECKED_UNARY_MINUS);

  /** These have no checked form, so they work on decimals, and the cast back checks them. */
  private static final Set<SqlOperator> WIDENED =
      Set.of(SqlStdOperatorTable.ROUND, SqlStdOperatorTable.ABS);

  private static final Set<SqlOperator> ROUNDINGS =
      Set.of(SqlStdOperatorTable.ROUND, SqlStdOperatorTable.TRUNCATE);
  private static final Set<SqlKind> KEEP_SCALE =
      Set.of(SqlKind.CAST, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES);
  private static final Set<SqlKind> KEEP_SIGN_OF_ZERO =
      Set.of(SqlKind.CAST, SqlKind.CASE, SqlKind.PLUS, SqlKind.MINUS);

  /** Keeps text and places from giving a decimal so many digits that it takes minutes to make. */
  RexNode boundDigits(RexCall call) {
    List<RexNode> operands = new ArrayList<>(call.getOperands());
    if (call.isA(SqlKind.CAST)
        && SqlTypeUtil.isDecimal(call.getType())
        && SqlTypeUtil.isCharacter(operands.get(0).getType())) {
      operands.set(0, rex.call(Operators.SHORT_NUMBER, operands.get(0)));
    } else if (ROUNDINGS.contains(call.getOperator()) && operands.size() == 2) {
      operands.set(1, rex.call(Operators.PLACES, operands.get(1)));
    } else if (call.getOperator().getName().equals("RINT")) {
      return rex.call(call.getType(), Operators.RINT, operands.get(0));
    } else {
      return call;
    }
    return call.clone(call.getType(), operands);
  }

  RexNode correct(RexCall call) {
    RelDataType type = call.getType();
    SqlOperator checked = CHECKED.get(call.getKind());
    if (checked != null
        && SqlTypeUtil.isIntType(type)
        && call.getOperands().stream()
            .allMatch(operand -> SqlTypeUtil.isIntType(operand.getType()))) {
      // Java widens small integers as it goes, so both sides are brought to the result's type
      // first.
      return rex.builder()
          .makeCall(
              type,
              checked,
              call.getOperands().stream().map(operand -> rex.coerce(operand, type)).toList());
    }
    if (WIDENED.contains(call.getOperator()) && SqlTypeUtil.isIntType(type)) {
      RelDataType wide = rex.types().total(type);
      List<RexNode> operands = new ArrayList<>(call.getOperands());
      operands.set(0, rex.coerce(operands.get(0), wide));
      return rex.builder().makeAbstractCast(type, call.clone(wide, operands), false);
    }
    if (call.isA(SqlKind.DIVIDE) && SqlTypeUtil.isDecimal(type)) {
      RexNode dividend = widen(call.getOperands().get(0));
      RexNode divisor = widen(call.getOperands().get(1));
      return rex.call(type, Operators.DIVIDE, dividend, divisor, rex.integer(type.getScale()));
    }
    if (call.isA(SqlKind.CAST) && call.getOperands().size() == 1 && SqlTypeUtil.isCharacter(type)) {
      return toText(call);
    }
    if (call.isA(SqlKind.CAST)
        && SqlTypeUtil.isApproximateNumeric(type)
        && SqlTypeUtil.isCharacter(call.getOperands().get(0).getType())) {
      return call.clone(type, List.of(rex.call(Operators.PLAIN_NUMBER, call.getOperands().get(0))));
    }
    if (SqlTypeUtil.isDecimal(type) && !call.isA(KEEP_SCALE)) {
      return rex.call(type, Operators.ONE_SCALE, call, rex.integer(type.getScale()));
    }
    if (SqlTypeUtil.isApproximateNumeric(type) && !call.isA(KEEP_SIGN_OF_ZERO)) {
      RelDataType wide = rex.types().of(SqlTypeName.DOUBLE, type.isNullable());
      return rex.coerce(rex.call(wide, Operators.ONE_ZERO, rex.coerce(call, wide)), type);
    }
    return call;
  }

  private RexNode widen(RexNode number) {
    return rex.coerce(number, rex.types().total(number.getType()));
  }

  private RexNode toText(RexCall cast) {
    RexNode value = cast.getOperands().get(0);
    SqlTypeName type = value.getType().getSqlTypeName();
    RexNode text =
        switch (type) {
          case DECIMAL ->
              rex.call(Operators.DECIMAL_TEXT, value, rex.integer(value.getType().getScale()));
          case DOUBLE -> rex.call(Operators.DOUBLE_TEXT, value);
          case TIMESTAMP -> rex.call(Operators.TIMESTAMP_TEXT, value);
          default ->
              SqlTypeUtil.isInterval(value.getType())
                  ? rex.call(Operators.INTERVAL_TEXT, value, rex.builder().makeLiteral(type.name()))
                  : value;
        };
    return cast.clone(cast.getType(), List.of(text));
  }
}
