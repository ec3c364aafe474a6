package io.kylinmr.cube.segment;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The partition times that a stream's rows really have. Events come late, so the times of one
 * cube's segments may overlap.
 *
 * @param span from the first time to just after the last; null if no row has a time
 * @param undated whether some row has none
 */
public record EventTimes(@Nullable TimeRange span, boolean undated) {
  public static final EventTimes NONE = new EventTimes(null, false);

  /** For a model whose fact rows do not tell their time. */
  public static final EventTimes UNKNOWN =
      new EventTimes(new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE), true);

  private static final long DAY = Duration.ofDays(1).toMillis();

  public EventTimes plus(EventTimes other) {
    return new EventTimes(
        span == null || other.span == null
            ? span == null ? other.span : span
            : new TimeRange(
                Math.min(span.start(), other.span.start()), Math.max(span.end(), other.span.end())),
        undated || other.undated);
  }

  /** The partitioning that {@link #finder} can go by; null if there is none. */
  public static @Nullable Partitioning partitioningOf(Model model) {
    Partitioning partitioning = model.partitioning();
    return partitioning != null
            && model.isPartitionedByFact()
            && partitioning.dateColumns().stream().noneMatch(ColumnRef::isComputed)
        ? partitioning
        : null;
  }

  /** Finds the times of batches of fact rows that have these columns. */
  public static Function<RowBatch, EventTimes> finder(
      @Nullable Partitioning partitioning, List<String> columns) {
    if (partitioning == null) {
      return rows -> UNKNOWN;
    }
    PartitionTime time = new PartitionTime(partitioning);
    int[] places =
        partitioning.dateColumns().stream()
            .map(ColumnRef::name)
            .mapToInt(columns::indexOf)
            .toArray();
    return rows -> find(rows, places, time);
  }

  private static EventTimes find(RowBatch rows, int[] places, PartitionTime time) {
    ColumnVector column = rows.column(places[0]);
    boolean typed = time.form() == PartitionTime.Form.TYPED;
    boolean days = column.type().kind() == DataType.Kind.DATE;
    long first = Long.MAX_VALUE;
    long last = Long.MIN_VALUE;
    boolean undated = false;
    for (int row = 0; row < rows.size(); row++) {
      long at;
      if (typed && !column.nulls()[row]) {
        long low = column.low()[row];
        at = days ? low * DAY : column.high()[row] * 1000 + low / 1_000_000;
      } else {
        OptionalLong parsed = time.timeOf(valuesOf(rows, places, row));
        if (parsed.isEmpty()) {
          undated = true;
          continue;
        }
        at = Math.min(parsed.getAsLong(), Long.MAX_VALUE - DAY);
      }
      first = Math.min(first, at);
      last = Math.max(last, at);
    }
    long unit = time.isInWholeDays() ? DAY : 1;
    return new EventTimes(first > last ? null : new TimeRange(first, last + unit), undated);
  }

  private static List<@Nullable Object> valuesOf(RowBatch rows, int[] places, int row) {
    List<@Nullable Object> values = new ArrayList<>(places.length);
    for (int place : places) {
      values.add(rows.column(place).get(row));
    }
    return values;
  }
}
