package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Builds a segment for each ship year, then merges and rebuilds them in turn. */
public final class MergeRun {
  static final String MERGE = "Merging the 7 years";
  static final String REBUILD = "Rebuilding their range";
  private static final int YEARS = 7;
  private static final LocalDate FIRST_YEAR = LocalDate.of(1992, 1, 1);

  private MergeRun() {}

  /** Takes the rows' file, a number of rounds, a scratch folder and the file to report to. */
  public static void main(String[] args) throws IOException, InterruptedException {
    run(Path.of(args[0]), Integer.parseInt(args[1]), Path.of(args[2])).write(Path.of(args[3]));
    System.exit(0);
  }

  private static Run run(Path rows, int rounds, Path scratch)
      throws IOException, InterruptedException {
    try (Kylin kylin = Kylin.open(scratch.resolve("data"), Settings.DEFAULTS)) {
      PartitionedCube cube = new PartitionedCube(kylin);
      cube.define(rows, "yyyy");
      BuildRequest all = PartitionedCube.range(FIRST_YEAR, FIRST_YEAR.plusYears(YEARS));
      cube.backfill(all, "1y");
      Laps laps = new Laps();
      Set<Totals> totals = new HashSet<>();
      for (int round = 0; round < rounds; round++) {
        for (String side : List.of(MERGE, REBUILD)) {
          checkState(cube.segments().size() == YEARS);
          laps.skip();
          BenchJobs.await(
              kylin, side.equals(MERGE) ? kylin.merges().submit(all) : kylin.builds().refresh(all));
          laps.end(side, true);
          totals.add(cube.totalsOfLast());
          cube.rollBack();
        }
      }
      checkState(totals.size() == 1, "Merges and rebuilds differ in their totals: %s", totals);
      return new Run(requireNonNull(Iterables.getOnlyElement(totals)), 0, laps.stages());
    }
  }
}
