package io.kylinmr.query.plan;

import static io.kylinmr.query.plan.QueriedTime.DAY;
import static io.kylinmr.query.plan.QueriedTime.FOREVER;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.BoundType;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.scan.ValueRanges;
import io.kylinmr.query.scan.ValueRanges.Point;
import io.kylinmr.query.sql.Rex;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Reads from a query's conditions which times it asks about. */
final class TimeConditions {
  private static final Set<TimeUnitRange> DAYS_OR_LONGER =
      Set.of(
          TimeUnitRange.DAY,
          TimeUnitRange.DOW,
          TimeUnitRange.ISODOW,
          TimeUnitRange.DOY,
          TimeUnitRange.WEEK,
          TimeUnitRange.MONTH,
          TimeUnitRange.QUARTER,
          TimeUnitRange.YEAR,
          TimeUnitRange.ISOYEAR);

  private final StarJoin star;
  private final List<ColumnRef> dateColumns;
  private final PartitionTime times;
  private final CubeLookups lookups;
  private final Rex rex;
  private final Expressions constants;

  /** Whether the date's text is longer than its format, as when a time of day follows. */
  private final Supplier<Boolean> hasSuffix;

  /** {@code sample} gives a segment that has dated rows, if there is one. */
  TimeConditions(
      StarJoin star,
      CubeLookups lookups,
      Supplier<Optional<OpenSegment>> sample,
      Rex rex,
      Expressions constants) {
    Partitioning partitioning = requireNonNull(star.model().partitioning());
    this.star = star;
    this.lookups = lookups;
    this.rex = rex;
    this.constants = constants;
    dateColumns = partitioning.dateColumns();
    times = new PartitionTime(partitioning);
    Predicate<OpenSegment> isLonger = segment -> segment.lengthOfSome(dateColumns.get(0)) > width();
    hasSuffix =
        Suppliers.memoize(() -> isSortedText() && sample.get().filter(isLonger).isPresent());
  }

  QueriedTime asked() {
    RangeSet<Long> ranges = TreeRangeSet.create(List.of(Range.closedOpen(-FOREVER, FOREVER)));
    LongPredicate days = null;
    for (RexNode condition :
        star.conditions().stream().flatMap(whole -> aboutTime(whole).stream()).toList()) {
      ValueRanges values = valuesOfDate(condition);
      if (values != null && (isOrdered() || values.values().isEmpty())) {
        ranges.removeAll(
            TreeRangeSet.create(values.values().asRanges().stream().map(this::toTime).toList())
                .complement());
      } else if (isByDay(condition)) {
        days = days == null ? tryOnDays(condition) : days.and(tryOnDays(condition));
      }
    }
    return new QueriedTime(ranges, days);
  }

  /** The part of a condition that depends only on the date, and that the whole implies. */
  private Optional<RexNode> aboutTime(RexNode condition) {
    List<Integer> columns = Rex.columnsOf(condition).asList();
    if (columns.stream().noneMatch(this::followsFromDate)) {
      return Optional.empty();
    }
    if (columns.stream().allMatch(this::followsFromDate)) {
      return Optional.of(condition);
    }
    if (!condition.isA(Set.of(SqlKind.AND, SqlKind.OR))) {
      return Optional.empty();
    }
    List<RexNode> operands = ((RexCall) condition).getOperands();
    List<RexNode> parts = operands.stream().flatMap(part -> aboutTime(part).stream()).toList();
    if (parts.isEmpty() || (condition.isA(SqlKind.OR) && parts.size() < operands.size())) {
      return Optional.empty();
    }
    return Optional.of(condition.isA(SqlKind.OR) ? rex.or(parts) : rex.and(parts));
  }

  private boolean followsFromDate(int index) {
    ColumnRef column = star.columnAt(index);
    return column != null && (dateColumns.contains(column) || calendarOf(column).isPresent());
  }

  /** The lookup that has this column, if the date is its key. */
  private Optional<LatestLookup> calendarOf(ColumnRef column) {
    return star.model()
        .join(column.alias())
        .filter(
            join -> join.kind() == Join.Kind.LOOKUP && dateColumns.containsAll(join.foreignKey()))
        .flatMap(join -> lookups.of(join.table().name()))
        .filter(lookup -> lookup.table().holds(new Column(column.name(), column.type())));
  }

  /** Null unless the condition only compares the one date column with constants. */
  private @Nullable ValueRanges valuesOfDate(RexNode condition) {
    boolean ofDate = dateColumns.size() == 1 && dateColumns.equals(star.columnsIn(condition));
    return ofDate ? ValueRanges.of(condition, constants) : null;
  }

  private boolean isOrdered() {
    return switch (times.form()) {
      case TYPED, SORTED -> true;
      case EPOCH_MILLIS -> dateColumns.get(0).type().isNumeric();
      default -> false;
    };
  }

  private boolean isSortedText() {
    return times.form() == PartitionTime.Form.SORTED && dateColumns.get(0).type().isText();
  }

  private int width() {
    return times.valuesAt(0).get(0).toString().length();
  }

