package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression.Constant;
import io.kylinmr.metadata.filter.Expression.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns Hive's spellings of numbers, times and intervals into a query's. */
final class Literals {
  private static final Pattern NUMBER = Pattern.compile("(.*?)(BD|[LSYDF]|)");
  private static final Pattern LEADING_FIELD = Pattern.compile("[-+]?(\\d+)[-\\d:. ]*");

  private Literals() {}

  static Expression number(String written) {
    Matcher parts = NUMBER.matcher(written.toUpperCase(Locale.ROOT));
    if (!parts.matches() || written.length() > 100 || written.matches(".*[eE][-+]?\\d{4}.*")) {
      throw new InvalidInputException("has a number with too many digits. Shorten it.");
    }
    String digits = parts.group(1);
    Family type =
        digits.contains("E")
            ? Family.DOUBLE
            : digits.contains(".") ? Family.DECIMAL : Family.INTEGER;
    Constant plain = new Constant(digits, type);
    return switch (parts.group(2)) {
      case "L" -> Calls.cast(plain, "BIGINT");
      case "D" -> new Constant(type == Family.DOUBLE ? digits : digits + "E0", Family.DOUBLE);
      case "F" -> Calls.of("CAST", "CAST(? AS REAL)", List.of(plain), Family.FLOAT);
      case "BD" -> {
        BigDecimal value = new BigDecimal(digits);
        yield new Constant(
            value.setScale(Math.max(1, value.scale())).toPlainString(), Family.DECIMAL);
      }
      default -> plain;
    };
  }

  static Expression time(Family type, Text text) {
    String value = text.value().strip();
    if (!value.matches("[-\\d:. T]+")) {
      throw new InvalidInputException(
          "has '%s', which is no %s. Write it as '2024-02-01' or '2024-02-01 16:30:00'."
              .formatted(text.value(), type));
    }
    boolean midnight = type == Family.TIMESTAMP && !value.contains(":");
    return new Constant(
        "%s '%s%s'".formatted(type, value.replace('T', ' '), midnight ? " 00:00:00" : ""), type);
  }

  /** {@code to} is empty, or the rest of a range of units, as in DAY TO SECOND. */
  static Expression interval(Expression amount, String unit, String to) {
    String written =
        amount instanceof Text text
            ? text.value().strip()
            : amount instanceof Constant constant ? constant.sql() : "";
    Matcher field = LEADING_FIELD.matcher(written);
    if (field.matches()) {
      int digits = field.group(1).length();
      return new Constant(
          "INTERVAL '%s' %s%s%s".formatted(written, unit, digits > 2 ? "(" + digits + ")" : "", to),
          Family.INTERVAL);
    } else if (amount instanceof Text || !to.isEmpty()) {
      throw new InvalidInputException(
          "has an INTERVAL that cannot be read. Write one like INTERVAL '1' DAY.");
    }
    return Calls.operator("*", amount, new Constant("INTERVAL '1' " + unit, Family.INTERVAL));
  }
}
