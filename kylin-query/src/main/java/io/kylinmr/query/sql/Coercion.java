package io.kylinmr.query.sql;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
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
    return left == null || right == null || SqlTypeUtil.isInterval(left)
        ? null
        : types.withEveryDecimalPlace(
            super.commonTypeForBinaryComparison(left, right), List.of(left, right));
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
