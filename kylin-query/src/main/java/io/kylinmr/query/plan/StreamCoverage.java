package io.kylinmr.query.plan;

import static io.kylinmr.query.plan.QueriedTime.DAY;
import static io.kylinmr.query.plan.QueriedTime.FOREVER;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.query.scan.OpenSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link TimeCoverage} of a stream's cube. Any offset may hold any time, so segments are chosen
 * by the times that their rows have, and a hole concerns every query.
 */
record StreamCoverage(PlanContext.Candidate candidate, QueriedTime asked) {
  /** How far from the end of the expired time conditions are tried day by day. */
  private static final long NEAR = 10 * 366 * DAY;

  /**
   * The coverage itself.
   *
   * @param certain whether the times that are asked about are sure to be all that can pass
   * @param needsDate whether no undated row can pass
   */
  TimeCoverage of(boolean certain, boolean needsDate) {
    // Of two cubes on one stream, the one that has all the other's offsets is to answer.
    RangeSet<Long> built = TreeRangeSet.create();
    for (Segment segment : candidate.ready()) {
      built.add(Range.closedOpen(segment.offsets().start().sum(), segment.offsets().end().sum()));
    }
    List<Segment> all = new ArrayList<>(Lists.transform(candidate.tail(), OpenSegment::segment));
    all.forEach(
        one -> built.add(Range.closedOpen(one.offsets().start().sum(), one.offsets().end().sum())));
    if (candidate.isLive()) {
      // Which of two live tails is ahead changes from moment to moment, and must not decide.
      built.add(Range.atLeast(built.span().upperEndpoint()));
    }
    all.addAll(candidate.ready());
    List<Segment> touched =
        all.stream()
            .filter(segment -> !certain || mayPass(segment.messages().times(), needsDate))
            .toList();
    List<TimeRange> expired = askedOf(Stream.ofNullable(candidate.segments().expired()));
    List<TimeRange> deleted = askedOf(candidate.segments().deleted().stream());
    String refusal = refusal(expired);
    if (refusal == null && touched.isEmpty() && !deleted.isEmpty()) {
      refusal =
          "has had its rows of %s deleted, and has no others of the time that this query asks about"
              .formatted(TimeRange.list(deleted));
    }
    return new TimeCoverage(
        touched,
        built,
        hasStart()
            ? TimeRange.joined(Stream.concat(expired.stream(), deleted.stream()).toList())
            : deleted,
        candidate.cube().settings().get(SegmentSettings.ACCEPT_HOLES) ? null : refusal);
  }

  private boolean mayPass(EventTimes times, boolean needsDate) {
    TimeRange span = times.span();
    return (times.undated() && !needsDate)
        || (span != null
            && (span.start() < -FOREVER
                || span.end() > FOREVER
                || asked.ranges().intersects(Range.closedOpen(span.start(), span.end()))));
  }

  /** The time that is asked about, among that of rows which are gone. */
  private List<TimeRange> askedOf(Stream<TimeRange> gone) {
    return TimeRange.joined(
        gone.map(
                all ->
                    asked.days() == null
                        ? all
                        : new TimeRange(Math.max(all.start(), all.end() - NEAR), all.end()))
            .flatMap(tried -> asked.in(tried).stream())
            .toList());
  }

  private boolean hasStart() {
    return !asked.ranges().contains(-FOREVER) || asked.days() != null;
  }

  private @Nullable String refusal(List<TimeRange> expired) {
    List<OffsetRange> missing = candidate.segments().missing();
    if (!missing.isEmpty()) {
      OffsetRange hole = missing.get(0);
      return "has not built %s, whose rows may be of any time, so %s"
          .formatted(
              Extent.list(missing),
              candidate
                  .state()
                  .jobOn(hole)
                  .map(MissingTime::waitFor)
                  .orElse("run `%s`".formatted(candidate.state().commandToFill(hole))));
    }
    TimeRange gone = candidate.segments().expired();
    if (gone == null
        || expired.isEmpty()
        || asked.touches(
            new TimeRange(gone.end(), asked.days() == null ? FOREVER : gone.end() + NEAR))) {
      return null;
    }
    return "has let rows from before %s pass its retention_range, and this query asks about no later time"
        .formatted(TimeRange.format(gone.end()));
  }
}
