package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.SqlTypes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Makes integer arithmetic fail where it would wrap round, decimal division and casts to text keep
 * their digits, and equal numbers look alike.
 */
final class ExactArithmetic extends RexShuttle {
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

  private static final Set<SqlKind> KEEP_SCALE =
      Set.of(SqlKind.CAST, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES);
  private static final Set<SqlKind> KEEP_SIGN_OF_ZERO =
      Set.of(SqlKind.CAST, SqlKind.CASE, SqlKind.PLUS, SqlKind.MINUS);

  private final RexBuilder rex;

  ExactArithmetic(RexBuilder rex) {
    this.rex = rex;
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    RelDataType type = call.getType();
    SqlOperator checked = CHECKED.get(call.getKind());
    if (checked != null
        && SqlTypeUtil.isIntType(type)
        && call.getOperands().stream()
            .allMatch(operand -> SqlTypeUtil.isIntType(operand.getType()))) {
      // Java widens small integers as it goes, so both sides are brought to the result's type
      // first.
      return rex.makeCall(
          type,
          checked,
          call.getOperands().stream().map(operand -> rex.ensureType(type, operand, true)).toList());
    }
    if (WIDENED.contains(call.getOperator()) && SqlTypeUtil.isIntType(type)) {
      RelDataType wide = ((SqlTypes) rex.getTypeFactory()).total(type);
      List<RexNode> operands = new ArrayList<>(call.getOperands());
      operands.set(0, rex.ensureType(wide, operands.get(0), true));
      return rex.makeAbstractCast(type, call.clone(wide, operands), false);
    }
    if (call.isA(SqlKind.DIVIDE) && SqlTypeUtil.isDecimal(type)) {
      SqlTypes types = (SqlTypes) rex.getTypeFactory();
      List<RexNode> operands = new ArrayList<>();
      call.getOperands()
          .forEach(
              operand ->
                  operands.add(rex.ensureType(types.total(operand.getType()), operand, true)));
      operands.add(rex.makeExactLiteral(BigDecimal.valueOf(type.getScale())));
      return rex.makeCall(type, Operators.DIVIDE, operands);
    }
    if (call.isA(SqlKind.CAST) && call.getOperands().size() == 1 && SqlTypeUtil.isCharacter(type)) {
      return toText(call);
    }
    if (call.isA(SqlKind.CAST)
        && SqlTypeUtil.isApproximateNumeric(type)
        && SqlTypeUtil.isCharacter(call.getOperands().get(0).getType())) {
      return call.clone(
          type, List.of(rex.makeCall(Operators.PLAIN_NUMBER, call.getOperands().get(0))));
    }
    if (SqlTypeUtil.isDecimal(type) && !call.isA(KEEP_SCALE)) {
      return rex.makeCall(
          type,
          Operators.ONE_SCALE,
          List.of(call, rex.makeExactLiteral(BigDecimal.valueOf(type.getScale()))));
    }
    if (SqlTypeUtil.isApproximateNumeric(type) && !call.isA(KEEP_SIGN_OF_ZERO)) {
      RelDataType wide =
          rex.getTypeFactory()
              .createTypeWithNullability(
                  rex.getTypeFactory().createSqlType(SqlTypeName.DOUBLE), type.isNullable());
      return rex.ensureType(
          type,
          rex.makeCall(wide, Operators.ONE_ZERO, List.of(rex.ensureType(wide, call, true))),
          true);
    }
    return call;
  }

  private RexNode toText(RexCall cast) {
    RexNode value = cast.getOperands().get(0);
    RexNode text =
        switch (value.getType().getSqlTypeName()) {
          case DECIMAL ->
              rex.makeCall(
                  Operators.DECIMAL_TEXT,
                  value,
                  rex.makeExactLiteral(BigDecimal.valueOf(value.getType().getScale())));
          case DOUBLE -> rex.makeCall(Operators.DOUBLE_TEXT, value);
          case TIMESTAMP -> rex.makeCall(Operators.TIMESTAMP_TEXT, value);
          default ->
              SqlTypeUtil.isInterval(value.getType())
                  ? rex.makeCall(
                      Operators.INTERVAL_TEXT,
                      value,
                      rex.makeLiteral(value.getType().getSqlTypeName().name()))
                  : value;
        };
    return cast.clone(cast.getType(), List.of(text));
  }
}
