package io.kylinmr.build.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.History;
import io.kylinmr.cube.segment.RemovedOffsets;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.RowGroup;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnbuiltRowsTest {
  private static TimeRange days(int start, int end) {
    return new TimeRange(Duration.ofDays(start).toMillis(), Duration.ofDays(end).toMillis());
  }

  private static Segment ready(Extent extent, TimeRange... gaps) {
    return new Segment(
        extent.toString(),
        extent,
        "job",
        0,
        new Segment.Contents(
            "", "", BuildMethod.INMEM, 0, 0, 0, 0, 0, 0, Map.of(), 0, 0, List.of(gaps), null));
  }

  /** Day 1 was merged over, and day 3 deleted. */
  @ParameterizedTest(name = "accept-holes={0}")
  @ValueSource(booleans = {false, true})
  void onlyAHoleThatNobodyAcceptedIsAFault(boolean accepted) {
    Segment merged = ready(days(0, 3), days(1, 2));
    Segment last = ready(days(4, 5));
    Segment undated = ready(Untimed.UNDATED);
    History history =
        new History(
            List.of(), List.of(), List.of(), List.of(days(3, 4)), RemovedOffsets.NONE, null);
    UnbuiltRows unbuilt =
        new UnbuiltRows(
            new Cube("c", true, List.of(merged, last, undated), history),
            Settings.of(Map.of(SegmentSettings.ACCEPT_HOLES.key(), Boolean.toString(accepted))));
    TotalsByExtent byExtent =
        unbuilt.newTotals(
            List.of(new Measure("N", Measure.Kind.COUNT, List.of(), 1L, List.of(), 0)));
    for (int day = 0; day < 5; day++) {
      byExtent.add(new RowGroup(days(day, day + 1), List.of(BigDecimal.valueOf(1 << day))));
    }
    byExtent.add(new RowGroup(Untimed.UNDATED, List.of(BigDecimal.valueOf(32))));

    assertThat(List.of(merged, last, undated))
        .map(segment -> byExtent.totalsOf(segment).rows())
        .containsExactly(1L + 4, 16L, 32L);
    String fault =
        "The source has 2 rows in this hole. Fill it with `refresh c --start 1970-01-02 --end 1970-01-03`.";
    assertThat(unbuilt.verdictsOn(byExtent))
        .extracting(Verdict::place, Verdict::extent, it -> it.found().differences())
        .containsExactly(
            tuple(Verdict.Place.HOLE, days(1, 2), accepted ? List.of() : List.of(fault)),
            tuple(Verdict.Place.OUTSIDE, days(3, 4), List.of()));
  }
}
