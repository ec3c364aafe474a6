package io.kylinmr.query.sql;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.kylinmr.query.syntax.Words;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Optionality;

/**
 * An aggregate of PostgreSQL's that Calcite lacks. A percentile takes the value, the fraction, and
 * whether the order is descending.
 */
public final class Statistic extends SqlAggFunction {
  static final Statistic MEDIAN = continuous("MEDIAN");
  public static final Statistic PERCENTILE_CONT = continuous("PERCENTILE_CONT");
  public static final Statistic PERCENTILE_DISC =
      new Statistic(
          "PERCENTILE_DISC",
          ReturnTypes.ARG0_FORCE_NULLABLE,
          OperandTypes.family(SqlTypeFamily.ANY, SqlTypeFamily.NUMERIC, SqlTypeFamily.BOOLEAN));

  static final ImmutableMap<String, Statistic> OF_PAIRS =
      Maps.toMap(
          Words.of("CORR REGR_AVGX REGR_AVGY REGR_INTERCEPT REGR_R2 REGR_SLOPE REGR_SXY"),
          name ->
              new Statistic(name, ReturnTypes.DOUBLE_FORCE_NULLABLE, OperandTypes.NUMERIC_NUMERIC));

  private Statistic(String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
    super(
        name,
        null,
        SqlKind.OTHER_FUNCTION,
        result,
        null,
        operands,
        SqlFunctionCategory.NUMERIC,
        false,
        false,
        Optionality.FORBIDDEN);
  }

  private static Statistic continuous(String name) {
    return new Statistic(
        name,
        ReturnTypes.DOUBLE_FORCE_NULLABLE,
        OperandTypes.family(SqlTypeFamily.NUMERIC, SqlTypeFamily.NUMERIC, SqlTypeFamily.BOOLEAN));
  }

  public boolean isOfOrder() {
    return !OF_PAIRS.containsKey(getName());
  }

  /** Calcite would look the name up again, and find its own function or none. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    SqlValidatorScope inside = scope.getOperandScope(call);
    call.getOperandList().forEach(operand -> validator.deriveType(inside, operand));
    return validateOperands(validator, inside, call);
  }
}
