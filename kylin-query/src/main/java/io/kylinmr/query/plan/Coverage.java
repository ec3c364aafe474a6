package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.ValueRanges.Point;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How much of the time that a query asks about a cube has built.
 *
 * @param segments those that can have rows for the query
 * @param built the part of that time which it has; all time, if it lacks none
 */
record Coverage(List<Segment> segments, RangeSet<Long> built, List<TimeRange> unbuilt) {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** Beyond the years 0 and 9999 alike. */
  private static final long FOREVER = 1L << 48;

  private static final RangeSet<Long> ALL_TIME = ImmutableRangeSet.of(Range.all());

  static Coverage of(DeclaredCube cube, List<Segment> ready, Star star, Expressions constants) {
    Partitioning partitioning = cube.definition().model().partitioning();
    if (partitioning == null) {
      return new Coverage(ready, ALL_TIME, List.of());
    }
    ColumnRef column = partitioning.dateColumns().get(0);
    Integer index = partitioning.dateColumns().size() == 1 ? star.indexOf(column) : null;
    RangeSet<Long> asked = TreeRangeSet.create(List.of(Range.closedOpen(-FOREVER, FOREVER)));
    if (index != null) {
      ModelFilters.rangesOf(star.conditions(), index, constants)
          .ifPresent(
              ranges ->
                  asked.removeAll(
                      TreeRangeSet.create(
                              ranges.values().asRanges().stream()
                                  .map(range -> toTime(range, column.type(), partitioning))
                                  .toList())
                          .complement()));
    }
    // Only for real dates is a value's time beyond doubt. Other columns skip segments by their
    // values.
    boolean certain =
        column.type().kind() == DataType.Kind.DATE
            || (column.type().kind() == DataType.Kind.TIMESTAMP
                && partitioning.timeColumn() == null);
    RangeSet<Long> missing = TreeRangeSet.create(asked);
    List<Segment> touched = new ArrayList<>();
    for (Segment segment : ready) {
      if (!segment.isDated()) {
        touched.add(segment);
        continue;
      }
      Range<Long> range = Range.closedOpen(segment.range().start(), segment.range().end());
      if (asked.intersects(range)) {
        Extent.times(segment.built())
            .forEach(built -> missing.remove(Range.closedOpen(built.start(), built.end())));
        touched.add(segment);
      }
    }
    RangeSet<Long> built =
        missing.isEmpty() ? ALL_TIME : ImmutableRangeSet.copyOf(asked).difference(missing);
    // A query with no start does not ask for the time before the cube was meant to begin.
    if (asked.contains(-FOREVER)) {
      missing.remove(
          Range.lessThan(
              cube.firstStart() == 0 ? ready.get(0).range().start() : cube.firstStart()));
    }
    return new Coverage(
        certain ? touched : ready,
        built,
        missing.asRanges().stream()
            .map(
                range ->
                    new TimeRange(
                        range.lowerEndpoint(),
                        range.upperEndpoint() == FOREVER ? Long.MAX_VALUE : range.upperEndpoint()))
            .toList());
  }

  boolean isWithin(Coverage other) {
    return other.built.enclosesAll(built) && !built.equals(other.built);
  }

  long factRows() {
    return segments.stream()
        .mapToLong(segment -> requireNonNull(segment.contents()).factRows())
        .sum();
  }

  /** All the time that these values could stand for. */
  private static Range<Long> toTime(Range<Point> values, DataType type, Partitioning partitioning) {
    Range<Long> first =
        values.hasLowerBound() ? timeOf(values.lowerEndpoint(), type, partitioning) : null;
    Range<Long> last =
        values.hasUpperBound() ? timeOf(values.upperEndpoint(), type, partitioning) : null;
    long start =
        first == null
            ? -FOREVER
            : values.lowerBoundType() == BoundType.CLOSED
                ? first.lowerEndpoint()
                : first.upperEndpoint();
    long end =
        last == null
            ? FOREVER
            : values.upperBoundType() == BoundType.CLOSED
                ? last.upperEndpoint()
                : last.lowerEndpoint();
    return Range.closedOpen(start, Math.max(start, end));
  }

  /** The time that one value stands for, or null for the rarer ways of writing it. */
  private static @Nullable Range<Long> timeOf(
      Point value, DataType type, Partitioning partitioning) {
    long number = value.number().longValue();
    if (type.kind() == DataType.Kind.DATE) {
      return Range.closedOpen(number * DAY, (number + 1) * DAY);
    } else if (type.kind() == DataType.Kind.TIMESTAMP) {
      return Range.closedOpen(number, number + 1);
    } else if (!partitioning.dateFormat().matches("yyyy([-/]?)MM\\1dd")) {
      return null;
    }
    try {
      String digits =
          type.isText() ? value.text().replaceAll("[-/]", "") : value.number().toPlainString();
      long day = LocalDate.parse(digits, DateTimeFormatter.BASIC_ISO_DATE).toEpochDay();
      return Range.closedOpen(day * DAY, (day + 1) * DAY);
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
