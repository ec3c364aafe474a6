package io.kylinmr.build;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the segments that differ from their database: the recent and undated ones by checksums, and
 * the others by counts and dates. No tally tells a row that has moved to a later date, which must
 * leave its segment, from one that was purged, which must stay. So only a loss of recent rows is
 * followed.
 */
public final class Drift {
  static final String IF_PURGED =
      "If the database purges old rows, set %s in the cube's override_kylin_properties to the days that it keeps, and the cube keeps its history."
          .formatted(SegmentSettings.SOURCE_KEEPS_DAYS.key());

  private static final int MOST_NAMED = 5;

  /** A recent segment may reach back for years, and only so much of it counts as recent rows. */
  private static final long RECENT_PART = Duration.ofDays(31).toMillis();

  /** What to do about a segment that differs. */
  enum Remedy {
    REBUILD,
    /** It has lost old rows, and only the user knows why. */
    ASK,
    /** The database has purged its first days, so it has their last copy. */
    KEEP
  }

  /**
   * How a segment differs.
   *
   * @param more the database's rows less the segment's
   * @param lost by those of its parts that have shrunk
   */
  record Change(Extent extent, long more, long lost, Remedy remedy) {
    String reason() {
      if (lost > 0) {
        return "%,d of its rows have left it in the database".formatted(lost);
      }
      return more > 0 ? "%,d of its rows came late".formatted(more) : "its rows have changed";
    }

    boolean lostDated() {
      return lost > 0 && extent != Untimed.UNDATED;
    }

    void warnOfLoss(StepContext context) {
      if (lostDated()) {
        context.warn(
            "The job rebuilt %s, as %s. `rollback` brings them back. %s"
                .formatted(extent, reason(), IF_PURGED));
      }
    }
  }

  private final Backlog backlog;
  private final Cube cube;
  private final FlatTable table;
  private final int lateDays;
  private final long purgedUntil;

  /** The caller holds a lease on {@code cube}. The table's extent is ignored. */
  public Drift(Backlog backlog, Cube cube, FlatTable table, long now) {
    this.backlog = backlog;
    this.cube = cube;
    this.table = table;
    lateDays = table.settings().get(SegmentSettings.LATE_DAYS);
    int kept = table.settings().get(SegmentSettings.SOURCE_KEEPS_DAYS);
    // A day is spared, as the database's clock may be in a zone that is ahead of UTC.
    purgedUntil = kept == 0 ? Long.MIN_VALUE : now - Duration.ofDays(kept - 1L).toMillis();
  }

  /** Whether a database may say which segment a row is in. */
  public static boolean appliesTo(Model model) {
    return !(model.fact().isInHive() && model.isPartitionedByFact())
        && model.aliases().stream()
            .anyMatch(alias -> model.table(alias).sourceType() == SourceType.JDBC);
  }

  /** What a segment's stamp records of the state that it reads. */
  static List<Tally> tally(SourceChanges source, FlatTable table)
      throws IOException, InterruptedException {
    List<Extent> parts = List.of(table.extent());
    if (table.extent() instanceof TimeRange range && range.start() < range.end() - RECENT_PART) {
      long middle = range.end() - RECENT_PART;
      parts = List.of(new TimeRange(range.start(), middle), new TimeRange(middle, range.end()));
    }
    return source.tally(table, parts, true);
  }

  static void refuseUnexplained(Cube cube, List<Change> changes) {
    List<Change> open = changes.stream().filter(it -> it.remedy() == Remedy.ASK).toList();
    if (!open.isEmpty()) {
      throw new InvalidInputException(
          ("The database no longer has %,d of the rows of cube '%s' in %s. If they have moved to another date, they would count twice."
                  + " If they were moved or deleted, run %s%s, or raise %s so that builds do that. %s Then resume the job, if it has failed.")
              .formatted(
                  open.stream().mapToLong(Change::lost).sum(),
                  cube.name(),
                  Extent.list(open.stream().map(Change::extent).toList()),
                  open.stream()
                      .limit(MOST_NAMED)
                      .map(it -> "`" + cube.commandToFill(it.extent().bounds()) + "`")
                      .collect(joining(" and ")),
                  open.size() > MOST_NAMED ? " and so on" : "",
                  SegmentSettings.LATE_DAYS.key(),
                  IF_PURGED));
    }
  }

