package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.Rex;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Locale;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads text that a model joins to an integer or a date, as a build does. Text that is neither
 * gives null, and so matches nothing.
 */
public final class TextKeys {
  private static final DateTimeFormatter ANY_DAY =
      DateTimeFormatter.ofPattern("u-M-d", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
  private static final SqlOperator INTEGER =
      Operators.scalar(TextKeys.class, "integerOf", ReturnTypes.BIGINT_FORCE_NULLABLE);
  private static final SqlOperator DAY =
      Operators.scalar(TextKeys.class, "epochDayOf", ReturnTypes.DATE_NULLABLE);

  private TextKeys() {}

  /** Only {@link Rex#keysEqual} makes a SAFE_CAST. */
  static RexNode correct(RexCall call, Rex rex) {
    return call.isA(SqlKind.SAFE_CAST)
        ? rex.call(
            call.getType(),
            SqlTypeUtil.isDate(call.getType()) ? DAY : INTEGER,
            call.getOperands().get(0))
        : call;
  }

  public static @Nullable Long integerOf(@Nullable String text) {
    try {
      return text == null ? null : new BigDecimal(text.strip()).longValueExact();
    } catch (NumberFormatException | ArithmeticException matchesNothing) {
      return null;
    }
  }

  public static @Nullable Integer epochDayOf(@Nullable String text) {
    LocalDate day = text == null ? null : dayOf(text);
    return day == null || day.toEpochDay() != (int) day.toEpochDay()
        ? null
        : (int) day.toEpochDay();
  }

  public static @Nullable LocalDate dayOf(String text) {
    try {
      return LocalDate.parse(text.strip().split("[ T]", 2)[0], ANY_DAY);
    } catch (DateTimeException matchesNothing) {
      return null;
    }
  }
}
