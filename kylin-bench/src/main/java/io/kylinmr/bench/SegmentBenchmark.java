package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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
        "Times a merge against a rebuild. Compares many segments with one: a day's build, the first answer, and the heap. Times one key's kept rows.",
    footer = "%nExample: bin/bench.sh segments daily --days 30")
final class SegmentBenchmark implements Callable<Integer> {
  private enum Part {
    MERGE,
    DAILY,
    START,
    LOOKUP,
    KEY
  }

  private static final long KEPT_ROWS = 60_000_000;
  private static final int KEY_MILLIS = 50;

  private final Path root = Benchmark.checkout();

  @Parameters(
      paramLabel = "PART",
      description = "merge, daily, start, lookup or key; all by default.")
  private List<Part> parts = List.of(Part.values());

  @Option(names = "--runs", description = "Runs of each side, taken in turn; 3 by default.")
  private int runs = 3;

  @Option(names = "--days", description = "The daily segments of the older cube; 365 by default.")
  private int days = 365;

  @Option(names = "--segments", description = "The same for start; 1000 by default.")
  private int segments = 1000;

  @Option(names = "--rows", description = "The kept rows for key; 60 million by default.")
  private long keptRows = KEPT_ROWS;

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(runs > 0, "--runs must be at least 1.");
    checkArgument(
        days > 1 && days <= DailyRun.MOST_DAYS, "--days must be from 2 to %s.", DailyRun.MOST_DAYS);
    checkArgument(segments > 1, "--segments must be at least 2.");
    checkArgument(keptRows >= 100_000, "--rows must be at least 100000.");
    if (parts.contains(Part.MERGE)) {
      merge();
    }
    if (parts.contains(Part.DAILY)) {
      daily();
    }
    if (parts.contains(Part.START)) {
      for (FirstAnswerRun.Question question : FirstAnswerRun.Question.values()) {
        firstAnswer(ManySegments.START, segments, question);
      }
    }
    if (parts.contains(Part.LOOKUP)) {
      firstAnswer(ManySegments.LOOKUP, days, FirstAnswerRun.Question.ALL_DAYS);
    }
    if (parts.contains(Part.KEY)) {
      key();
    }
    return 0;
  }

  private void key() throws IOException, InterruptedException {
    Path data = root.resolve("target/bench/segments/key-" + keptRows);
    Contender program = Contender.installation(root, KeyRows.class, Long.toString(keptRows));
    if (!Files.exists(data)) {
      System.err.printf("key: building %d rows%n", keptRows);
      program.report(data);
    }
    Iterator<String> lines = program.report(data).lines().iterator();
    System.out.println(
        keptRows == KEPT_ROWS ? "Targets" : "Targets, which are not meant for a trial");
    for (KeyRows.Key key : KeyRows.Key.values()) {
      List<Double> millis =
          Splitter.on(' ').splitToStream(lines.next()).map(Double::valueOf).toList();
      String name =
          String.format(
              Locale.ROOT,
              "One %s's rows: median ms (first: %.0f)",
              key.name().toLowerCase(Locale.ROOT),
              millis.get(0));
      System.out.println(Report.line(Target.atMost(KEY_MILLIS, name, Optional.of(millis.get(1)))));
    }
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
    for (int count : List.of(1, days)) {
      System.err.printf("daily: building what is missing of %d segments%n", count);
      run(DailyRun.Preparation.class, count, rows);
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

  private void firstAnswer(ManySegments cube, int many, FirstAnswerRun.Question question)
      throws IOException, InterruptedException {
    String title = "%s, %s".formatted(cube, question).toLowerCase(Locale.ROOT).replace('_', ' ');
    ListMultimap<Integer, Run> made = LinkedListMultimap.create();
    for (int round = 1; round <= runs; round++) {
      for (int count : List.of(many, 1)) {
        Path data =
            root.resolve(
                "target/bench/segments/%s-%d".formatted(cube, count).toLowerCase(Locale.ROOT));
        String[] arguments = {cube.name(), Integer.toString(count), question.name()};
        System.err.printf("%s: round %d of %d, with %d%n", title, round, runs, count);
        if (round == 1) {
          Contender.installation(root, ManySegments.class, arguments).report(data);
        }
        made.put(count, Contender.installation(root, FirstAnswerRun.class, arguments).run(data));
      }
    }
    System.out.println(title);
    List<Run.Stage> stages = new ArrayList<>();
    made.forEach((count, run) -> run.stages().forEach(stage -> stages.add(named(stage, count))));
    for (Run.Stage stage : made.get(1).get(0).stages()) {
      compare(stages, named(stage, many).name(), named(stage, 1).name());
    }
    for (String note : List.of(FirstAnswerRun.OPEN_FILES, FirstAnswerRun.HEAP_MB)) {
      made.asMap()
          .forEach(
              (count, side) ->
                  System.out.printf(
                      "%-32s %s%n",
                      note + " with " + count,
                      side.stream().map(run -> run.notes().get(note)).toList()));
    }
  }

  private static Run.Stage named(Run.Stage stage, int count) {
    return new Run.Stage(stage.name() + " with " + count, true, stage.cpu(), stage.wall(), 0, 0, 0);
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
