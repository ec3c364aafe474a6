package io.kylinmr.service.migration;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.service.build.TimeGranularity;
import io.kylinmr.service.build.Times;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One build that brings back some of Kylin's segments.
 *
 * @param months the length of each segment; 0 for a single one
 * @param disabled whether Kylin had the cube disabled, which its first build would undo
 */
public record Rebuild(String project, String cube, Extent extent, int months, boolean disabled) {
  private static final long MONTH = ChronoUnit.MONTHS.getDuration().toMillis();
  private static final long LONGEST_JOINED = Duration.ofDays(366).toMillis();
  private static final long EARLIEST = Times.startOf(LocalDate.of(1, 1, 1));

  /**
   * Adjacent segments become one command, which cuts its range into months or, if Kylin had longer
   * segments, into as long ones. A segment of over a year, such as a first one from 1970, stands
   * alone.
   *
   * @param built what the cube has here already
   */
  static List<Rebuild> of(DeclaredCube cube, KylinCube inKylin, List<Extent> built, long today) {
    Partitioning partitioning = cube.definition().model().partitioning();
    boolean disabled = inKylin.hasStatus("DISABLED") && built.isEmpty();
    // A stream's build takes whatever its topic still has.
    if (partitioning == null || cube.definition().model().fact().sourceType() == SourceType.KAFKA) {
      return inKylin.readyRanges().isEmpty() || !built.isEmpty()
          ? List.of()
          : List.of(
              new Rebuild(cube.project(), cube.definition().name(), Untimed.WHOLE, 0, disabled));
    }
    List<TimeRange> segments =
        inKylin.readyRanges().stream()
            .flatMap(range -> asBuildable(range, partitioning, today).stream())
            .toList();
    List<TimeRange> wanted =
        new ArrayList<>(
            TimeRange.joined(segments.stream().filter(range -> !isLong(range)).toList()));
    segments.stream().filter(Rebuild::isLong).distinct().forEach(wanted::add);
    List<TimeRange> lacking =
        wanted.stream()
            .flatMap(range -> range.minus(Extent.times(built)).stream())
            .sorted(Comparator.comparingLong(TimeRange::start))
            .toList();
    return lacking.stream()
        .map(
            range ->
                new Rebuild(
                    cube.project(),
                    cube.definition().name(),
                    range,
                    monthsIn(range, segments),
                    disabled && range.equals(lacking.get(0))))
        .toList();
  }

  private static boolean isLong(TimeRange segment) {
    return segment.length() > LONGEST_JOINED;
  }

  /** Kylin formats a bound before it compares it, which cuts it down; and it lets one lie ahead. */
  private static Optional<TimeRange> asBuildable(
      TimeRange range, Partitioning partitioning, long today) {
    TimeGranularity granularity = TimeGranularity.inKylin(partitioning);
    long start = granularity.floor(Math.max(range.start(), EARLIEST));
    long end = granularity.floor(Longs.constrainToRange(range.end(), EARLIEST, today));
    return start < end ? Optional.of(new TimeRange(start, end)) : Optional.empty();
  }

  private static int monthsIn(TimeRange range, List<TimeRange> segments) {
    List<TimeRange> parts = segments.stream().filter(range::overlaps).distinct().toList();
    long longest = parts.stream().mapToLong(TimeRange::length).max().orElse(0);
    long months = Math.max(1, Math.round((double) longest / MONTH));
    // Months differ in length, so a range that is barely longer is not cut.
    return parts.size() > 1 && range.length() > (months + 0.5) * MONTH ? (int) months : 0;
  }

  public String command() {
    String build = "kylin.sh build " + cube;
    if (extent instanceof TimeRange range) {
      build +=
          " --start %s --end %s"
              .formatted(TimeRange.asArgument(range.start()), TimeRange.asArgument(range.end()));
    }
    return build
        + (months > 0 ? " --every " + months + "mo" : "")
        + (disabled ? " && kylin.sh disable " + cube : "");
  }
}