  /** All the time that these values could stand for. */
  private Range<Long> toTime(Range<Point> values) {
    long start = -FOREVER;
    if (values.hasLowerBound()) {
      Point low = values.lowerEndpoint();
      boolean longer = isSortedText() && low.text().length() > width();
      start =
          firstFrom(
              longer ? Point.of(low.text().substring(0, width())) : low,
              longer || values.lowerBoundType() == BoundType.CLOSED || hasSuffix.get());
    }
    long end =
        values.hasUpperBound()
            ? firstFrom(values.upperEndpoint(), values.upperBoundType() == BoundType.OPEN)
            : FOREVER;
    return Range.closedOpen(start, Math.max(start, end));
  }

  /** The earliest time whose value is above a bound, or {@code orEqual} to it. */
  private long firstFrom(Point bound, boolean orEqual) {
    long unit = times.isInWholeDays() ? DAY : 1;
    if (times.form() != PartitionTime.Form.SORTED) {
      BigDecimal first =
          orEqual
              ? bound.number().setScale(0, RoundingMode.CEILING)
              : bound.number().setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE);
      return Math.max(-FOREVER, Math.min(FOREVER, (long) (first.doubleValue() * unit)));
    }
    LongFunction<Point> points = units -> Point.of(times.valuesAt(units * unit).get(0));
    long end = PartitionTime.LAST / unit + 1;
    long time = unit * bound.searchIn(points, PartitionTime.FIRST / unit, end, orEqual);
    return time <= PartitionTime.FIRST ? -FOREVER : time > PartitionTime.LAST ? FOREVER : time;
  }

  /** Whether an expression is the same for all rows of a day. */
  private boolean isByDay(RexNode node) {
    if (times.isInWholeDays() && !hasSuffix.get()) {
      return true;
    }
    if (!(node instanceof RexCall call)) {
      return node instanceof RexLiteral;
    }
    boolean cutsToDays =
        (call.isA(SqlKind.CAST) && call.getType().getSqlTypeName() == SqlTypeName.DATE)
            || (call.isA(Set.of(SqlKind.EXTRACT, SqlKind.FLOOR))
                && call.getOperands().stream().anyMatch(TimeConditions::isDaysOrLonger));
    return call.getOperands().stream()
        .allMatch(
            operand ->
                operand instanceof RexInputRef column
                    ? cutsToDays
                        && times.form() == PartitionTime.Form.TYPED
                        && dateColumns.contains(star.columnAt(column.getIndex()))
                    : isByDay(operand));
  }

  private static boolean isDaysOrLonger(RexNode unit) {
    return unit instanceof RexLiteral flag
        && flag.getValue() instanceof TimeUnitRange range
        && DAYS_OR_LONGER.contains(range);
  }

  private LongPredicate tryOnDays(RexNode condition) {
    List<Integer> used = Rex.columnsOf(condition).asList();
    List<ColumnRef> columns = star.columnsIn(condition);
    List<RelDataType> types = columns.stream().map(column -> star.refTo(column).getType()).toList();
    List<Function<List<Object>, @Nullable Object>> readers =
        columns.stream().map(this::reader).toList();
    ValueRanges plain = used.size() == 1 ? ValueRanges.of(condition, constants) : null;
    Function<@Nullable Object[], @Nullable Object> test =
        plain != null
            ? row -> plain.contains(row[0])
            : constants.compile(Rex.renumber(condition, used), types);
    LongFunction<CalendarDays.Values> reader =
        day ->
            new CalendarDays.Values(
                times.spellingsAt(day * DAY).stream()
                    .map(
                        date ->
                            readers.stream().<@Nullable Object>map(one -> one.apply(date)).toList())
                    .toList());
    @Nullable Object[] row = new Object[used.size()];
    Predicate<List<@Nullable Object>> passes =
        values -> {
          for (int i = 0; i < row.length; i++) {
            row[i] = CalciteValues.of(values.get(i), types.get(i));
          }
          return Boolean.TRUE.equals(test.apply(row));
        };
    if (Collections.disjoint(columns, dateColumns)) {
      List<Join> joins =
          columns.stream().map(column -> star.model().join(column.alias()).orElseThrow()).toList();
      return unlessItFails(
          new CalendarDays(
              lookups,
              List.of(requireNonNull(star.model().partitioning()), joins, columns),
              reader,
              values -> values.rows().stream().anyMatch(passes)));
    }
    @Nullable Object[] read = new Object[used.size()];
    return unlessItFails(
        day -> {
          for (List<Object> date : times.spellingsAt(day * DAY)) {
            Arrays.setAll(read, i -> readers.get(i).apply(date));
            if (passes.test(Arrays.asList(read))) {
              return true;
            }
          }
          return false;
        });
  }

  private static LongPredicate unlessItFails(LongPredicate test) {
    return day -> {
      try {
        return test.test(day);
      } catch (UncheckedIOException e) {
        throw e;
      } catch (RuntimeException e) {
        // The day may have no rows, so this need not fail the query.
        return true;
      }
    };
  }

  /** Gives a column's value for those of the date columns. */
  private Function<List<Object>, @Nullable Object> reader(ColumnRef column) {
    int place = dateColumns.indexOf(column);
    if (place >= 0) {
      return date -> date.get(place);
    }
    Join join = star.model().join(column.alias()).orElseThrow();
    Function<List<@Nullable Object>, @Nullable Object> finder =
        calendarOf(column).orElseThrow().finder(join, column.name());
    List<Integer> places = join.foreignKey().stream().map(dateColumns::indexOf).toList();
    return date -> finder.apply(Lists.transform(places, date::get));
  }
}
