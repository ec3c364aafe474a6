package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/bench.sh segments}. */
@Command(
    name = "segments",
    description =
        "Times a merge against a rebuild, and one more day's build after many against after one.",
    footer = "%nExample: bin/bench.sh segments daily --days 30")
final class SegmentBenchmark implements Callable<Integer> {
  private enum Part {
    MERGE,
    DAILY
  }

  private final Path root = Benchmark.checkout();

  @Parameters(paramLabel = "PART", description = "merge or daily; both by default.")
  private List<Part> parts = List.of(Part.values());

  @Option(names = "--runs", description = "Runs of each side, taken in turn; 3 by default.")
  private int runs = 3;

  @Option(names = "--days", description = "The daily segments of the older cube; 365 by default.")
  private int days = 365;

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(runs > 0, "--runs must be at least 1.");
    checkArgument(
        days > 1 && days <= DailyRun.MOST_DAYS, "--days must be from 2 to %s.", DailyRun.MOST_DAYS);
    if (parts.contains(Part.MERGE)) {
      merge();
    }
    if (parts.contains(Part.DAILY)) {
      daily();
    }
    return 0;
  }

  private void merge() throws IOException, InterruptedException {
    WorkloadFiles files = new WorkloadFiles(root, 1);
    Path rows = files.rows(Workload.TALL);
    Totals expected = files.expected(Workload.TALL);
    System.err.println("merge: building the years, then merging and rebuilding them in turn");
    Run run = run(MergeRun.class, runs, rows);
    checkState(
        run.totals().equals(expected), "The merged totals are %s, not %s.", run.totals(), expected);
    compare(run.stages(), MergeRun.MERGE, MergeRun.REBUILD);
  }

  private void daily() throws IOException, InterruptedException {
    Path rows = DailyRun.writeRows(root.resolve("target/bench/daily"));
    for (int segments : List.of(1, days)) {
      System.err.printf("daily: building what is missing of %d segments%n", segments);
      run(DailyRun.Preparation.class, segments, rows);
    }
    List<Run> all = new ArrayList<>();
    for (int round = 1; round <= runs; round++) {
      System.err.printf("daily: round %d of %d%n", round, runs);
      all.add(run(DailyRun.class, 1, rows));
      all.add(run(DailyRun.class, days, rows));
    }
    checkState(
        all.stream().map(Run::totals).distinct().count() == 1,
        "The same day was built with different totals.");
    compare(
        all.stream().flatMap(run -> run.stages().stream()).toList(),
        DailyRun.stageName(days),
        DailyRun.stageName(1));
  }

  private Run run(Class<?> main, int count, Path rows) throws IOException, InterruptedException {
    return Contender.installation(root, main, Integer.toString(count)).run(rows);
  }

  private static void compare(List<Run.Stage> stages, String measured, String base) {
    Map<String, List<Run.Stage>> byName =
        stages.stream().collect(Collectors.groupingBy(Run.Stage::name));
    List<Run.Stage> ours = requireNonNull(byName.get(measured));
    List<Run.Stage> theirs = requireNonNull(byName.get(base));
    System.out.printf("%-32s %8s %8s  %s%n", "", "CPU s", "wall s", "CPU range");
    for (List<Run.Stage> side : List.of(ours, theirs)) {
      Results.Spread cpu = Results.Spread.of(side, Run.Stage::cpu);
      System.out.printf(
          Locale.ROOT,
          "%-32s %8.2f %8.2f  %.2f to %.2f%n",
          side.get(0).name(),
          cpu.median(),
          median(side, Run.Stage::wall),
          cpu.least(),
          cpu.most());
    }
    System.out.printf(
        Locale.ROOT,
        "%-32s %8.2f %8.2f%n",
        "Ratio",
        median(ours, Run.Stage::cpu) / median(theirs, Run.Stage::cpu),
        median(ours, Run.Stage::wall) / median(theirs, Run.Stage::wall));
  }

  private static double median(List<Run.Stage> stages, ToDoubleFunction<Run.Stage> figure) {
    return Results.Spread.of(stages, figure).median();
  }
}
