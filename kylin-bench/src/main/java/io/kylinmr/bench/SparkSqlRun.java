package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.kylinmr.bench.Shape.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Spark SQL's cube, as Parquet files. Each cuboid is made from its smallest parent, without a
 * shuffle and with sums in whole cents. Those under a small parent share one GROUPING SETS.
 */
public final class SparkSqlRun {
  static final String PLAN = "smallest parent";

  /** Reading this many cells once more costs less than planning and compiling a statement. */
  private static final long SMALL_CELLS = 100_000;

  private record Table(String name, List<String> dimensions, long cells) {}

  /** By reflection, so that the Spark is the very one that our engine runs on. */
  private final Object session;

  private final Shape shape;
  private final Path folder;
  private final AtomicInteger written = new AtomicInteger();

  private SparkSqlRun(Shape shape, Path folder) throws ReflectiveOperationException {
    this.shape = shape;
    this.folder = folder;
    Map.of(
            "spark.master", "local[*]",
            "spark.driver.host", "127.0.0.1",
            "spark.driver.bindAddress", "127.0.0.1",
            "spark.ui.enabled", "false",
            "spark.log.level", "WARN",
            "spark.shuffle.compress", "false",
            "spark.sql.shuffle.partitions", "" + Runtime.getRuntime().availableProcessors(),
            "spark.sql.adaptive.enabled", "false",
            "spark.sql.parquet.compression.codec", "uncompressed")
        .forEach(System::setProperty);
    Object builder =
        ClassLoader.getSystemClassLoader()
            .loadClass("org.apache.spark.sql.SparkSession")
            .getMethod("builder")
            .invoke(null);
    session = call(builder, "getOrCreate");
  }

