package io.kylinmr.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bin/bench.sh advisor}. */
@Command(
    name = "advisor",
    description = "Holds estimates to real builds, and advice to queries that it has not seen.")
final class AdvisorBenchmark implements Callable<Integer> {
  /** What to measure. */
  enum Part {
    SIZES,
    ADVICE
  }

  private final Path root = Benchmark.checkout();

  @Parameters(index = "0", paramLabel = "PART", description = "${COMPLETION-CANDIDATES}.")
  private Part part = Part.ADVICE;

  @Parameters(
      index = "1..*",
      paramLabel = "WORKLOAD",
      description = "For sizes: ${COMPLETION-CANDIDATES}; those before TEXT by default.")
  private List<Workload> workloads = Workload.where(workload -> !workload.isSite());

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    WorkloadFiles files = new WorkloadFiles(root, scale);
    if (part == Part.ADVICE) {
      // A relative path, so that the tables go with the scratch folder.
      print(AdviceRun.class, Double.toString(scale), Path.of("tables"));
      return 0;
    }
    System.out.println(EstimateRun.HEADER);
    for (Workload workload : workloads) {
      print(EstimateRun.class, workload.name(), files.rows(workload));
    }
    return 0;
  }

  private void print(Class<?> main, String variant, Path rows)
      throws IOException, InterruptedException {
    Contender.installation(root, main, variant).report(rows).lines().forEach(System.out::println);
  }
}
