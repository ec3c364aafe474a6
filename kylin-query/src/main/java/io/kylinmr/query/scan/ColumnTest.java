package io.kylinmr.query.scan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.cube.kept.ValueFilter;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.scan.ValueRanges.Point;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The values that one kept column must have. That is tried on the bounds and the filters of row
 * groups, and then on the stored form of their rows. Safe for many threads.
 */
final class ColumnTest {
  private static final int MOST_VALUES_LOOKED_UP = 200;

  /** Which of a group's rows pass, as far as its index tells. */
  enum Verdict {
    NONE,
    SOME,
    ALL
  }

  private final ColumnRef column;
  private final ValueRanges ranges;

  /** Null unless the column's values are single longs. */
  private final @Nullable CodeSet numbers;

  /** In the order of the index's bounds, which for text is that of its bytes. */
  private final RangeSet<Point> bounded;

  /** Null unless only a few values pass. */
  private final long @Nullable [] fingerprints;

  private final List<RowCondition> conditions;
  private final Map<Dictionary, CodeSet> texts = new MapMaker().weakKeys().makeMap();

  /** Of the rows of the last group. It decides only the order of the tests. */
  private volatile double sharePassed;

  /** {@code conditions} together say the same as {@code ranges}. */
  ColumnTest(ColumnRef column, ValueRanges ranges, List<RowCondition> conditions) {
    this(
        column,
        ranges,
        column.type().layout() == DataType.Layout.LONG
            ? CodeSet.ofNumbers(ranges.values(), column.type().scale())
            : null,
        conditions);
  }

  /** That a column of integers or days has one of some keys. */
  ColumnTest(ColumnRef column, CodeSet keys) {
    this(column, new ValueRanges(ImmutableRangeSet.of(), false), keys, List.of());
  }

  private ColumnTest(
      ColumnRef column,
      ValueRanges ranges,
      @Nullable CodeSet numbers,
      List<RowCondition> conditions) {
    this.column = column;
    this.ranges = ranges;
    this.numbers = numbers;
    this.conditions = conditions;
    boolean text = column.type().isText();
    bounded = text ? inByteOrder(ranges.values()) : ranges.values();
    fingerprints =
        ranges.nulls()
            ? null
            : numbers != null
                ? numbers.few(MOST_VALUES_LOOKED_UP).orElse(null)
                : text ? fingerprintsOfTexts() : null;
  }

  private static RangeSet<Point> inByteOrder(RangeSet<Point> values) {
    UnaryOperator<Point> bytes =
        point -> Point.of(new String(point.text().getBytes(UTF_8), ISO_8859_1));
    RangeSet<Point> all = TreeRangeSet.create();
    for (Range<Point> range : values.asRanges()) {
      Range<Point> from =
          range.hasLowerBound()
              ? Range.downTo(bytes.apply(range.lowerEndpoint()), range.lowerBoundType())
              : Range.all();
      all.add(
          range.hasUpperBound()
              ? from.intersection(
                  Range.upTo(bytes.apply(range.upperEndpoint()), range.upperBoundType()))
              : from);
    }
    return ImmutableRangeSet.copyOf(all);
  }

  private long @Nullable [] fingerprintsOfTexts() {
    Set<Range<Point>> all = ranges.values().asRanges();
    if (all.size() > MOST_VALUES_LOOKED_UP
        || !all.stream()
            .allMatch(
                one -> one.hasLowerBound() && one.equals(Range.singleton(one.lowerEndpoint())))) {
      return null;
    }
    ColumnVector values = new ColumnVector(column.type(), all.size());
    int row = 0;
    for (Range<Point> value : all) {
      values.set(row++, value.lowerEndpoint().text());
    }
    long[] found = new long[row];
    Fingerprints.of(values, row, found);
    return found;
  }

  ColumnRef column() {
    return column;
  }

  double sharePassed() {
    return sharePassed;
  }

  Verdict judge(ColumnIndex index, int group) {
    if (index.min().nulls()[group]) {
      return ranges.nulls() ? Verdict.ALL : Verdict.NONE;
    }
    boolean any;
    boolean all;
    if (numbers != null) {
      any = numbers.hasAny(index.min().low()[group], index.max().low()[group]);
      all = numbers.hasAll(index.min().low()[group], index.max().low()[group]);
    } else {
      Range<Point> bounds =
          Range.closed(
              pointOf(index.min(), group, RoundingMode.FLOOR),
              pointOf(index.max(), group, RoundingMode.CEILING));
      CodeSet ids = idsIn(index.dictionary(group));
      any = bounded.intersects(bounds) && (ids == null || !ids.isEmpty());
      all = bounded.encloses(bounds);
    }
    if (index.hasNulls(group)) {
      any |= ranges.nulls();
      all &= ranges.nulls();
    }
    return all ? Verdict.ALL : any ? Verdict.SOME : Verdict.NONE;
  }

  /** A query's bounds are moved to whole milliseconds, so they settle nothing within one. */
  private static Point pointOf(ColumnVector bounds, int group, RoundingMode outward) {
    if (bounds.type().isText()) {
      return Point.of(
          new String(
              bounds.bytes()[group], bounds.start()[group], bounds.length()[group], ISO_8859_1));
    }
    return Point.of(
        bounds.type().kind() == DataType.Kind.TIMESTAMP
            ? BigDecimal.valueOf(bounds.high()[group], -3)
                .add(BigDecimal.valueOf(bounds.low()[group], 6))
                .setScale(0, outward)
            : requireNonNull(bounds.get(group)));
  }

  private @Nullable CodeSet idsIn(@Nullable Dictionary dictionary) {
    return dictionary == null || !dictionary.sortsAsUtf16()
        ? null
        : texts.computeIfAbsent(dictionary, same -> CodeSet.ofTexts(ranges.values(), dictionary));
  }

  /** Those of some groups that may have a value that passes, by their Bloom filters. */
  int[] lookUp(KeptSegment segment, int[] groups) {
    long[] wanted = fingerprints;
    ColumnIndex index = segment.index(column);
    // The filters are read only where the chunks that they might skip are larger.
    if (wanted == null
        || Arrays.stream(groups).mapToLong(index::storedBytes).sum() <= index.filterBytes()) {
      return groups;
    }
    List<ValueFilter> filters = segment.filters(index);
    return Arrays.stream(groups)
        .filter(group -> Arrays.stream(wanted).anyMatch(filters.get(group)::mayHave))
        .toArray();
  }

  /** Leaves the group with the rows that pass. It must have some. */
  void apply(RowGroup group, Run run) {
    int before = group.size();
    CodeSet codes = numbers != null ? numbers : idsIn(group.chunk(column).dictionary());
    if (codes != null) {
      group.keep(column, codes, ranges.nulls());
    } else {
      if (fingerprints != null) {
        group.keepFingerprints(column, CodeSet.of(fingerprints.clone()));
      }
      conditions.forEach(condition -> group.keep(condition, run));
    }
    sharePassed = (double) group.size() / before;
  }
}
