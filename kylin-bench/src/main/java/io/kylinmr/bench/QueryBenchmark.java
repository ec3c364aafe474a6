package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh queries}. */
@Command(
    name = "queries",
    description =
        "Times the star's queries beside DuckDB and Apache Pinot, and checks that their answers agree. What it builds is kept for the next run.")
final class QueryBenchmark implements Callable<Integer> {
  private static final int ONE_DAY_QUERIES = 3000;

  private final Path root = Benchmark.checkout();

  @Option(
      names = "--contender",
      split = ",",
      description =
          "${COMPLETION-CANDIDATES}; all by default. DuckDB always runs, since its answers check the others'.")
  private List<QuerySide> sides = List.of(QuerySide.values());

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "30 by default. The load of 8 clients lasts half as long.")
  private int warmUp = 30;

  @Option(
      names = "--skip-one-day",
      description = "Leaves out the cubes of daily segments, which take long to build.")
  private boolean skipOneDay;

  @Option(
      names = "--from-rows",
      description =
          "Uses a cube that has only its kept rows to answer from, and so --skip-one-day.")
  private boolean fromRows;

  @Override
  public Integer call() throws Exception {
    skipOneDay |= fromRows;
    checkArgument(scale > 0 && warmUp > 0, "--scale and --warm-up must be above 0.");
    System.setProperty("http.maxConnections", Integer.toString(QueryLoad.CLIENTS));
    if (!Files.exists(tables())) {
      System.err.println("Generating " + tables());
      StarFiles.write(scale, folder().resolve("unfinished"));
      Files.move(folder().resolve("unfinished"), tables());
    }
    if (Stream.of(QuerySide.HTTP, QuerySide.POSTGRES, QuerySide.IN_PROCESS)
        .anyMatch(sides::contains)) {
      try (BenchServer server = new BenchServer(root, installation())) {
        build(server);
      }
    }
    Map<QuerySide, QueryLoad> loads = new EnumMap<>(QuerySide.class);
    List<String> notes = new ArrayList<>();
    for (QuerySide side : EnumSet.of(QuerySide.DUCKDB, sides.toArray(QuerySide[]::new))) {
      System.err.println("Querying " + side.title());
      loads.put(
          side,
          switch (side) {
            case HTTP -> overHttp(notes);
            case POSTGRES -> overPostgres();
            case IN_PROCESS -> apart(side, serverOptions(), installation().resolve("data"));
            case PINOT -> apart(side, pinot(), folder().resolve("pinot"));
            case DUCKDB ->
                apart(
                    side,
                    List.of("-cp", Contender.duckDbClassPath(root), DuckDbQueries.class.getName()),
                    tables());
          });
    }
    QueryReport report = new QueryReport(loads);
    report.checkAnswers();
    report.lines().forEach(System.out::println);
    notes.forEach(System.out::println);
    System.out.println(
        scale == 1 && warmUp >= 30 ? "Targets" : "Targets, which are not meant for a trial");
    Stream.of(fromRows ? report.targetsOfRows() : report.targets(), report.postgresTargets())
        .flatMap(List::stream)
        .forEach(target -> System.out.println(Report.line(target)));
    return 0;
  }

  private Path folder() {
    return root.resolve("target/bench/queries" + (scale == 1 ? "" : "-" + scale));
  }

  private Path installation() {
    return fromRows ? folder().resolve("rows") : folder();
  }

  private Path tables() {
    return folder().resolve("tables");
  }

  /** On a fresh server, so that first times are those after a restart. */
  private QueryLoad overHttp(List<String> notes) throws Exception {
    try (BenchServer server = new BenchServer(root, installation())) {
      QueryLoad load =
          QueryLoad.measure(
              Collections.nCopies(QueryLoad.CLIENTS, server.client("star")),
              Duration.ofSeconds(warmUp));
      if (!skipOneDay) {
        notes.add(timeOneDay(server));
      }
      return load;
    }
  }

  /** Stopping the server ends the connections. */
  private QueryLoad overPostgres() throws Exception {
    try (BenchServer server = new BenchServer(root, installation())) {
      List<QueryLoad.Client> clients = new ArrayList<>();
      for (int i = 0; i < QueryLoad.CLIENTS; i++) {
        Connection connection = server.postgres("star");
        clients.add(sql -> DuckDbQueries.rows(connection, sql));
      }
      return QueryLoad.measure(clients, Duration.ofSeconds(warmUp));
    }
  }

  /** In a process of its own, which holds the clients too. */
  private QueryLoad apart(QuerySide side, List<String> program, Path data)
      throws IOException, InterruptedException {
    String name = side.name().toLowerCase(Locale.ROOT);
    Path report = folder().resolve(name + ".txt");
    List<String> arguments = new ArrayList<>(program);
    arguments.addAll(
        List.of(data.toString(), report.toString(), Duration.ofSeconds(warmUp).toString()));
    Contender.java(arguments, folder().resolve(name + ".log"));
    return QueryLoad.read(report);
  }

  private List<String> serverOptions() {
    return Contender.installation(root, EngineQueries.class)
        .withOptions("-Dkylin.logs=" + folder())
        .javaArguments();
  }

  /** Builds the segment first, so that the timed process starts as cold as the others. */
  private List<String> pinot() throws IOException, InterruptedException {
    String classPath = new PeerProject(root, "pinot").classPath();
    String opens = "--add-opens=java.base/%s=ALL-UNNAMED";
    Function<String, List<String>> program =
        main ->
            List.of(
                "-Xmx6g",
                "-XX:+UseParallelGC",
                opens.formatted("java.nio"),
                opens.formatted("sun.nio.ch"),
                "-cp",
                classPath,
                "io.kylinmr.bench.pinot." + main);
    Path segment = folder().resolve("pinot");
    if (!Files.exists(segment)) {
      System.err.println("Building Pinot's segment, which takes some minutes");
      List<String> arguments = new ArrayList<>(program.apply("StarSegment"));
      arguments.addAll(List.of(tables().toString(), segment.toString()));
      Contender.java(arguments, folder().resolve("pinot-build.log"));
    }
    return program.apply("PinotQueries");
  }

  private void build(BenchServer server) throws IOException {
    System.err.println(
        "Building what is not built yet; the first time, that takes several minutes");
    server.command(
        "hive",
        "-e",
        Stream.of(StarTable.values())
            .map(table -> table.createInHive(tables()))
            .collect(joining(";")));
    server.define("star", fromRows ? StarCubes.ROWS : StarCubes.STAR);
    server.command("build", "star", "--end", StarTable.END_DAY.toString());
    if (skipOneDay) {
      return;
    }
    for (Map.Entry<String, Integer> cube :
        Map.of("one_day", 1, "many_days", StarTable.EARLY_DAYS).entrySet()) {
      server.define(cube.getKey(), StarCubes.daily(cube.getKey()));
      int built = server.command("segments", cube.getKey(), "--format", "csv").size() - 1;
      for (int day = Math.max(1, built); day <= cube.getValue(); day++) {
        server.command(
            "build", cube.getKey(), "--end", StarTable.FIRST_DAY.plusDays(day).toString());
      }
    }
  }

  private static String timeOneDay(BenchServer server) throws Exception {
    List<Double> one = new ArrayList<>();
    List<Double> many = new ArrayList<>();
    for (int seed = 0; seed < ONE_DAY_QUERIES; seed++) {
      one.add(
          QueryLoad.time(server.client("one_day"), StarQueries.oneDay(seed, 1), new ArrayList<>()));
      many.add(
          QueryLoad.time(
              server.client("many_days"),
              StarQueries.oneDay(seed, StarTable.EARLY_DAYS),
              new ArrayList<>()));
    }
    String sql = StarQueries.oneDay(0, 1);
    checkState(
        Set.copyOf(server.client("one_day").rows(sql))
            .equals(Set.copyOf(server.client("many_days").rows(sql))),
        "The cubes differ on %s",
        sql);
    return String.format(
        Locale.ROOT,
        "One day: %.2f ms on one segment, %.2f ms on %d; %.2f times as long",
        QueryLoad.median(one),
        QueryLoad.median(many),
        StarTable.EARLY_DAYS,
        QueryLoad.median(many) / QueryLoad.median(one));
  }
}
