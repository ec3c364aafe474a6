package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongToIntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a batch's rows that are in a range of time, or else its undated ones, by the rules of
 * {@link PartitionTime}. For one thread.
 */
public final class RowRange {
  private static final int MOST_REMEMBERED = 100_000;
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private final Partitioning partitioning;
  private final PartitionTime times;

  /** In order. None stands for the undated rows. */
  private final List<TimeRange> ranges;

  private final int[] positions;
  private final int[] kept = new int[RowBatch.CAPACITY];
  private final Map<List<@Nullable Object>, Integer> known = new HashMap<>();

  private RowRange(
      Partitioning partitioning, List<TimeRange> ranges, ToIntFunction<ColumnRef> position) {
    this.partitioning = partitioning;
    this.ranges = ranges;
    times = new PartitionTime(partitioning);
    positions = partitioning.columns().stream().mapToInt(position).toArray();
    if (times.form() == PartitionTime.Form.SORTED || times.form() == PartitionTime.Form.PARSED) {
      checkFormat(partitioning.dateColumns().get(0), partitioning.dateFormat(), true);
    }
    if (times.usesTimeColumn()) {
      checkFormat(requireNonNull(partitioning.timeColumn()), partitioning.timeFormat(), false);
    }
  }

  /**
   * What drops a batch's other rows. It drops none where the extent does not choose rows by time.
   *
   * @param position where a partition column is in the batches
   */
  public static Consumer<RowBatch> of(
      @Nullable Partitioning partitioning, Extent extent, ToIntFunction<ColumnRef> position) {
    if (partitioning == null || !choosesByTime(extent)) {
      return batch -> {};
    }
    return among(partitioning, List.of(extent), position)::keep;
  }

  /** For {@link #indexOf}. The extents are ranges in order, or else the undated one alone. */
  public static RowRange among(
      Partitioning partitioning, List<Extent> extents, ToIntFunction<ColumnRef> position) {
    return new RowRange(partitioning, Extent.times(extents), position);
  }

  public static boolean choosesByTime(Extent extent) {
    return extent instanceof TimeRange || extent == Untimed.UNDATED;
  }

  /** A format that reads no value would make every row undated. */
  private static void checkFormat(ColumnRef column, String format, boolean isDate) {
    TimePattern pattern = new TimePattern(format);
    boolean readable =
        column.type().isText() || (column.type().isNumeric() && pattern.isAllDigits());
    try {
      pattern.parse(pattern.format(PartitionTime.dateTime(0)));
    } catch (DateTimeException e) {
      readable = false;
    }
    if (!readable || (isDate && !pattern.has("yu"))) {
      throw new InvalidInputException(
          "The partition column %s, which is %s, cannot be read as '%s'. Correct the format in the model's partition_desc."
              .formatted(column, column.type(), format));
    }
  }

  private void keep(RowBatch batch) {
    boolean asNumbers = times.comparesAsStored() && times.form() != PartitionTime.Form.SORTED;
    IntPredicate test =
        asNumbers ? byNumber(batch.column(positions[0])) : row -> indexOf(batch, row) >= 0;
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      if (test.test(row)) {
        kept[count++] = row;
      }
    }
    batch.keep(kept, count);
  }

  private IntPredicate byNumber(ColumnVector values) {
    boolean[] nulls = values.nulls();
    if (ranges.isEmpty()) {
      return row -> nulls[row];
    }
    TimeRange range = ranges.get(0);
    long unit = times.isInWholeDays() ? DAY_MILLIS : 1;
    long start = Math.floorDiv(range.start(), unit);
    long end = Math.floorDiv(range.end(), unit);
    long[] low = values.low();
    long[] high = values.high();
    return row -> {
      long time = high.length == 0 ? low[row] : high[row] * 1000 + low[row] / 1_000_000;
      return !nulls[row] && start <= time && time < end;
    };
  }

  /** Which of the extents has a row; -1 if none has. */
  public int indexOf(RowBatch batch, int row) {
    List<@Nullable Object> values = new ArrayList<>(positions.length);
    for (int position : positions) {
      values.add(batch.column(position).get(row));
    }
    if (known.size() == MOST_REMEMBERED) {
      known.clear();
    }
    // A table has far fewer dates than rows, so each is worked out once.
    return known.computeIfAbsent(values, this::place);
  }

  private int place(List<@Nullable Object> values) {
    int dates = partitioning.dateColumns().size();
    OptionalLong time = times.timeOf(values.subList(0, dates));
    if (time.isEmpty()) {
      return ranges.isEmpty() ? 0 : -1;
    }
    PartitionTime.Scale days = times.dateScale(0);
    PartitionTime.TimeKey day = days.bound().apply(time.getAsLong());
    LongToIntFunction order = bound -> day.compareTo(days.bound().apply(bound));
    if (times.usesTimeColumn()) {
      PartitionTime.Scale clock = times.timeScale(requireNonNull(partitioning.timeColumn()).type());
      PartitionTime.TimeKey ofDay = timeOfDay(clock, values.get(dates));
      if (ofDay.compareTo(clock.bound().apply(0)) < 0) {
        return ranges.isEmpty() ? 0 : -1;
      }
      LongToIntFunction byDay = order;
      order =
          bound ->
              byDay.applyAsInt(bound) != 0
                  ? byDay.applyAsInt(bound)
                  : ofDay.compareTo(clock.bound().apply(bound));
    }
    return search(order);
  }

  /** {@code order} compares a row with a bound. */
  private int search(LongToIntFunction order) {
    int low = 0;
    int high = ranges.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      TimeRange range = ranges.get(middle);
      if (order.applyAsInt(range.start()) < 0) {
        high = middle;
      } else if (range.end() > PartitionTime.LAST || order.applyAsInt(range.end()) < 0) {
        return middle;
      } else {
        low = middle + 1;
      }
    }
    return -1;
  }

  /** A row without a time counts from the start of its day. */
  private static PartitionTime.TimeKey timeOfDay(
      PartitionTime.Scale clock, @Nullable Object value) {
    try {
      return value == null ? clock.bound().apply(0) : clock.key().apply(value.toString());
    } catch (DateTimeException | NumberFormatException noTime) {
      return clock.bound().apply(0);
    }
  }
}
