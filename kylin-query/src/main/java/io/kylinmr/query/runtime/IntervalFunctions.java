package io.kylinmr.query.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.sql.Rex;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Corrects calls on intervals, which are numbers of months or of milliseconds. */
public record IntervalFunctions(Rex rex) {
  private static final SqlOperator SCALED = operator("scaled");
  private static final SqlOperator ROUNDED = operator("rounded");
  private static final SqlOperator FIELD = operator("field");
  private static final SqlOperator FEW_MONTHS = operator("fewMonths");
  private static final SqlOperator MONTHS = operator("months");

  /** In milliseconds, some three million years. A date that is moved by far more wraps round. */
  private static final double LONGEST = 1e17;

  private static final long MOST_MONTHS = 36_000_000;

  /** How many of each unit make the next larger. */
  private static final Map<TimeUnit, Integer> RADIX =
      Map.of(TimeUnit.MONTH, 12, TimeUnit.HOUR, 24, TimeUnit.MINUTE, 60, TimeUnit.SECOND, 60);

  private static SqlOperator operator(String method) {
    return Operators.scalar(IntervalFunctions.class, method, ReturnTypes.ARG0_NULLABLE);
  }

  RexNode correct(RexCall call) {
    List<RexNode> operands = call.getOperands();
    SqlTypeName type = call.getType().getSqlTypeName();
    if (call.isA(SqlKind.EXTRACT) && SqlTypeUtil.isInterval(operands.get(1).getType())) {
      return field(call);
    } else if (SqlTypeUtil.isDatetime(call.getType())
        && call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))) {
      return call.clone(
          call.getType(),
          operands.stream()
              .map(
                  operand ->
                      operand.getType().getSqlTypeName().isYearMonth()
                          ? rex.call(operand.getType(), FEW_MONTHS, operand)
                          : operand)
              .toList());
    } else if (!SqlTypeUtil.isInterval(call.getType())) {
      return call;
    } else if (call.getOperator().equals(SqlStdOperatorTable.MINUS_DATE)) {
      return difference(call);
    } else if (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL))) {
      return rex.call(
          call.getType(),
          ROUNDED,
          operands.get(0),
          rex.builder().makeBigintLiteral(type.getStartUnit().multiplier),
          rex.literal(call.isA(SqlKind.CEIL)));
    } else if (call.isA(Set.of(SqlKind.TIMES, SqlKind.DIVIDE))) {
      int interval = SqlTypeUtil.isInterval(operands.get(0).getType()) ? 0 : 1;
      return rex.call(
          call.getType(),
          SCALED,
          operands.get(interval),
          operands.get(1 - interval),
          rex.literal(call.isA(SqlKind.DIVIDE)));
    }
    return call;
  }

  /** Calcite would take one side's days for milliseconds, and count a part of a month as one. */
  private RexNode difference(RexCall call) {
    RelDataType timestamp = rex.types().createSqlType(SqlTypeName.TIMESTAMP);
    List<RexNode> times =
        call.getOperands().stream()
            .map(time -> SqlTypeUtil.isDate(time.getType()) ? rex.coerce(time, timestamp) : time)
            .toList();
    return call.getType().getSqlTypeName().isYearMonth()
        ? rex.call(call.getType(), MONTHS, times.get(1), times.get(0))
        : call.clone(call.getType(), times);
  }

  /** An interval's first field has no upper bound: 30 hours are not 6. */
  private RexNode field(RexCall call) {
    TimeUnit unit =
        requireNonNull(((RexLiteral) call.getOperands().get(0)).getValueAs(TimeUnitRange.class))
            .startUnit;
    RexNode interval = call.getOperands().get(1);
    SqlTypeName type = interval.getType().getSqlTypeName();
    TimeUnit measure = unit == TimeUnit.EPOCH ? TimeUnit.SECOND : unit;
    if (measure.yearMonth != type.isYearMonth()
        || !(RADIX.containsKey(measure) || unit == TimeUnit.YEAR || unit == TimeUnit.DAY)) {
      throw new InvalidInputException(
          "%s cannot be extracted from an %s. Ask for one of its own fields."
              .formatted(unit, interval.getType()));
    }
    long radix = unit == type.getStartUnit() ? 0 : RADIX.getOrDefault(unit, 0);
    return rex.call(
        call.getType(),
        FIELD,
        interval,
        rex.builder().makeBigintLiteral(measure.multiplier),
        rex.builder().makeBigintLiteral(BigDecimal.valueOf(radix)));
  }

  @Strict
  public static long field(long interval, long unit, long radix) {
    return radix == 0 ? interval / unit : interval / unit % radix;
  }

  @Strict
  public static long rounded(long interval, long unit, boolean up) {
    return unit * (up ? -Math.floorDiv(-interval, unit) : Math.floorDiv(interval, unit));
  }

  @Strict
  public static long scaled(long interval, Object number, boolean divide) {
    BigDecimal length = BigDecimal.valueOf(interval);
    BigDecimal factor = new BigDecimal(number.toString());
    BigDecimal scaled =
        divide ? length.divide(factor, 0, RoundingMode.DOWN) : length.multiply(factor);
    if (scaled.abs().doubleValue() > LONGEST) {
      throw new ArithmeticException("interval overflow");
    }
    return scaled.longValue();
  }

  @Strict
  public static int fewMonths(long months) {
    if (Math.abs(months) > MOST_MONTHS) {
      throw new ArithmeticException("interval overflow");
    }
    return (int) months;
  }

  @Strict
  public static int months(long from, long to) {
    if (to < from) {
      return -months(to, from);
    }
    LocalDateTime start = CalciteValues.timeOf(from);
    LocalDateTime end = CalciteValues.timeOf(to);
    int months =
        12 * (end.getYear() - start.getYear()) + end.getMonthValue() - start.getMonthValue();
    return sinceFirstOfMonth(end).compareTo(sinceFirstOfMonth(start)) < 0 ? months - 1 : months;
  }

  private static Duration sinceFirstOfMonth(LocalDateTime time) {
    return Duration.between(time.toLocalDate().withDayOfMonth(1).atStartOfDay(), time);
  }

  /** As in a literal of its type, such as 3:15:30 for HOUR TO SECOND. */
  static String text(long interval, SqlTypeName type) {
    StringBuilder text = new StringBuilder(interval < 0 ? "-" : "");
    long length = Math.abs(interval);
    text.append(length / type.getStartUnit().multiplier.longValue());
    for (TimeUnit unit : EnumSet.range(type.getStartUnit(), type.getEndUnit())) {
      if (unit != type.getStartUnit()) {
        long field = field(length, unit.multiplier.longValue(), RADIX.getOrDefault(unit, 0));
        text.append(unit.separator)
            .append(Strings.padStart(Long.toString(field), unit.yearMonth ? 1 : 2, '0'));
      }
    }
    if (type.getEndUnit() == TimeUnit.SECOND && length % 1000 != 0) {
      text.append(
          BigDecimal.valueOf(length % 1000, 3).stripTrailingZeros().toString().substring(1));
    }
    return text.toString();
  }
}