  /** The extents that a build would rebuild. */
  public List<Extent> due() throws IOException, InterruptedException {
    return changes().stream()
        .filter(change -> change.remedy() == Remedy.REBUILD)
        .map(Change::extent)
        .toList();
  }

  /** Those that have lost rows come first, so that a job which stops halfway has doubled none. */
  List<Change> changes() throws IOException, InterruptedException {
    List<Segment> recent = Backlog.recent(cube, lateDays);
    List<Segment> older = new ArrayList<>(Backlog.recent(cube, Integer.MAX_VALUE));
    older.removeAll(recent);
    List<Change> changes = new ArrayList<>(compare(older, false));
    changes.addAll(compare(recent, true));
    Tally undated = backlog.source().tally(table, List.of(Untimed.UNDATED), true).get(0);
    List<Segment> held = cube.coveredBy(Untimed.UNDATED);
    if (held.isEmpty() ? undated.rows() > 0 : !talliesOf(held.get(0)).equals(List.of(undated))) {
      long more = undated.rows() - Backlog.rowsOf(held, table.model());
      changes.add(new Change(Untimed.UNDATED, more, Math.max(0, -more), Remedy.REBUILD));
    }
    // Rows that only moved between segments leave the cube as many as it had.
    if (changes.stream().mapToLong(Change::more).sum() == 0) {
      changes.replaceAll(
          it ->
              it.remedy() == Remedy.ASK
                  ? new Change(it.extent(), it.more(), it.lost(), Remedy.REBUILD)
                  : it);
    }
    changes.sort(Comparator.comparing(change -> Long.signum(change.more())));
    return changes;
  }

  private List<Change> compare(List<Segment> segments, boolean recent)
      throws IOException, InterruptedException {
    List<Extent> parts =
        segments.stream()
            .flatMap(
                segment -> {
                  List<Tally> then = talliesOf(segment);
                  return then.isEmpty()
                      ? segment.built().stream()
                      : then.stream().map(Tally::extent);
                })
            .filter(this::isKept)
            .toList();
    Map<Extent, Tally> now =
        backlog.source().tally(table, parts, recent).stream()
            .collect(toMap(Tally::extent, Function.identity()));
    return segments.stream().flatMap(segment -> compare(segment, now, recent)).toList();
  }

  private Stream<Change> compare(Segment segment, Map<Extent, Tally> now, boolean recent) {
    boolean whole = isKept(segment.extent());
    List<Tally> then = talliesOf(segment);
    if (then.isEmpty()) {
      long more =
          segment.built().stream().map(now::get).mapToLong(it -> it == null ? 0 : it.rows()).sum()
              - Backlog.rowsOf(segment, table.model());
      Remedy remedy =
          more < 0 && !(recent && isRecent(segment.range().start())) ? Remedy.ASK : Remedy.REBUILD;
      return whole && (recent || more != 0)
          ? Stream.of(new Change(segment.extent(), more, Math.max(0, -more), remedy))
          : Stream.empty();
    }
    long more = 0;
    long lost = 0;
    boolean differs = false;
    boolean lostOld = false;
    for (Tally had : then) {
      Tally has = now.getOrDefault(had.extent(), had);
      long gain = has.rows() - had.rows();
      more += gain;
      lost += Math.max(0, -gain);
      // A database that has been upgraded may have a hash that it lacked.
      boolean moved = had.dates() != 0 && has.dates() != had.dates();
      differs |= recent ? !has.equals(had) : gain != 0 || moved;
      lostOld |= gain < 0 && !(recent && isRecent(had.extent().bounds().end()));
    }
    Remedy remedy = !whole ? Remedy.KEEP : lostOld && more != 0 ? Remedy.ASK : Remedy.REBUILD;
    return differs ? Stream.of(new Change(segment.extent(), more, lost, remedy)) : Stream.empty();
  }

  private boolean isRecent(long time) {
    return Segment.span(cube.datedSegments()).end() - time
        < Math.max(RECENT_PART, Duration.ofDays(lateDays).toMillis());
  }

  private boolean isKept(Extent part) {
    return part.bounds().start() >= purgedUntil;
  }

  /** None unless each of the builds that it was merged from has some. */
  private List<Tally> talliesOf(Segment segment) {
    List<SourceStamp> stamps = Backlog.stampsOf(backlog.files().apply(segment.id()));
    return stamps.stream().anyMatch(stamp -> stamp.tallies().isEmpty())
        ? List.of()
        : stamps.stream().flatMap(stamp -> stamp.tallies().stream()).toList();
  }
}
