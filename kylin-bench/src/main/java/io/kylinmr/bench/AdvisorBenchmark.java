package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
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

  private final Path root = Path.of(System.getProperty("kylin.root"));

  @Parameters(index = "0", paramLabel = "PART", description = "${COMPLETION-CANDIDATES}.")
  private Part part = Part.ADVICE;

  @Parameters(
      index = "1..*",
      paramLabel = "WORKLOAD",
      description = "For sizes: ${COMPLETION-CANDIDATES}; all by default.")
  private List<Workload> workloads = List.of(Workload.values());

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(scale >= 0.001 && scale <= 1, "--scale must be from 0.001 to 1.");
    if (part == Part.ADVICE) {
      run(AdviceRun.class, Double.toString(scale));
      return 0;
    }
    System.out.println(EstimateRun.HEADER);
    for (Workload workload : workloads) {
      run(
          EstimateRun.class,
          workload.name(),
          new WorkloadFiles(root, scale).rows(workload).toString());
    }
    return 0;
  }

  /** In a new process, whose first arguments are a scratch folder and the file to report to. */
  private void run(Class<?> main, String... more) throws IOException, InterruptedException {
    Path scratch = Files.createDirectories(root.resolve("target/bench/run-" + UUID.randomUUID()));
    Path report = scratch.resolve("report.txt");
    List<String> arguments =
        new ArrayList<>(List.of("-Djava.io.tmpdir=" + scratch, "-Dkylin.logs=" + scratch));
    arguments.addAll(Contender.installation(root, main).javaArguments());
    arguments.addAll(List.of(scratch.toString(), report.toString()));
    arguments.addAll(List.of(more));
    Contender.java(arguments, scratch.resolve("output.log"));
    Files.readAllLines(report).forEach(System.out::println);
    MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
