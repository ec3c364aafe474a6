package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One contender's one run. It passes between processes as lines of text, so peers need no library.
 *
 * @param storedBytes of the HFiles, where there are any
 * @param notes whatever else it found out
 */
public record Run(Totals totals, long storedBytes, List<Stage> stages, Map<String, String> notes) {
  /** The note of the algorithm that really ran. */
  public static final String ALGORITHM = "algorithm";

  /** The note of how many in a hundred cuboids had their rows estimated to within 2%. */
  static final String GOOD_ESTIMATES = "good_estimates_percent";

  /** The note of the names of the kept columns, with commas between. */
  static final String KEPT_COLUMNS = "kept_columns";

  /** The note of the count of the kept rows, and the sum of their prices in cents. */
  static final String KEPT_TOTALS = "kept_totals";

  /**
   * What one part took; only the {@code compared} parts are set against the peers.
   *
   * @param cpu in seconds, like {@code wall}
   * @param peakBytes the most memory that the process had resident; 0 where that cannot be told
   */
  public record Stage(
      String name,
      boolean compared,
      double cpu,
      double wall,
      long peakBytes,
      long shuffledBytes,
      long storedBytes) {
    private String line() {
      return Stream.of(name, compared, cpu, wall, peakBytes, shuffledBytes, storedBytes)
          .map(Object::toString)
          .collect(joining("\t"));
    }

    private static Stage parse(String[] parts) {
      return new Stage(
          parts[0],
          Boolean.parseBoolean(parts[1]),
          Double.parseDouble(parts[2]),
          Double.parseDouble(parts[3]),
          Long.parseLong(parts[4]),
          Long.parseLong(parts[5]),
          Long.parseLong(parts[6]));
    }
  }

  Run(Totals totals, long storedBytes, List<Stage> stages) {
    this(totals, storedBytes, stages, Map.of());
  }

  double cpu() {
    return compared().cpu();
  }

  double wall() {
    return compared().wall();
  }

  /** The compared stages as one. */
  Stage compared() {
    List<Stage> parts = stages.stream().filter(Stage::compared).toList();
    return new Stage(
        "Compared",
        true,
        parts.stream().mapToDouble(Stage::cpu).sum(),
        parts.stream().mapToDouble(Stage::wall).sum(),
        parts.stream().mapToLong(Stage::peakBytes).max().orElse(0),
        parts.stream().mapToLong(Stage::shuffledBytes).sum(),
        storedBytes);
  }

  /** Adds itself to the file, after any other runs of the same process. */
  public void write(Path file) throws IOException {
    List<String> lines = new ArrayList<>(List.of(totals.toString(), Long.toString(storedBytes)));
    stages.forEach(stage -> lines.add(stage.line()));
    notes.forEach((key, value) -> lines.add(key + "\t" + value));
    Files.writeString(
        file,
        String.join("\n", lines) + "\n\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  static List<Run> parseAll(String report) {
    return Pattern.compile("\n\n").splitAsStream(report).map(Run::parse).toList();
  }

  private static Run parse(String text) {
    List<String> lines = text.lines().toList();
    List<Stage> stages = new ArrayList<>();
    Map<String, String> notes = new TreeMap<>();
    for (String line : lines.subList(2, lines.size())) {
      String[] parts = line.split("\t", -1);
      if (parts.length == 2) {
        notes.put(parts[0], parts[1]);
      } else {
        stages.add(Stage.parse(parts));
      }
    }
    return new Run(Totals.parse(lines.get(0)), Long.parseLong(lines.get(1)), stages, notes);
  }
}
