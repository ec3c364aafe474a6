package io.kylinmr.source.hive.direct;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Range;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.PartitionTime.Scale;
import io.kylinmr.metadata.model.PartitionTime.TimeKey;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Skips partitions and files by the minimum and maximum of their partition columns. It may keep one
 * that has no row of an extent, but never skips one that has.
 */
public final class PartitionPruner {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * The keys that some rows may have.
   *
   * @param dates null where no row has a date
   * @param undated whether some row may have none
   */
  public record Span(@Nullable Range<TimeKey> dates, Range<TimeKey> times, boolean undated) {}

  private final List<HiveTable.Field> dateColumns;
  private final List<Scale> dates;
  private final HiveTable.@Nullable Field timeColumn;
  private final @Nullable Scale time;

  private final PartitionTime partitionTime;

  /**
   * @param columns the table's column for each of the partitioning's; it may lack the time column
   */
  private PartitionPruner(Partitioning partitioning, Map<ColumnRef, HiveTable.Field> columns) {
    dateColumns =
        partitioning.dateColumns().stream().map(ref -> requireNonNull(columns.get(ref))).toList();
    partitionTime =
        new PartitionTime(partitioning, ref -> typeOf(requireNonNull(columns.get(ref))));
    timeColumn = partitionTime.usesTimeColumn() ? columns.get(partitioning.timeColumn()) : null;
    time = timeColumn == null ? null : partitionTime.timeScale(typeOf(timeColumn));
    dates = IntStream.range(0, dateColumns.size()).mapToObj(partitionTime::dateScale).toList();
  }

  /**
   * Empty where the table does not have the date columns.
   *
   * @param names what the table calls those of the partitioning's columns that it has
   */
  public static Optional<PartitionPruner> of(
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

  /** Whether the files of one partition can differ in whether they have rows of the range. */
  public boolean needsFooters(Extent extent) {
    boolean wholeDays =
        extent instanceof TimeRange range
            && range.start() % DAY_MILLIS == 0
            && range.end() % DAY_MILLIS == 0;
    return dateColumns.stream().anyMatch(column -> !column.partition())
        || (timeColumn != null && !timeColumn.partition() && !wholeDays);
  }

  /** The table's names for the columns whose bounds count. */
  public Set<String> columns() {
    return Stream.concat(dateColumns.stream(), Stream.ofNullable(timeColumn))
        .map(HiveTable.Field::name)
        .collect(toSet());
  }

  /** {@code known} has the bounds of some of the table's columns. */
  public Span span(Map<String, MinMax> known) {
    List<Range<TimeKey>> parts = new ArrayList<>();
    for (int i = 0; i < dates.size(); i++) {
      MinMax bounds = known.get(dateColumns.get(i).name());
      if (bounds != null && bounds.ends().isEmpty()) {
        return new Span(null, Range.all(), true);
      }
      parts.add(keysOf(dates.get(i), bounds));
    }
    return new Span(
        parts.size() == 1 ? parts.get(0) : dayNumbers(parts), times(known), !areAllDated(known));
  }

  private static Range<TimeKey> keysOf(Scale scale, @Nullable MinMax bounds) {
    if (bounds == null || !(scale.ordered() || bounds.isOneValue())) {
      return Range.all();
    }
    try {
      return Range.encloseAll(bounds.ends().stream().map(scale.key()).toList());
    } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
      // Hive may still be able to read it.
      return Range.all();
    }
  }

  private boolean areAllDated(Map<String, MinMax> known) {
    // Between two dates that are text or numbers there may be anything.
    boolean endsSuffice =
        partitionTime.form() == PartitionTime.Form.TYPED
            || (partitionTime.form() == PartitionTime.Form.EPOCH_MILLIS && dates.get(0).ordered());
    List<String> values = new ArrayList<>();
    for (HiveTable.Field column : dateColumns) {
      MinMax bounds = known.get(column.name());
      if (bounds == null || bounds.nulls() || !(endsSuffice || bounds.isOneValue())) {
        return false;
      }
      values.add(bounds.ends().get(0));
    }
    MinMax clock = timeColumn == null ? null : known.get(timeColumn.name());
    boolean noTimes = !partitionTime.usesTimeColumn() || (clock != null && clock.ends().isEmpty());
    return (endsSuffice || partitionTime.timeOf(values).isPresent())
        && (noTimes || !startsBefore(times(known), timeBound(0)));
  }

  private static Range<TimeKey> dayNumbers(List<Range<TimeKey>> yearMonthDay) {
    if (!yearMonthDay.get(0).hasLowerBound()) {
      return Range.all();
    }
    BigDecimal low = BigDecimal.ZERO;
    BigDecimal high = BigDecimal.ZERO;
    for (int i = 0; i < yearMonthDay.size(); i++) {
      Range<TimeKey> part = yearMonthDay.get(i);
      Range<TimeKey> known =
          part.hasLowerBound() ? part : Range.closed(TimeKey.of(1), TimeKey.of(31));
      low = low.movePointRight(2).add(known.lowerEndpoint().number());
      high = high.movePointRight(2).add(known.upperEndpoint().number());
    }
    return Range.closed(TimeKey.of(low), TimeKey.of(high));
  }

