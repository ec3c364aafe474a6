package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh tpch}. */
@Command(
    name = "tpch",
    description =
        "Takes TPC-H through import, advise --from-sql and build, then times its 22 queries beside DuckDB, and checks that their answers agree. What it builds is kept for the next run.")
final class TpchBenchmark implements Callable<Integer> {
  private static final String PROJECT = "tpch";
  private static final double MEGABYTE = 1 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path root = Benchmark.checkout();

  @Option(names = "--scale", description = "TPC-H's scale factor; 1 by default.")
  private double scale = 1;

  @Option(names = "--runs", description = "Timed runs of each query after its first; 3 by default.")
  private int runs = 3;

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  @Override
  public Integer call() throws Exception {
    checkArgument(runs > 0, "--runs must be at least 1.");
    checkArgument(scale > 0, "--scale must be above 0.");
    Path folder = Files.createDirectories(folder());
    once("generate", this::generate);
    once(
        "duckdb-" + runs,
        () ->
            Contender.java(
                List.of(
                    "-cp",
                    Contender.duckDbClassPath(root),
                    TimedAnswer.class.getName(),
                    folder.toString(),
                    Integer.toString(runs)),
                folder.resolve("duckdb.log")));
    try (BenchServer server = new BenchServer(root, folder)) {
      build(server);
      return query(server.client(PROJECT)) ? 0 : 1;
    }
  }

  private Path folder() {
    return root.resolve("target/bench/tpch-" + scale);
  }

  /** Returns the seconds that the step took, in this run or in the earlier one that finished it. */
  private double once(String name, Step step) throws IOException, InterruptedException {
    Path done = folder().resolve(name + ".seconds");
    if (!Files.exists(done)) {
      System.err.println("Running " + name);
      long start = System.nanoTime();
      step.run();
      Files.writeString(done, Double.toString((System.nanoTime() - start) / 1e9));
    }
    return Double.parseDouble(Files.readString(done));
  }

  private void generate() throws IOException {
    Files.writeString(folder().resolve("load.sql"), TpchSuite.write(scale, folder()));
    StringBuilder all = new StringBuilder();
    for (int query = 1; query <= TpchSuite.QUERIES; query++) {
      Files.writeString(folder().resolve(query + ".sql"), TpchSuite.query(query));
      all.append(TpchSuite.query(query)).append(";\n");
    }
    Files.writeString(folder().resolve("queries.sql"), all);
  }

  private void build(BenchServer server) throws IOException, InterruptedException {
    double importing = 0;
    for (TpchTable<?> table : TpchTable.getTables()) {
      String file = TpchSuite.file(table, folder()).toString();
      importing +=
          once(
              "import-" + table.getTableName(),
              () -> server.command("import", file, "--project", PROJECT, "--replace"));
    }
    String queries = folder().resolve("queries.sql").toString();
    Path design = folder().resolve("design.txt");
    double advising =
        once(
            "advise",
            () ->
                Files.write(
                    design,
                    server.command(
                        "advise", "--project", PROJECT, "--from-sql", queries, "--apply")));
    Files.readAllLines(design).forEach(System.out::println);
    System.out.printf(Locale.ROOT, "Import %.1f s, advise %.1f s%n", importing, advising);
    System.out.printf("%-12s %12s %12s %9s %9s%n", "Cube", "rows", "cells", "MB", "build s");
    for (JsonNode listed : json(server, "cubes")) {
      String cube = listed.path("name").asText();
      double seconds = once("build-" + cube, () -> server.command("build", cube));
      JsonNode segments = json(server, "segments", cube);
      System.out.printf(
          Locale.ROOT,
          "%-12s %,12d %,12d %9.1f %9.1f%n",
          cube,
          total(segments, "input_records"),
          total(segments, "cells"),
          (double) total(segments, "size_bytes") / MEGABYTE,
          seconds);
    }
  }

  private static JsonNode json(BenchServer server, String... command) throws IOException {
    return JSON.readTree(
        String.join("\n", server.command(ObjectArrays.concat(command, "--format=json"))));
  }

  private static long total(JsonNode segments, String field) {
    return segments.valueStream().mapToLong(segment -> segment.required(field).asLong()).sum();
  }

  /** Returns whether every answer is DuckDB's. */
  private boolean query(QueryLoad.Client client) throws Exception {
    System.out.printf(
        "%-6s %9s %9s %9s %7s %7s  %s%n",
        "Query", "first ms", "median ms", "DuckDB", "ratio", "rows", "read from");
    List<Double> ratios = new ArrayList<>();
    for (int query = 1; query <= TpchSuite.QUERIES; query++) {
      String sql = TpchSuite.query(query);
      TimedAnswer theirs = TimedAnswer.read(folder().resolve(query + ".txt"));
      try {
        TimedAnswer ours = TimedAnswer.of(client, sql, runs);
        boolean right = ours.agreesWith(theirs);
        double ratio = ours.median() / theirs.median();
        System.out.printf(
            Locale.ROOT,
            "%-6d %9.0f %9.0f %9.0f %7.2f %7d  %s%n",
            query,
            ours.first(),
            ours.median(),
            theirs.median(),
            ratio,
            ours.rows().size(),
            right
                ? sources(client.rows("EXPLAIN " + sql))
                : "WRONG: DuckDB's answer is in " + query + ".txt");
        if (right) {
          ratios.add(ratio);
        }
      } catch (IOException refusal) {
        System.out.printf(
            "%-6d %s%n", query, String.valueOf(refusal.getMessage()).replace(sql, "It"));
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%d of %d answers are DuckDB's. The geometric mean of their ratios is %.2f.%n",
        ratios.size(),
        TpchSuite.QUERIES,
        Math.exp(ratios.stream().mapToDouble(Math::log).average().orElse(Double.NaN)));
    return ratios.size() == TpchSuite.QUERIES;
  }

  private static String sources(List<String> explanation) {
    String text = String.join("\n", explanation).toLowerCase(Locale.ROOT);
    return Stream.of("cuboid", "kept rows", "snapshot of")
        .filter(text::contains)
        .collect(joining(", "))
        .replace(" of", "");
  }
}