  /** Takes the rows' file, the plan, a scratch folder, the file to report to and a workload. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Laps laps = new Laps();
    SparkSqlRun run = new SparkSqlRun(Workload.valueOf(args[4]).shape(), Path.of(args[2], "cube"));
    laps.end("Start Spark", true);
    Table base = run.buildBase(args[0]);
    laps.end("Read the file, base cuboid", true);
    run.buildOthers(base);
    laps.end("Other cuboids", true);
    new Run(run.totals(), 0, laps.stages()).write(Path.of(args[3]));
    System.exit(0);
  }

  private Table buildBase(String rows) {
    sql(
        "CREATE TEMPORARY VIEW facts (%s) USING csv OPTIONS (path %s, sep '|', nullValue %s)"
            .formatted(typed(shape.columns()), literal(rows), literal(Shape.NULL)));
    String measures =
        measures(
            at -> {
              Shape.Measure measure = shape.measures().get(at);
              return switch (measure.kind()) {
                case COUNT -> "count(*)";
                case SUM -> "sum(bigint(%s * 100))".formatted(measure.columns().get(0));
                case MAX -> "bigint(max(%s))".formatted(measure.columns().get(0));
                default -> throw new IllegalArgumentException(measure + " cannot be rolled up.");
              };
            });
    return create(shape.dimensionNames(), measures, "facts");
  }

  private void buildOthers(Table base) {
    List<Table> tables = new ArrayList<>(List.of(base));
    Map<Table, List<List<String>>> sets = new LinkedHashMap<>();
    for (int size = base.dimensions().size() - 1; size > 0; size--) {
      Map<List<String>, Table> parents = new LinkedHashMap<>();
      for (List<String> cuboid : shape.cuboids()) {
        if (cuboid.size() == size) {
          Table parent =
              tables.stream()
                  .filter(table -> table.dimensions().containsAll(cuboid))
                  .min(
                      Comparator.comparing((Table table) -> !sets.containsKey(table))
                          .thenComparingLong(Table::cells))
                  .orElseThrow();
          if (parent.cells() <= SMALL_CELLS) {
            sets.computeIfAbsent(parent, first -> new ArrayList<>()).add(cuboid);
          } else {
            parents.put(cuboid, parent);
          }
        }
      }
      tables.addAll(
          List.copyOf(parents.entrySet()).parallelStream()
              .map(child -> create(child.getKey(), ofCells(), inOnePartition(child.getValue())))
              .toList());
    }
    List.copyOf(sets.entrySet()).parallelStream()
        .forEach(under -> writeTogether(under.getValue(), under.getKey()));
  }

  private void writeTogether(List<List<String>> cuboids, Table parent) {
    write(
        "SELECT %s, grouping_id() cuboid, %s FROM %s GROUP BY GROUPING SETS (%s)"
            .formatted(
                cuboids.stream().flatMap(List::stream).distinct().collect(joining(", ")),
                ofCells(),
                inOnePartition(parent),
                cuboids.stream()
                    .map(cuboid -> "(" + String.join(", ", cuboid) + ")")
                    .collect(joining(", "))));
  }

  private static String inOnePartition(Table table) {
    return "(SELECT /*+ COALESCE(1) */ * FROM %s)".formatted(table.name());
  }

  private Table create(List<String> cuboid, String measures, String source) {
    String name =
        write(
            "SELECT %1$s, %2$s FROM %3$s GROUP BY %1$s"
                .formatted(String.join(", ", cuboid), measures, source));
    List<Shape.Column> columns =
        shape.dimensions().stream().filter(column -> cuboid.contains(column.name())).toList();
    sql(
        "CREATE TEMPORARY VIEW %s (%s, %s) USING parquet OPTIONS (path %s)"
            .formatted(name, typed(columns), typedMeasures(), literal(folder.resolve(name))));
    Table made = new Table(name, cuboid, 0);
    return new Table(
        name, cuboid, Long.parseLong(sql("SELECT count(*) FROM " + inOnePartition(made)).get(0)));
  }

  private String write(String query) {
    String name = "c" + written.getAndIncrement();
    sql(
        "INSERT OVERWRITE DIRECTORY %s USING parquet %s"
            .formatted(literal(folder.resolve(name)), query));
    return name;
  }

  private Totals totals() {
    sql(
        "CREATE TEMPORARY VIEW cells (%s) USING parquet OPTIONS (path %s, recursiveFileLookup 'true')"
            .formatted(typedMeasures(), literal(folder)));
    String sums = measures(at -> (is(at, Kind.SUM) ? "sum(m%d) * 0.01" : "sum(m%d)").formatted(at));
    return Totals.parse(
        sql("SELECT concat_ws(' ', *) FROM (SELECT count(*), " + sums + " FROM cells)").get(0));
  }

  private String ofCells() {
    return measures(at -> (is(at, Kind.MAX) ? "max(m%d)" : "sum(m%d)").formatted(at));
  }

  private boolean is(int measure, Kind kind) {
    return shape.measures().get(measure).kind() == kind;
  }

  private String measures(IntFunction<String> value) {
    return eachMeasure(at -> value.apply(at) + " m" + at);
  }

  private String typedMeasures() {
    return eachMeasure(at -> "m" + at + " bigint");
  }

  private String eachMeasure(IntFunction<String> text) {
    return IntStream.range(0, shape.measures().size()).mapToObj(text).collect(joining(", "));
  }

  private static String typed(List<Shape.Column> columns) {
    return columns.stream().map(it -> it.name() + " " + it.type()).collect(joining(", "));
  }

  private static String literal(Object text) {
    return "'" + text.toString().replaceAll("['\\\\]", "\\\\$0") + "'";
  }

  /** Each row's values, end to end. */
  private List<String> sql(String statement) {
    try {
      Object rows = session.getClass().getMethod("sql", String.class).invoke(session, statement);
      List<String> texts = new ArrayList<>();
      for (Object row : (List<?>) call(rows, "collectAsList")) {
        texts.add(call(row, "mkString").toString());
      }
      return texts;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(statement, e);
    }
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
