package io.kylinmr.query.sql;

import io.kylinmr.query.syntax.TimeText;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/** Implicit casts that lose nothing of the values that are compared. */
final class Coercion extends TypeCoercionImpl {
  private final SqlTypes types;

  Coercion(SqlTypes types, SqlValidator validator) {
    super(types, validator);
    this.types = types;
  }

  @Override
  public @Nullable RelDataType commonTypeForBinaryComparison(
      @Nullable RelDataType left, @Nullable RelDataType right) {
    // Intervals compare as they are, and an implicit cast would lose their unit.
    if (left == null || right == null || SqlTypeUtil.isInterval(left)) {
      return null;
    }
    RelDataType common = super.commonTypeForBinaryComparison(left, right);
    boolean withText = SqlTypeUtil.isCharacter(left) || SqlTypeUtil.isCharacter(right);
    return types.withEveryDecimalPlace(
        (common != null && withText) ? withMilliseconds(common) : common, List.of(left, right));
  }

  @Override
  protected boolean dateTimeStringEquality(
      SqlCallBinding binding, RelDataType left, RelDataType right) {
    return super.dateTimeStringEquality(binding, withMilliseconds(left), withMilliseconds(right));
  }

  /** A literal of whole seconds must not cut the milliseconds off a text that it meets. */
  private RelDataType withMilliseconds(RelDataType type) {
    return SqlTypeUtil.isTimestamp(type)
        ? types.of(SqlTypeName.TIMESTAMP, type.isNullable())
        : type;
  }

  /** Makes a timestamp of text that has a time of day, where it is compared with a date. */
  static void keepTimesOfDay(SqlCall comparison, SqlValidatorScope scope) {
    List<SqlNode> operands = comparison.getOperandList();
    UnaryOperator<SqlNode> widened =
        value ->
            value instanceof SqlCharStringLiteral text
                    && TimeText.hasTimeOfDay(text.getValueAs(String.class))
                    && operands.stream()
                        .limit(2)
                        .anyMatch(
                            other ->
                                !(other instanceof SqlNodeList)
                                    && SqlTypeUtil.isDate(
                                        scope.getValidator().deriveType(scope, other)))
                ? cast(value, SqlTypeName.TIMESTAMP)
                : value;
    for (int i = 0; i < operands.size(); i++) {
      if (operands.get(i) instanceof SqlNodeList list) {
        list.replaceAll(widened);
      } else if (operands.get(i) instanceof SqlCharStringLiteral text) {
        comparison.setOperand(i, widened.apply(text));
      }
    }
  }

  static SqlNode cast(SqlNode value, SqlTypeName type) {
    SqlParserPos at = value.getParserPosition();
    return SqlStdOperatorTable.CAST.createCall(
        at, value, new SqlDataTypeSpec(new SqlBasicTypeNameSpec(type, at), at));
  }

  /** One text makes Calcite cast a whole list to the value's type, so that 2.5 would match 2. */
  @Override
  public boolean inOperationCoercion(SqlCallBinding binding) {
    RelDataType own = binding.getOperandType(0);
    RelDataType widest = own;
    if (binding.operand(1) instanceof SqlNodeList list
        && SqlTypeUtil.isCharacter(binding.getOperandType(1))
        && (SqlTypeUtil.isNumeric(own) || SqlTypeUtil.isDatetime(own))) {
      for (SqlNode item : list) {
        RelDataType type = SqlTypeUtil.deriveType(binding, item);
        if (SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isDatetime(type)) {
          RelDataType both = commonTypeForBinaryComparison(widest, type);
          widest = both == null ? widest : both;
        }
      }
    }
    boolean widened =
        !widest.equals(own) && coerceOperandType(binding.getScope(), binding.getCall(), 0, widest);
    return super.inOperationCoercion(binding) || widened;
  }
}
