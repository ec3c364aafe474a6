package io.kylinmr.cube.stored;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The days on which a segment has rows, as far as the values of its partition column tell.
 *
 * @param days since 1970; for a column that is stored by its bounds, only the first
 * @param all whether these are all the days that have rows
 */
public record DaysHeld(SortedSet<Long> days, boolean all) {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** Empty if the segment does not store the partition column in a form that gives the days. */
  public static Optional<DaysHeld> of(SegmentFiles files) throws IOException {
    CubeDefinition definition = files.definition();
    Partitioning partitioning = requireNonNull(definition.model().partitioning());
    Optional<ColumnCodec> stored =
        files.codecs(definition).stream()
            .filter(codec -> partitioning.dateColumns().equals(List.of(codec.column())))
            .filter(
                codec ->
                    codec.domain().form() != ColumnDomain.Form.TEXT
                        && codec.fieldBits().length == 1)
            .findFirst();
    if (stored.isEmpty()) {
      return Optional.empty();
    }
    ColumnCodec codec = stored.get();
    boolean all = codec instanceof DictionaryCodec;
    long count = codec instanceof DictionaryCodec listed ? listed.dictionary().get().size() : 1;
    PartitionTime times = new PartitionTime(partitioning);
    SortedSet<Long> days = new TreeSet<>();
    for (long value = 0; value < count; value++) {
      times
          .timeOf(
              Collections.singletonList(
                  codec.decode(new long[] {codec.domain().firstId() + value})))
          .ifPresent(time -> days.add(Math.floorDiv(time, DAY)));
    }
    // Some formats only Hive can read.
    return days.isEmpty() ? Optional.empty() : Optional.of(new DaysHeld(days, all));
  }

  /** Those of its days that a later reading of the same time is known to lack. */
  public List<TimeRange> lostIn(DaysHeld later) {
    return TimeRange.joined(
        days.stream()
            .filter(
                day ->
                    later.all
                        ? !later.days.contains(day)
                        : later.days.isEmpty() || day < later.days.first())
            .map(day -> new TimeRange(day * DAY, (day + 1) * DAY))
            .toList());
  }
}