  private Range<TimeKey> times(Map<String, MinMax> known) {
    MinMax bounds = timeColumn == null ? null : known.get(timeColumn.name());
    if (time == null || bounds == null || bounds.ends().isEmpty()) {
      return Range.all();
    }
    Range<TimeKey> given = keysOf(time, bounds);
    return bounds.nulls() ? given.span(Range.singleton(time.bound().apply(0))) : given;
  }

  /** Tells whether rows of a span may be in the extent. */
  public Predicate<Span> mayOverlap(Extent extent) {
    if (!(extent instanceof TimeRange range)) {
      return extent == Untimed.UNDATED ? Span::undated : span -> true;
    }
    TimeKey firstDate = dates.get(0).bound().apply(range.start());
    TimeKey endDate = dates.get(0).bound().apply(range.end());
    if (!partitionTime.usesTimeColumn()) {
      boolean endless = range.end() > PartitionTime.LAST;
      return span ->
          span.dates() != null
              && reaches(span.dates(), firstDate)
              && (endless || startsBefore(span.dates(), endDate));
    }
    TimeKey firstTime = timeBound(range.start());
    TimeKey endTime = timeBound(range.end());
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

  /** Whether all the rows of a Hive partition have one time. */
  boolean isByPartitions() {
    return dateColumns.stream().allMatch(HiveTable.Field::partition)
        && (!partitionTime.usesTimeColumn() || (timeColumn != null && timeColumn.partition()));
  }

  /** Whether a partition's values are so plain that Hive is sure to give them our time, or none. */
  boolean isSureOf(Map<String, MinMax> partition) {
    List<String> values = new ArrayList<>();
    for (HiveTable.Field column : dateColumns) {
      if (requireNonNull(partition.get(column.name())).nulls()) {
        return true;
      }
      values.add(plainValue(column, partition).orElse(""));
    }
    OptionalLong at = partitionTime.timeOf(values);
    boolean sure =
        switch (partitionTime.form()) {
          case TYPED -> at.isPresent();
          case SORTED -> !values.contains("");
          case EPOCH_MILLIS -> values.get(0).matches("[0-9]{1,18}");
          case YEAR_MONTH_DAY -> values.stream().allMatch(part -> part.matches("[0-9]{1,4}"));
          case PARSED ->
              at.isPresent()
                  && partitionTime.spellingsAt(at.getAsLong()).stream()
                      .anyMatch(spelling -> spelling.get(0).toString().equals(values.get(0)));
        };
    return sure
        && (time == null
            || (time.ordered() && plainValue(requireNonNull(timeColumn), partition).isPresent()));
  }

  /** Empty for a NULL, and for what Hive's conversion to the column's type might change. */
  private static Optional<String> plainValue(
      HiveTable.Field column, Map<String, MinMax> partition) {
    String plain =
        switch (column.type()) {
          case "string" -> "[ -~]*";
          case "date" -> "[0-9]{4}-[0-9]{2}-[0-9]{2}";
          case "tinyint" -> "[0-9]{1,2}";
          case "smallint" -> "[0-9]{1,4}";
          case "int" -> "[0-9]{1,9}";
          case "bigint" -> "[0-9]{1,18}";
          default -> "(?!)";
        };
    return requireNonNull(partition.get(column.name())).ends().stream()
        .findFirst()
        .filter(value -> value.matches(plain));
  }

  /** Tells whether the rows of a partition that this {@link #isSureOf} are in the extent. */
  Predicate<Map<String, MinMax>> partitionsIn(Extent extent) {
    Predicate<Span> overlaps = mayOverlap(extent);
    return partition -> {
      Span span = span(partition);
      return overlaps.test(span) && !(extent instanceof TimeRange && span.undated());
    };
  }

  private TimeKey timeBound(long millis) {
    return time == null
        ? TimeKey.of(Math.floorMod(millis, DAY_MILLIS))
        : time.bound().apply(millis);
  }

  private static boolean reaches(Range<TimeKey> keys, TimeKey bound) {
    return keys.contains(bound) || passes(keys, bound);
  }

  private static boolean passes(Range<TimeKey> keys, TimeKey bound) {
    return !keys.hasUpperBound() || keys.upperEndpoint().compareTo(bound) > 0;
  }

  private static boolean startsBefore(Range<TimeKey> keys, TimeKey bound) {
    return !keys.hasLowerBound() || keys.lowerEndpoint().compareTo(bound) < 0;
  }
}
