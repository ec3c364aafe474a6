package io.kylinmr.query.plan;

import static io.kylinmr.query.plan.QueriedTime.DAY;
import static io.kylinmr.query.plan.QueriedTime.FOREVER;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.TimeRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The time that a query asks about and a cube lacks: in holes, deleted, or past either end. */
final class MissingTime {
  private static final long YEAR = 366 * DAY;

  /** How far past the cube's ends conditions are tried day by day. */
  private static final long NEAR = 2 * YEAR;

  /** A condition that still holds this far out is taken to be unbounded. */
  private static final long FAR = 100 * YEAR;

  private final PlanContext.Candidate candidate;
  private final String cube;
  private final List<TimeRange> built;
  private final TimeRange span;
  private final QueriedTime asked;
  private final List<TimeRange> gaps;
  private final List<TimeRange> before;
  private final List<TimeRange> after;

  /** {@code built} are joined, and not empty. */
  MissingTime(PlanContext.Candidate candidate, List<TimeRange> built, QueriedTime given) {
    this.candidate = candidate;
    this.built = built;
    cube = candidate.cube().definition().name();
    span = new TimeRange(built.get(0).start(), last(built).end());
    long reach = given.days() == null ? FOREVER : given.touches(span) ? NEAR : FAR;
    List<TimeRange> earlier = outside(given, span.start(), -reach);
    List<TimeRange> later = outside(given, span.end(), reach);
    // If a text date matched no day at all, its spelling may differ from those that were tried.
    boolean inDoubt = reach == FAR && earlier.isEmpty() && later.isEmpty() && hasTextDates();
    asked = inDoubt ? new QueriedTime(given.ranges(), null) : given;
    before = earlier;
    after = later;
    gaps = TimeRange.gapsBetween(built).stream().flatMap(gap -> asked.in(gap).stream()).toList();
  }

  private boolean hasTextDates() {
    return requireNonNull(candidate.cube().definition().model().partitioning())
        .dateColumns()
        .stream()
        .anyMatch(column -> column.type().isText());
  }

  /** What is asked on one side of an end. Where that is endless, it reaches {@code FOREVER}. */
  private static List<TimeRange> outside(QueriedTime asked, long end, long reach) {
    long sign = Long.signum(reach);
    List<TimeRange> found = asked.in(between(end, asked.days() == null ? reach : end + reach));
    if (asked.days() != null
        && !found.isEmpty()
        && asked.touches(between(end + sign * FAR, end + sign * (FAR + YEAR)))) {
      return List.of(between(sign > 0 ? found.get(0).start() : last(found).end(), sign * FOREVER));
    }
    return found;
  }

  private static TimeRange last(List<TimeRange> ranges) {
    return ranges.get(ranges.size() - 1);
  }

  private static TimeRange between(long one, long other) {
    return new TimeRange(Math.min(one, other), Math.max(one, other));
  }

  boolean isEmpty() {
    return gaps.isEmpty() && before.isEmpty() && after.isEmpty();
  }

  /**
   * The missing time to report with the answer. For a query with no lower bound, time past the
   * cube's ends counts only if it is being built or follows the declared start.
   */
  List<TimeRange> toMention() {
    List<TimeRange> told = new ArrayList<>(gaps);
    boolean hasStart = before.isEmpty() || before.get(0).start() > -FOREVER;
    boolean hasEnd = after.isEmpty() || last(after).end() < FOREVER;
    if (hasStart) {
      told.addAll(before);
    }
    if (hasStart || hasEnd) {
      after.forEach(
          range ->
              told.add(
                  range.end() < FOREVER ? range : new TimeRange(range.start(), Long.MAX_VALUE)));
    }
    List<TimeRange> meant = new ArrayList<>();
    candidate.state().segments().stream()
        .filter(segment -> segment.isDated() && !segment.isReady())
        .forEach(building -> meant.addAll(building.range().minus(List.of(span))));
    long declaredStart = candidate.cube().firstStart();
    if (!hasStart && declaredStart != 0 && declaredStart < span.start()) {
      meant.addAll(
          new TimeRange(declaredStart, span.start())
              .minus(candidate.state().history().deletedTime()));
    }
    meant.forEach(range -> told.addAll(asked.in(range)));
    return TimeRange.joined(told);
  }

  /** Null if the cube may answer without this time. */
  @Nullable String refusal() {
    if (isEmpty()) {
      return null;
    }
    List<TimeRange> deleted =
        gaps.isEmpty() ? List.of() : candidate.state().history().deletedTime();
    List<TimeRange> holes =
        Stream.concat(
                overtakenFirstBuilds().stream(),
                TimeRange.gapsBetween(built).stream().flatMap(gap -> gap.minus(deleted).stream()))
            .filter(asked::touches)
            .toList();
    if (!holes.isEmpty()) {
      return "has not built %s, which this query needs, so %s"
          .formatted(TimeRange.list(holes), wayToFill(holes));
    }
    if (Lists.reverse(built).stream().anyMatch(asked::touches)) {
      return null;
    }
    String wayOut;
    if (!after.isEmpty()) {
      wayOut =
          candidate
              .state()
              .jobOn(after.get(0))
              .map(MissingTime::waitFor)
              .orElse("build later rows with `build %s`".formatted(cube));
    } else {
      // Advise building up to the cube's start, since a hole would get other queries refused.
      TimeRange wanted =
          gaps.isEmpty() ? new TimeRange(last(before).start(), span.start()) : gaps.get(0);
      wayOut =
          wanted.start() > -FOREVER
              ? wayToFill(List.of(wanted))
              : "build earlier rows with `build %s --start DATE --end %s`"
                  .formatted(cube, TimeRange.asArgument(span.start()));
    }
    return "has only %s, and this query asks about no time of that, so %s"
        .formatted(TimeRange.list(built), wayOut);
  }

  /**
   * Unfinished builds before the first segment, which began while the cube had none. Answers were
   * always meant to have their time, unlike that of a later backfill of the past.
   */
  private List<TimeRange> overtakenFirstBuilds() {
    return candidate.state().segments().stream()
        .takeWhile(segment -> segment.isDated() && segment.range().end() <= span.start())
        .filter(segment -> !segment.isReady() && !hadTimeAt(segment.createdAt()))
        .map(Segment::range)
        .toList();
  }

  /** Merges replace the first segments, and a restore forgets the operations, so both are asked. */
  private boolean hadTimeAt(long time) {
    boolean had = false;
    for (Operation past : candidate.state().history().operations()) {
      if (past.at() <= time) {
        boolean emptied = past.kind() == Operation.Kind.PURGE || past.kind() == Operation.Kind.DROP;
        had =
            !emptied
                && (had
                    || past.added().stream().anyMatch(made -> made.extent() instanceof TimeRange));
      }
    }
    return had
        || candidate.ready().stream()
            .filter(Segment::isDated)
            .anyMatch(segment -> requireNonNull(segment.contents()).builtAt() <= time);
  }

  private String wayToFill(List<TimeRange> holes) {
    TimeRange hole = holes.get(0);
    Optional<Segment> building = candidate.state().jobOn(hole);
    if (building.isPresent()) {
      return waitFor(building.get());
    }
    return "fill %s with `%s`"
        .formatted(holes.size() == 1 ? "it" : "the first", candidate.state().commandToFill(hole));
  }

  static String waitFor(Segment building) {
    return "wait for its job, or if that has stopped, run `resume %s`".formatted(building.jobId());
  }
}
