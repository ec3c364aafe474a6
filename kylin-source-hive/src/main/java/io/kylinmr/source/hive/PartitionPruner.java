package io.kylinmr.source.hive;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Range;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.Bounds;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimePattern;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * {@link RangeCondition} for the bounds of a partition or a file instead of a row. It may let
 * through one that has no row of an extent, but never holds back one that has.
 */
final class PartitionPruner {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  /** What rows are compared by: a number, or else a text. */
  record Key(BigDecimal number, String text) implements Comparable<Key> {
    static Key of(long number) {
      return of(BigDecimal.valueOf(number));
    }

    static Key of(BigDecimal number) {
      return new Key(number, "");
    }

    static Key of(String text) {
      return new Key(BigDecimal.ZERO, text);
    }

    @Override
    public int compareTo(Key other) {
      int order = number.compareTo(other.number);
      return order != 0 ? order : text.compareTo(other.text);
    }
  }

  /**
   * The keys that some rows may have.
   *
   * @param dates null where no row has a date
   * @param undated whether some row may have none
   */
  record Span(@Nullable Range<Key> dates, Range<Key> times, boolean undated) {}

  /**
   * How a column's values and a range's bounds become keys.
   *
   * @param ordered whether the lowest and highest values have the lowest and highest keys
   */
  private record Scale(boolean ordered, Function<String, Key> key, LongFunction<Key> bound) {
    Range<Key> keysOf(@Nullable Bounds bounds) {
      if (bounds == null || !(ordered || Set.copyOf(bounds.ends()).size() == 1)) {
        return Range.all();
      }
      try {
        return Range.encloseAll(bounds.ends().stream().map(key).toList());
      } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
        // Hive may still make something of it.
        return Range.all();
      }
    }
  }

  private final List<HiveTable.Field> dateColumns;
  private final List<Scale> dates;
  private final HiveTable.@Nullable Field timeColumn;
  private final @Nullable Scale time;
  private final boolean datesHaveTimes;
  private final PartitionTime placing;

  /**
   * @param columns the table's column for each of the partitioning's; it may lack the time column
   */
  private PartitionPruner(Partitioning partitioning, Map<ColumnRef, HiveTable.Field> columns) {
    dateColumns =
        partitioning.dateColumns().stream().map(ref -> requireNonNull(columns.get(ref))).toList();
    DataType first = typeOf(dateColumns.get(0));
    placing = new PartitionTime(partitioning, ref -> typeOf(requireNonNull(columns.get(ref))));
    boolean raw = placing.form() == PartitionTime.Form.EPOCH_MILLIS;
    datesHaveTimes = !raw && partitioning.timeColumn() != null;
    timeColumn = datesHaveTimes ? columns.get(partitioning.timeColumn()) : null;
    time =
        timeColumn == null
            ? null
            : formatted(typeOf(timeColumn), new TimePattern(partitioning.timeFormat()), true);
    if (raw || dateColumns.size() == 3) {
      dates = dateColumns.stream().map(column -> wholeNumbers(typeOf(column))).toList();
    } else if (first.kind() == DataType.Kind.DATE || first.kind() == DataType.Kind.TIMESTAMP) {
      dates = List.of(instants(first.kind() == DataType.Kind.DATE || datesHaveTimes));
    } else {
      dates = List.of(formatted(first, new TimePattern(partitioning.dateFormat()), false));
    }
  }

  /**
   * Empty where the table does not have the date columns.
   *
   * @param names what the table calls those of the partitioning's columns that it has
   */
  static Optional<PartitionPruner> of(
      Partitioning partitioning, HiveTable table, Map<ColumnRef, String> names) {
    Map<ColumnRef, HiveTable.Field> columns = new HashMap<>();
    names.forEach(
        (ref, name) ->
            table
                .column(name)
                .filter(field -> HiveTypes.fromHive(field.type()).isPresent())
                .ifPresent(field -> columns.put(ref, field)));
    return columns.keySet().containsAll(partitioning.dateColumns())
        ? Optional.of(new PartitionPruner(partitioning, columns))
        : Optional.empty();
  }

  private static DataType typeOf(HiveTable.Field column) {
    return HiveTypes.fromHive(column.type()).orElseThrow();
  }

  private static Scale wholeNumbers(DataType type) {
    return new Scale(
        type.isNumeric(),
        value -> Key.of(new BigDecimal(value.strip()).setScale(0, RoundingMode.DOWN)),
        Key::of);
  }

  private static Scale instants(boolean wholeDays) {
    long unit = wholeDays ? DAY_MILLIS : 1;
    Function<LocalDateTime, Key> key =
        at -> Key.of(Math.floorDiv(at.toInstant(ZoneOffset.UTC).toEpochMilli(), unit));
    return new Scale(
        true,
        value ->
            key.apply(
                value.contains(":")
                    ? LocalDateTime.parse(value.replace(' ', 'T'))
                    : LocalDate.parse(value).atStartOfDay()),
        millis -> key.apply(PartitionTime.dateTime(millis)));
  }

  private static Scale formatted(DataType type, TimePattern pattern, boolean timeOfDay) {
    Function<String, String> text =
        value -> type.kind() == DataType.Kind.CHAR ? value.stripTrailing() : value;
    if (pattern.sortsAsText()) {
      Function<String, Key> key =
          !type.isText() && pattern.isAllDigits()
              ? value -> Key.of(new BigDecimal(value))
              : text.andThen(Key::of);
      return new Scale(
          true, key, millis -> key.apply(pattern.format(PartitionTime.dateTime(millis))));
    }
    Function<LocalDateTime, Key> key =
        at ->
            Key.of(timeOfDay ? at.toLocalTime().toSecondOfDay() : at.toEpochSecond(ZoneOffset.UTC));
    return new Scale(
        false,
        value ->
            key.apply(
                pattern.parse(
                    type.isText()
                        ? text.apply(value)
                        : Strings.padStart(value, pattern.width(), '0'))),
        millis -> key.apply(pattern.truncate(PartitionTime.dateTime(millis))));
  }

  /** Whether the files of one partition can differ in whether they have rows of the range. */
  boolean needsFooters(Extent extent) {
    boolean wholeDays =
        extent instanceof TimeRange range
            && range.start() % DAY_MILLIS == 0
            && range.end() % DAY_MILLIS == 0;
    return dateColumns.stream().anyMatch(column -> !column.partition())
        || (timeColumn != null && !timeColumn.partition() && !wholeDays);
  }

  /** {@code known} has the bounds of some of the table's columns. */
  Span span(Map<String, Bounds> known) {
    List<Range<Key>> parts = new ArrayList<>();
    for (int i = 0; i < dates.size(); i++) {
      Bounds bounds = known.get(dateColumns.get(i).name());
      if (bounds != null && bounds.ends().isEmpty()) {
        return new Span(null, Range.all(), true);
      }
      parts.add(dates.get(i).keysOf(bounds));
    }
    return new Span(
        parts.size() == 1 ? parts.get(0) : dayNumbers(parts), times(known), !areAllDated(known));
  }

  private boolean areAllDated(Map<String, Bounds> known) {
    // Between two dates that are text or numbers there may be anything.
    boolean endsTell =
        placing.form() == PartitionTime.Form.TYPED
            || (placing.form() == PartitionTime.Form.EPOCH_MILLIS && dates.get(0).ordered());
    List<String> values = new ArrayList<>();
    for (HiveTable.Field column : dateColumns) {
      Bounds bounds = known.get(column.name());
      if (bounds == null
          || bounds.nulls()
          || !(endsTell || Set.copyOf(bounds.ends()).size() == 1)) {
        return false;
      }
      values.add(bounds.ends().get(0));
    }
    Bounds clock = timeColumn == null ? null : known.get(timeColumn.name());
    boolean noTimes = !datesHaveTimes || (clock != null && clock.ends().isEmpty());
    return (endsTell || placing.timeOf(values).isPresent())
        && (noTimes || !startsBefore(times(known), timeBound(0)));
  }

  private static Range<Key> dayNumbers(List<Range<Key>> yearMonthDay) {
    if (!yearMonthDay.get(0).hasLowerBound()) {
      return Range.all();
    }
    BigDecimal low = BigDecimal.ZERO;
    BigDecimal high = BigDecimal.ZERO;
    for (int i = 0; i < yearMonthDay.size(); i++) {
      Range<Key> part = yearMonthDay.get(i);
      Range<Key> known = part.hasLowerBound() ? part : Range.closed(Key.of(1), Key.of(31));
      low = low.movePointRight(2).add(known.lowerEndpoint().number());
      high = high.movePointRight(2).add(known.upperEndpoint().number());
    }
    return Range.closed(Key.of(low), Key.of(high));
  }

  private Range<Key> times(Map<String, Bounds> known) {
    Bounds bounds = timeColumn == null ? null : known.get(timeColumn.name());
    if (time == null || bounds == null || bounds.ends().isEmpty()) {
      return Range.all();
    }
    Range<Key> given = time.keysOf(bounds);
    return bounds.nulls() ? given.span(Range.singleton(time.bound().apply(0))) : given;
  }

  /** Tells whether rows of a span may be in the extent. */
  Predicate<Span> of(Extent extent) {
    if (!(extent instanceof TimeRange range)) {
      return extent == Untimed.UNDATED ? Span::undated : span -> true;
    }
    Key firstDate = dateBound(range.start());
    Key endDate = dateBound(range.end());
    if (!datesHaveTimes) {
      boolean endless = range.end() > PartitionTime.LAST;
      return span ->
          span.dates() != null
              && reaches(span.dates(), firstDate)
              && (endless || startsBefore(span.dates(), endDate));
    }
    Key firstTime = timeBound(range.start());
    Key endTime = timeBound(range.end());
    boolean endsAtMidnight = endTime.compareTo(timeBound(0)) == 0;
    return span ->
        span.dates() != null
            && (passes(span.dates(), firstDate)
                || (span.dates().contains(firstDate) && reaches(span.times(), firstTime)))
            && (startsBefore(span.dates(), endDate)
                || (span.dates().contains(endDate)
                    && !endsAtMidnight
                    && startsBefore(span.times(), endTime)));
  }

  private Key dateBound(long millis) {
    LocalDateTime at = PartitionTime.dateTime(millis);
    return dates.size() == 1
        ? dates.get(0).bound().apply(millis)
        : Key.of(at.getYear() * 10_000L + at.getMonthValue() * 100L + at.getDayOfMonth());
  }

  private Key timeBound(long millis) {
    return time == null ? Key.of(Math.floorMod(millis, DAY_MILLIS)) : time.bound().apply(millis);
  }

  private static boolean reaches(Range<Key> keys, Key bound) {
    return keys.contains(bound) || passes(keys, bound);
  }

  private static boolean passes(Range<Key> keys, Key bound) {
    return !keys.hasUpperBound() || keys.upperEndpoint().compareTo(bound) > 0;
  }

  private static boolean startsBefore(Range<Key> keys, Key bound) {
    return !keys.hasLowerBound() || keys.lowerEndpoint().compareTo(bound) < 0;
  }
}
