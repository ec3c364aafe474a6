package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.bench.Results.Spread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The targets, the medians of every step, and the runs that both come from. */
record Report(int version, List<Target> targets, List<Summary> summaries, Results results) {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String LINE = "%-48s %24s %24s %8s %11s %9s";

  /** One contender on one workload. {@code compared} has the HFiles as its stored bytes. */
  record Summary(
      Workload workload, String contender, int runs, long cells, Row compared, List<Row> steps) {}

  /** One step over all rounds. */
  record Row(
      String name,
      boolean compared,
      Spread cpu,
      Spread wall,
      Spread peakBytes,
      Spread shuffledBytes,
      Spread storedBytes) {
    static Row of(List<Run.Stage> rounds) {
      return new Row(
          rounds.get(0).name(),
          rounds.get(0).compared(),
          Spread.of(rounds, Run.Stage::cpu),
          Spread.of(rounds, Run.Stage::wall),
          Spread.of(rounds, stage -> (double) stage.peakBytes()),
          Spread.of(rounds, stage -> (double) stage.shuffledBytes()),
          Spread.of(rounds, stage -> (double) stage.storedBytes()));
    }

    private String line(String title) {
      return LINE.formatted(
          title,
          seconds(cpu),
          seconds(wall),
          megabytes(peakBytes),
          megabytes(shuffledBytes),
          megabytes(storedBytes));
    }
  }

  static Report of(Results results) {
    List<Summary> summaries = new ArrayList<>();
    for (Workload workload : Workload.values()) {
      for (Side side : Side.values()) {
        results
            .byVariant(workload, side)
            .forEach((variant, runs) -> summaries.add(summary(workload, side, variant, runs)));
      }
    }
    return new Report(VERSION, new Targets(results).all(), summaries, results);
  }

  private static Summary summary(Workload workload, Side side, String variant, List<Run> runs) {
    String chosen = runs.get(0).notes().getOrDefault(Run.ALGORITHM, variant);
    Map<String, List<Run.Stage>> steps =
        runs.stream()
            .flatMap(run -> run.stages().stream())
            .collect(
                Collectors.groupingBy(Run.Stage::name, LinkedHashMap::new, Collectors.toList()));
    return new Summary(
        workload,
        side.title() + ", " + variant + (chosen.equals(variant) ? "" : " (" + chosen + ")"),
        runs.size(),
        runs.get(0).totals().cells(),
        Row.of(runs.stream().map(Run::compared).toList()),
        steps.values().stream().map(Row::of).toList());
  }

  static Report read(Path file) throws IOException {
    JsonNode report = JSON.readTree(file.toFile());
    checkState(
        report.path("version").asInt() == VERSION,
        "%s is of another version. Run without --resume.",
        file);
    return JSON.treeToValue(report, Report.class);
  }

  /** A run that is stopped meanwhile leaves the earlier file. */
  void write(Path file) throws IOException {
    Path unfinished = file.resolveSibling(file.getFileName() + ".unfinished");
    JSON.writerWithDefaultPrettyPrinter().writeValue(unfinished.toFile(), this);
    Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s, %d cores. Medians and ranges; * marks the compared steps, which a contender's line adds up."
            .formatted(results.machine(), results.cores()));
    Workload last = null;
    for (Summary summary : summaries) {
      if (summary.workload() != last) {
        last = summary.workload();
        String title = String.format(Locale.ROOT, "%s: %,d cells", last.label(), summary.cells());
        lines.add("");
        lines.add(LINE.formatted(title, "CPU s", "wall s", "peak MB", "shuffled MB", "stored MB"));
      }
      lines.add(summary.compared().line(summary.contender() + " x" + summary.runs()));
      for (Row step : summary.steps()) {
        lines.add(step.line((step.compared() ? "  * " : "    ") + step.name()));
      }
    }
    lines.add("");
    lines.add(results.scale() == 1 ? "Targets" : "Targets, which are meant for --scale 1");
    for (Target target : targets) {
      if (target.measured() != null) {
        lines.add(line(target));
      }
    }
    lines.add(
        "%d of the %d targets were not measured."
            .formatted(
                targets.stream().filter(target -> target.measured() == null).count(),
                targets.size()));
    return lines;
  }

  /** For a target that was measured. */
  static String line(Target target) {
    return "%-62s %8s  %-8s %5s  %s"
        .formatted(
            target.name(),
            number(requireNonNull(target.measured())),
            words(target.kind()),
            number(target.bound()),
            words(target.verdict()));
  }

  private static String words(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static String seconds(Spread spread) {
    return spread.least() == spread.most()
        ? number(spread.median())
        : "%s (%s-%s)"
            .formatted(number(spread.median()), number(spread.least()), number(spread.most()));
  }

  private static String megabytes(Spread spread) {
    return String.format(Locale.ROOT, "%.1f", spread.median() / 1e6);
  }

  static String number(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
