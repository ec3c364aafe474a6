package io.kylinmr.query.sql;

import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.syntax.TimeText;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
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
  private static final Pattern DECIMAL =
      Pattern.compile(" *+[-+]?(?=\\.?\\d)\\d{0,38}+(?:\\.\\d{0,38}+)?(?:[eE][-+]?\\d\\d?)? *+");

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

  /** Gives a text in quotes a type that holds it, where Calcite would give it the other side's. */
  static void readTexts(SqlCall comparison, SqlValidatorScope scope) {
    List<SqlNode> operands = comparison.getOperandList();
    Predicate<Predicate<RelDataType>> meets =
        test ->
            operands.stream()
                .limit(2)
                .filter(other -> !(other instanceof SqlNodeList))
                .anyMatch(other -> test.test(scope.getValidator().deriveType(scope, other)));
    for (int i = 0; i < operands.size(); i++) {
      if (operands.get(i) instanceof SqlNodeList list) {
        list.replaceAll(item -> read(item, meets));
      } else if (operands.get(i) instanceof SqlCharStringLiteral text) {
        comparison.setOperand(i, read(text, meets));
      }
    }
    FineTimes.roundIn(comparison);
    comparison.getOperandList().forEach(FineTimes::refuse);
  }

  private static SqlNode read(SqlNode value, Predicate<Predicate<RelDataType>> meets) {
    if (!(value instanceof SqlCharStringLiteral literal)) {
      return value;
    }
    String text = literal.getValueAs(String.class);
    if ((TimeText.hasTimeOfDay(text) && meets.test(SqlTypeUtil::isDate))
        || (FineTimes.isFine(text) && meets.test(SqlTypeUtil::isTimestamp))) {
      return cast(value, SqlTypeName.TIMESTAMP);
    }
    BigDecimal number = decimalIn(text);
    return number != null && meets.test(SqlTypeUtil::isDecimal)
        ? Parameters.literal(number, value.getParserPosition())
        : value;
  }

  /** Null unless the text is a number that a decimal can hold. */
  static @Nullable BigDecimal decimalIn(String text) {
    if (!DECIMAL.matcher(text).matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(new BigDecimal(text.trim()).toPlainString());
    return Math.max(number.precision(), number.scale()) > DataType.MAX_DECIMAL_DIGITS
        ? null
        : number;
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
