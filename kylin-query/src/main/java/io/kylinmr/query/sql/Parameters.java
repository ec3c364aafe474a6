package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Puts a prepared statement's values into its syntax tree, never into its text. A value's digits
 * decide the type and scale of what is computed from it, so validation needs them. {@link
 * Placeholders} takes some out again.
 */
public final class Parameters extends SqlShuttle {
  private final List<@Nullable Object> values;
  private final Set<Integer> used = new HashSet<>();

  private Parameters(List<@Nullable Object> values) {
    this.values = values;
  }

  public static SqlNode bind(SqlNode statement, List<@Nullable Object> values) {
    Parameters parameters = new Parameters(values);
    SqlNode bound = requireNonNull(statement.accept(parameters));
    if (parameters.used.size() != values.size()) {
      throw new InvalidInputException(
          "The SQL has %d parameters, but %d values were given."
              .formatted(parameters.used.size(), values.size()));
    }
    return bound;
  }

  @Override
  public SqlNode visit(SqlDynamicParam parameter) {
    used.add(parameter.getIndex());
    return parameter.getIndex() < values.size()
        ? literal(values.get(parameter.getIndex()), parameter.getParserPosition())
        : parameter;
  }

  static SqlNode literal(@Nullable Object value, SqlParserPos at) {
    if (value == null) {
      return SqlLiteral.createNull(at);
    } else if (value instanceof Boolean flag) {
      return SqlLiteral.createBoolean(flag, at);
    } else if (value instanceof Double number) {
      if (!Double.isFinite(number)) {
        throw new InvalidInputException(
            "The parameter " + number + " is not a number that SQL can spell.");
      }
      return SqlLiteral.createApproxNumeric(number.toString(), at);
    } else if (value instanceof Number number) {
      BigDecimal exact = new BigDecimal(number.toString());
      if (Math.abs((long) exact.scale()) > DataType.MAX_DECIMAL_DIGITS) {
        throw new InvalidInputException(
            "The parameter " + number + " has more than 38 digits. Pass it as a double.");
      }
      SqlNode magnitude = SqlLiteral.createExactNumeric(exact.abs().toPlainString(), at);
      return exact.signum() < 0
          ? SqlLiteral.createNegative((SqlNumericLiteral) magnitude, at)
          : magnitude;
    } else if (value instanceof LocalDate day) {
      return SqlLiteral.createDate(DateString.fromDaysSinceEpoch((int) day.toEpochDay()), at);
    } else if (value instanceof LocalTime time) {
      if (isFine(time)) {
        throw new InvalidInputException(
            "The parameter " + time + " is finer than a millisecond. Round it.");
      }
      return SqlLiteral.createTime(
          TimeString.fromMillisOfDay(time.get(ChronoField.MILLI_OF_DAY)), 3, at);
    } else if (value instanceof LocalDateTime time) {
      return SqlLiteral.createTimestamp(
          SqlTypeName.TIMESTAMP,
          TimestampString.fromMillisSinceEpoch(time.toInstant(ZoneOffset.UTC).toEpochMilli())
              .withNanos(time.get(ChronoField.NANO_OF_SECOND)),
          3,
          at);
    }
    return SqlLiteral.createCharString((String) value, at);
  }

  static boolean isFine(LocalTime time) {
    return time.get(ChronoField.NANO_OF_SECOND) % 1_000_000 != 0;
  }
}
