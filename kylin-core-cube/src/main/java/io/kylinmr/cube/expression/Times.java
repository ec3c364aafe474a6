package io.kylinmr.cube.expression;

import io.kylinmr.metadata.filter.Formula;
import io.kylinmr.metadata.type.ColumnVector;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/** The kernels for dates and timestamps, either of which each takes. */
final class Times {
  private static final long DAY = 86_400;
  private static final long MILLIS = 1000;
  private static final long NANOS = 1_000_000_000;

  private Times() {}

  static IntPredicate of(Formula formula, ColumnVector in, ColumnVector out) {
    if (formula.operator() == Formula.Operator.LAST_DAY) {
      return moveDay(day -> day.with(TemporalAdjusters.lastDayOfMonth()), in, out);
    } else if (formula.operator() == Formula.Operator.EXTRACT) {
      return extract(formula.constants().get(0), in, out.low());
    }
    long amount = Long.parseLong(formula.constants().get(0));
    return formula.operator() == Formula.Operator.ADD_MONTHS
        ? moveDay(day -> day.plusMonths(amount), in, out)
        : add(amount, in, out);
  }

  static IntPredicate add(long millis, ColumnVector in, ColumnVector out) {
    long seconds = Math.floorDiv(millis, MILLIS);
    long fraction = Math.floorMod(millis, MILLIS) * (NANOS / MILLIS);
    return row -> {
      long nanos = nanos(in, row) + fraction;
      return set(out, row, seconds(in, row) + seconds + nanos / NANOS, nanos % NANOS);
    };
  }

  private static IntPredicate moveDay(
      UnaryOperator<LocalDate> move, ColumnVector in, ColumnVector out) {
    DayCache<Long> moved = new DayCache<>(day -> move.apply(day).toEpochDay());
    return row -> {
      long seconds = seconds(in, row);
      long day = moved.of(Math.floorDiv(seconds, DAY));
      return set(out, row, day * DAY + Math.floorMod(seconds, DAY), nanos(in, row));
    };
  }

  private static IntPredicate extract(String name, ColumnVector in, long[] out) {
    TemporalField field =
        switch (name) {
          case "QUARTER" -> IsoFields.QUARTER_OF_YEAR;
          case "WEEK" -> IsoFields.WEEK_OF_WEEK_BASED_YEAR;
          case "DOW" -> WeekFields.SUNDAY_START.dayOfWeek();
          default -> ChronoField.valueOf(name);
        };
    if (field.isTimeBased()) {
      long unit = field.getBaseUnit().getDuration().toSeconds();
      long whole = field.getRangeUnit().getDuration().toSeconds();
      return row -> {
        out[row] = Math.floorMod(seconds(in, row), whole) / unit;
        return true;
      };
    }
    DayCache<Long> values = new DayCache<>(day -> day.getLong(field));
    return row -> {
      out[row] = values.of(Math.floorDiv(seconds(in, row), DAY));
      return true;
    };
  }

  private static long seconds(ColumnVector in, int row) {
    return in.high().length == 0 ? in.low()[row] * DAY : in.high()[row];
  }

  private static long nanos(ColumnVector in, int row) {
    return in.high().length == 0 ? 0 : in.low()[row];
  }

  /** A date takes the day in which the time lies. */
  static boolean set(ColumnVector out, int row, long seconds, long nanos) {
    if (out.high().length == 0) {
      out.low()[row] = Math.floorDiv(seconds, DAY);
    } else {
      out.high()[row] = seconds;
      out.low()[row] = nanos;
    }
    return true;
  }
}
