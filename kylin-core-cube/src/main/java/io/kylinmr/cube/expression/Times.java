package io.kylinmr.cube.expression;

import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.type.ColumnVector;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/** The kernels for dates and timestamps, either of which each takes. */
final class Times {
  private static final long DAY = 86_400;
  private static final long MILLIS = 1000;
  private static final long NANOS = 1_000_000_000;
  private static final long MOST_YEARS = 10_000;

  private Times() {}

  static IntPredicate of(Formula formula, List<ColumnVector> operands, ColumnVector out) {
    ColumnVector in = operands.get(0);
    String constant = formula.constants().isEmpty() ? "" : formula.constants().get(0);
    return switch (formula.operator()) {
      case LAST_DAY -> moveDay(day -> day.with(TemporalAdjusters.lastDayOfMonth()), in, out);
      case EXTRACT -> extract(constant, in, out.low());
      case START_OF -> startOf(constant, in, out);
      case TIME_BETWEEN -> between(constant.equals("MONTHS"), in, operands.get(1), out.low());
      case MOVE -> move(constant.equals("MONTHS"), in, operands.get(1).low(), out);
      case ADD_MONTHS -> moveDay(day -> day.plusMonths(Long.parseLong(constant)), in, out);
      default -> add(Long.parseLong(constant), in, out);
    };
  }

  static IntPredicate add(long millis, ColumnVector in, ColumnVector out) {
    return row -> add(millis, in, row, out);
  }

  private static boolean add(long millis, ColumnVector in, int row, ColumnVector out) {
    long nanos = nanos(in, row) + Math.floorMod(millis, MILLIS) * (NANOS / MILLIS);
    return set(
        out, row, seconds(in, row) + Math.floorDiv(millis, MILLIS) + nanos / NANOS, nanos % NANOS);
  }

  private static IntPredicate move(
      boolean months, ColumnVector in, long[] amounts, ColumnVector out) {
    long most = MOST_YEARS * (months ? 12 : 366 * DAY * MILLIS);
    return row -> {
      if (amounts[row] < -most || amounts[row] > most) {
        return false;
      } else if (!months) {
        return add(amounts[row], in, row, out);
      }
      long seconds = seconds(in, row);
      long day =
          LocalDate.ofEpochDay(Math.floorDiv(seconds, DAY)).plusMonths(amounts[row]).toEpochDay();
      return set(out, row, day * DAY + Math.floorMod(seconds, DAY), nanos(in, row));
    };
  }

  private static IntPredicate startOf(String unit, ColumnVector in, ColumnVector out) {
    UnaryOperator<LocalDate> first =
        switch (unit) {
          case "YEAR" -> day -> day.withDayOfYear(1);
          case "QUARTER" -> day -> day.with(IsoFields.DAY_OF_QUARTER, 1);
          case "MONTH" -> day -> day.withDayOfMonth(1);
          case "WEEK" -> day -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY));
          default -> day -> day;
        };
    DayCache<Long> days = new DayCache<>(day -> first.apply(day).toEpochDay());
    long kept = Map.of("HOUR", 3600L, "MINUTE", 60L, "SECOND", 1L).getOrDefault(unit, DAY);
    return row -> {
      long seconds = seconds(in, row);
      long day = days.of(Math.floorDiv(seconds, DAY));
      return set(out, row, day * DAY + Math.floorMod(seconds, DAY) / kept * kept, 0);
    };
  }

  /** A month has passed when the day and the time come round. */
  private static IntPredicate between(
      boolean months, ColumnVector from, ColumnVector to, long[] out) {
    DayCache<LocalDate> days = new DayCache<>(day -> day);
    return row -> {
      long start = seconds(from, row);
      long end = seconds(to, row);
      long nanos = nanos(to, row) - nanos(from, row);
      long whole = (end - start) * MILLIS + nanos / (NANOS / MILLIS);
      long rest = nanos % (NANOS / MILLIS);
      if (months) {
        LocalDate first = days.of(Math.floorDiv(start, DAY));
        LocalDate last = days.of(Math.floorDiv(end, DAY));
        whole =
            12L * (last.getYear() - first.getYear()) + last.getMonthValue() - first.getMonthValue();
        long seconds =
            (last.getDayOfMonth() - first.getDayOfMonth()) * DAY
                + Math.floorMod(end, DAY)
                - Math.floorMod(start, DAY);
        rest = seconds * NANOS + nanos;
      }
      out[row] = Long.signum(rest) == -Long.signum(whole) ? whole - Long.signum(whole) : whole;
      return true;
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
          case "ISOYEAR" -> IsoFields.WEEK_BASED_YEAR;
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
