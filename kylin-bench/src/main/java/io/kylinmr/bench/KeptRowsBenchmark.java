package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/bench.sh keep}. */
@Command(
    name = "keep",
    description =
        "Builds cubes with and without their rows, and sets the rows' size against Parquet's.",
    footer = "%nExample: bin/bench.sh keep wide parquet --runs 1")
final class KeptRowsBenchmark implements Callable<Integer> {
  private static final double MOST_CPU = 1.25;
  private static final double MOST_BYTES = 1.25;

  private final Path root = Benchmark.checkout();

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Those of builds; wide, tall, million, distinct and parquet by default.")
  private List<Workload> workloads =
      List.of(Workload.WIDE, Workload.TALL, Workload.MILLION, Workload.DISTINCT, Workload.PARQUET);

  @Option(names = "--runs", description = "Runs of each side, taken in turn; 3 by default.")
  private int runs = 3;

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Option(names = "--profile", description = "Records the builds that keep rows in target/bench.")
  private boolean profile;

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(runs > 0, "--runs must be at least 1.");
    WorkloadFiles files = new WorkloadFiles(root, scale);
    for (Workload workload : workloads) {
      List<Run> plain = new ArrayList<>();
      List<Run> keeping = new ArrayList<>();
      for (int round = 1; round <= runs; round++) {
        System.err.printf("%s: round %d of %d%n", workload.label(), round, runs);
        plain.add(build(files, workload, false));
        keeping.add(build(files, workload, true));
      }
      report(workload, plain, keeping, parquet(files, workload, keeping.get(0)));
    }
    return 0;
  }

  private Run build(WorkloadFiles files, Workload workload, boolean keepsRows)
      throws IOException, InterruptedException {
    Contender contender =
        new ClassArchive(root)
            .speedUp(
                Contender.installation(
                    root, KylinMrRun.class, "auto", workload.name(), Boolean.toString(keepsRows)));
    if (profile && keepsRows) {
      contender =
          contender.recordedTo(root.resolve("target/bench/keep-" + workload.label() + ".jfr"));
    }
    Run run = contender.run(files.rows(workload));
    checkState(
        run.totals().agreeWith(files.expected(workload), workload.shape()),
        "The totals of %s are wrong.",
        workload.label());
    return run;
  }

  private Run parquet(WorkloadFiles files, Workload workload, Run ours)
      throws IOException, InterruptedException {
    Run theirs =
        new Contender(
                root,
                List.of(),
                List.of("-cp", Contender.duckDbClassPath(root), ParquetRun.class.getName()),
                List.of(requireNonNull(ours.notes().get(Run.KEPT_COLUMNS)), workload.name()))
            .run(files.rows(workload));
    checkState(
        Objects.equals(ours.notes().get(Run.KEPT_TOTALS), theirs.notes().get(Run.KEPT_TOTALS)),
        "The kept rows of %s are wrong: %s, where DuckDB has %s.",
        workload.label(),
        ours.notes(),
        theirs.notes());
    return theirs;
  }

  private static void report(Workload workload, List<Run> plain, List<Run> keeping, Run parquet) {
    double without = Quantiles.median().compute(plain.stream().map(Run::cpu).toList());
    double with = Quantiles.median().compute(keeping.stream().map(Run::cpu).toList());
    // All that storage holds for them, with its keys, indexes and checksums.
    long bytes = keeping.get(0).storedBytes() - plain.get(0).storedBytes();
    System.out.printf(
        "%s: %s CPU s without rows and %s with them; %,d bytes of rows and %,d of Parquet%n",
        workload.label(),
        Report.number(without),
        Report.number(with),
        bytes,
        parquet.storedBytes());
    for (Run.Stage stage : keeping.get(0).stages()) {
      double before =
          plain.get(0).stages().stream()
              .filter(same -> same.name().equals(stage.name()))
              .mapToDouble(Run.Stage::cpu)
              .sum();
      if (stage.compared()) {
        System.out.printf("  %-45s %6.2f %6.2f%n", stage.name(), before, stage.cpu());
      }
    }
    Stream.of(
            Target.atMost(
                MOST_CPU,
                workload.label() + ": time with kept rows over that without",
                Optional.of(with / without)),
            Target.atMost(
                MOST_BYTES,
                workload.label() + ": bytes of kept rows over Parquet's",
                Optional.of((double) bytes / (double) parquet.storedBytes())))
        .map(Report::line)
        .forEach(System.out::println);
  }
}
