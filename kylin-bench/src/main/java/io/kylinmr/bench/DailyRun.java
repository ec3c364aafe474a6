package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Builds one more day, several times, in an installation that has a number of daily segments. Each
 * number has its own installation, which is kept from run to run.
 */
public final class DailyRun {
  static final int MOST_DAYS = 2000;
  private static final int ROWS_PER_DAY = 10;
  private static final int WARM_UP_BUILDS = 5;
  private static final int TIMED_BUILDS = 7;
  private static final LocalDate NEW_DAY = LocalDate.of(2020, 1, 1);

  private DailyRun() {}

  /** Builds the earlier days in a process of its own, so that both sides are timed equally cold. */
  public static final class Preparation {
    private Preparation() {}

    /** Takes the same arguments as a run. If it is stopped, the next one goes on from there. */
    public static void main(String[] args) throws IOException, InterruptedException {
      Path rows = Path.of(args[0]);
      int segments = Integer.parseInt(args[1]);
      try (Kylin kylin = open(rows, segments)) {
        PartitionedCube cube = new PartitionedCube(kylin);
        cube.define(rows, "yyyy-MM-dd");
        // A run that was stopped may have left its new day, built or not.
        cube.backfill(
            PartitionedCube.range(NEW_DAY.minusDays(segments), NEW_DAY.plusDays(1)), "1d");
        Totals totals = cube.totalsOfLast();
        cube.deleteLast();
        new Run(totals, 0, List.of()).write(Path.of(args[3]));
      }
      System.exit(0);
    }
  }

  /** Takes the rows' file, the number of segments, a scratch folder and the file to report to. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int segments = Integer.parseInt(args[1]);
    try (Kylin kylin = open(Path.of(args[0]), segments)) {
      PartitionedCube cube = new PartitionedCube(kylin);
      Laps laps = new Laps();
      Set<Totals> totals = new HashSet<>();
      for (int build = -WARM_UP_BUILDS; build < TIMED_BUILDS; build++) {
        kylin.cleanup().deleteAll();
        checkState(cube.segments().size() == segments && kylin.storage().list().size() == segments);
        laps.skip();
        BenchJobs.await(
            kylin, kylin.builds().submit(PartitionedCube.range(NEW_DAY, NEW_DAY.plusDays(1))));
        if (build >= 0) {
          laps.end(stageName(segments), true);
        }
        totals.add(cube.totalsOfLast());
        cube.deleteLast();
      }
      new Run(requireNonNull(Iterables.getOnlyElement(totals)), 0, laps.stages())
          .write(Path.of(args[3]));
    }
    System.exit(0);
  }

  static String stageName(int segments) {
    return "One more day after " + segments;
  }

  /** Without history, so that the deleted day leaves nothing behind. */
  private static Kylin open(Path rows, int segments) throws IOException {
    return Kylin.open(
        requireNonNull(rows.getParent()).resolveSibling("after-" + segments),
        Settings.of(Map.of(SegmentSettings.HISTORY_DAYS.key(), "0")));
  }

  /** The days are tiny, so that no work on rows hides what the earlier segments cost. */
  static Path writeRows(Path folder) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (int day = 0; day <= MOST_DAYS; day++) {
      for (int row = 0; row < ROWS_PER_DAY; row++) {
        lines.append(
            TextTable.line(
                NEW_DAY.minusDays(day),
                row % 2,
                row % 3,
                row % 4,
                row % 5,
                row % 6,
                row % 7,
                row,
                day + row,
                row,
                1 + row));
      }
    }
    return Files.writeString(TextTable.newFile("rows", folder), lines);
  }
}
