package io.kylinmr.query.sql;

import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.syntax.Casts;
import java.math.BigDecimal;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The casts between booleans and numbers, and those that PostgreSQL makes in its own way. */
final class CastExpansions {
  /** The places that a NUMERIC with no sizes keeps of a double or of a column of text. */
  private static final int NUMERIC_SCALE = 15;

  private CastExpansions() {}

  static @Nullable String cast(TypedCall call) {
    if (!(call.operand(2) instanceof SqlDataTypeSpec spec
        && spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec written)) {
      return null;
    }
    RelDataType from = call.type(1);
    RelDataType to = call.type(2);
    if (SqlTypeUtil.isBoolean(from) && SqlTypeUtil.isNumeric(to)) {
      return "CAST(CASE WHEN $1 THEN 1 WHEN $1 IS NOT NULL THEN 0 END AS %s)".formatted(to);
    } else if (SqlTypeUtil.isIntType(from) && SqlTypeUtil.isBoolean(to)) {
      return "$1 <> 0";
    } else if (!Casts.isPostgres(call.call())) {
      return null;
    } else if (SqlTypeUtil.isDecimal(to) && written.getPrecision() < 0) {
      return SqlTypeUtil.isDecimal(from) ? "$1" : numeric(call);
    }
    String value = "$1";
    if (SqlTypeUtil.isIntType(to) && SqlTypeUtil.isNumeric(from) && !call.isWhole(1)) {
      value = PostgresNumerics.rounded(call);
    } else if (SqlTypeUtil.isCharacter(to) && SqlTypeUtil.isBoolean(from)) {
      value = "LOWER(CAST($1 AS VARCHAR))";
    } else if (SqlTypeUtil.isTimestamp(to) && to.getPrecision() == 0) {
      value = "CAST($1 AS TIMESTAMP) + INTERVAL '0.5' SECOND";
    }
    return "CAST(%s AS %s)".formatted(value, to);
  }

  /** PostgreSQL's ROUND of a NUMERIC has only the places that it is asked for. */
  static @Nullable String round(TypedCall call) {
    if (call.count() == 0
        || !SqlTypeUtil.isDecimal(call.type(1))
        || !SqlUtil.containsCall(call.operand(1), Casts::isPostgres)) {
      return null;
    }
    String places = call.count() == 1 ? "0" : call.operand(2).toString();
    return call.count() < 3 && places.matches("1?\\d")
        ? "CAST($1 AS DECIMAL(38, %s))".formatted(places)
        : null;
  }

  private static String numeric(TypedCall call) {
    String text = call.literal(1);
    BigDecimal number = text == null ? null : Coercion.decimalIn(text);
    if (number != null) {
      return "CAST($1 AS DECIMAL(%d, %d))"
          .formatted(
              Math.min(number.toPlainString().length(), DataType.MAX_DECIMAL_DIGITS),
              number.scale());
    }
    return call.isWhole(1)
        ? "CAST($1 AS DECIMAL(19, 0))"
        : "CAST($1 AS DECIMAL(38, %d))".formatted(NUMERIC_SCALE);
  }
}
