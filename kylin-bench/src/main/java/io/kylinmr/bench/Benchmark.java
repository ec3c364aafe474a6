package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.kylinmr.cube.plan.Algorithm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/bench.sh}. */
@Command(
    name = "bench.sh",
    subcommands = {
      QueryBenchmark.class,
      HeavyBenchmark.class,
      LargeAnswerBenchmark.class,
      StreamBenchmark.class,
      DatabaseBenchmark.class,
      SegmentBenchmark.class,
      KeptRowsBenchmark.class,
      AdvisorBenchmark.class,
      NeighbourBenchmark.class,
      TpchBenchmark.class
    },
    description = "Times builds beside Apache Kylin and DuckDB, and checks every run's totals.",
    footer = "%nExample: bin/bench.sh wide skewed --contender mr,duckdb --algorithm auto --runs 1")
public final class Benchmark implements Callable<Integer> {
  private final Path root = checkout();

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "${COMPLETION-CANDIDATES}; all but SIXTY by default.")
  private List<Workload> workloads = Workload.where(workload -> workload != Workload.SIXTY);

  @Option(
      names = "--contender",
      split = ",",
      description = "${COMPLETION-CANDIDATES}; all by default.")
  private List<Side> sides = List.of(Side.values());

  @Option(
      names = "--algorithm",
      split = ",",
      description = "Kylin MR's: ${COMPLETION-CANDIDATES}; all by default.")
  private List<Algorithm> algorithms = List.of(Algorithm.values());

  @Option(names = "--runs", description = "Rounds, in which all take turns; 3 by default.")
  private int runs = 3;

  @Option(
      names = "--other-runs",
      description =
          "How many of the rounds also have each contender's algorithms or plans after its first; 1 by default.")
  private int otherRuns = 1;

  @Option(
      names = "--all-plans",
      description = "Also tries the peers' algorithms and plans that were found to be slower.")
  private boolean allPlans;

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Option(names = "--profile", description = "Runs Kylin MR under Java Flight Recorder.")
  private boolean profile;

  @Option(
      names = "--output",
      paramLabel = "FOLDER",
      description = "For results.json, builds.svg and recordings; target/bench by default.")
  private Path output = root.resolve("target/bench");

  @Option(names = "--resume", description = "Makes only the runs that results.json lacks.")
  private boolean resume;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  static Path checkout() {
    return Path.of(System.getProperty("kylin.root"));
  }

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  command.getErr().println(failure.getMessage());
                  return 1;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(runs > 0, "--runs must be at least 1.");
    WorkloadFiles files = new WorkloadFiles(root, scale);
    Path json = Files.createDirectories(output).resolve("results.json");
    Results results =
        resume && Files.exists(json) ? Report.read(json).results() : Results.none(scale);
    checkArgument(results.scale() == scale, "%s is of --scale %s.", json, results.scale());
    Lineup lineup = new Lineup(root, algorithms, allPlans);
    for (int round = 1; round <= runs; round++) {
      for (Workload workload : workloads) {
        for (Lineup.Turn turn : lineup.turns(workload, sides, round <= otherRuns)) {
          if (!results.has(workload, turn.side(), turn.variants().get(0), round)) {
            results = results.with(time(files, workload, turn, round));
            Report.of(results).write(json);
          }
        }
      }
    }
    checkArgument(!results.runs().isEmpty(), "None of those contenders builds those workloads.");
    Report.of(results).lines().forEach(System.out::println);
    System.out.println("Every run is in " + json);
    BuildChart chart = new BuildChart(results);
    if (!chart.workloads().isEmpty()) {
      Path svg = output.resolve("builds.svg");
      chart.write(svg);
      System.out.println("The chart is " + svg);
    }
    return 0;
  }

  private List<Results.Result> time(
      WorkloadFiles files, Workload workload, Lineup.Turn turn, int round)
      throws IOException, InterruptedException {
    Path rows = files.rows(workload);
    Totals expected = files.expected(workload);
    Contender contender = turn.contender();
    if (turn.side() == Side.MR || turn.side() == Side.ONE_CORE) {
      contender = new ClassArchive(root).speedUp(contender);
    }
    if (profile && turn.side() == Side.MR) {
      Path recording =
          output.resolve("%s-%s-%d.jfr".formatted(workload.label(), turn.variants().get(0), round));
      contender = contender.recordedTo(recording.toAbsolutePath());
      System.err.println("Recording " + recording);
    }
    List<Run> made = Run.parseAll(contender.report(rows));
    List<Results.Result> results = new ArrayList<>();
    for (String variant : turn.variants()) {
      Run run = made.get(results.size());
      String title = "%s: %s, %s".formatted(workload.label(), turn.side().title(), variant);
      checkState(
          run.totals().agreeWith(expected, workload.shape()),
          "%s is wrong: its totals are %s, not %s.",
          title,
          run.totals(),
          expected);
      System.err.printf(
          "Round %d of %d, %s: %s CPU s%n", round, runs, title, Report.number(run.cpu()));
      results.add(new Results.Result(workload, turn.side(), variant, round, run));
    }
    return results;
  }
}
