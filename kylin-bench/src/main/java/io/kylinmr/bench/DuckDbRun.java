package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.kylinmr.bench.Shape.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** DuckDB's cube, in memory. Its best plans make each cuboid a table, from its smallest parent. */
public final class DuckDbRun {
  /** Which is fastest depends on how far the base cuboid shrinks the rows, and on their values. */
  enum Plan {
    /** Text dimensions become ENUMs. */
    LOAD_THEN_GROUP,
    /** Text dimensions become ENUMs once the base cuboid is made. */
    GROUP_WHILE_READING,
    WITHOUT_ENUMS,
    /** Distinct counts do not add up, so each cuboid is made from the rows. */
    EACH_FROM_ROWS,
    /** One GROUP BY CUBE, as most people would write it. */
    PLAIN_CUBE;

    /** Those worth trying, the fastest first. */
    static List<Plan> allFor(Workload workload) {
      return switch (workload) {
        case WIDE, STAR, TENFOLD -> List.of(LOAD_THEN_GROUP, GROUP_WHILE_READING, WITHOUT_ENUMS);
        case TALL, SKEWED, TEXT, PARQUET, PARTITIONS, ORC, FILTER, VIEW, ESCAPED, FLAT, SIXTY ->
            List.of(GROUP_WHILE_READING, LOAD_THEN_GROUP, WITHOUT_ENUMS);
        case MILLION -> List.of(WITHOUT_ENUMS, LOAD_THEN_GROUP, GROUP_WHILE_READING);
        case DISTINCT -> List.of(EACH_FROM_ROWS);
      };
    }

    static Plan bestFor(Workload workload) {
      return allFor(workload).get(0);
    }

    String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  private record Table(String name, List<String> dimensions, long cells) {}

  private final Statement sql;
  private final Shape shape;
  private final List<Table> tables = new ArrayList<>();

  private DuckDbRun(Statement sql, Shape shape) {
    this.sql = sql;
    this.shape = shape;
  }

  /** Takes the rows' file, a plan, a scratch folder, the file to report to and a workload. */
  public static void main(String[] args) throws IOException, SQLException {
    run(Workload.valueOf(args[4]), Path.of(args[0]), Plan.valueOf(args[1])).write(Path.of(args[3]));
  }

  static Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("threads", Integer.toString(Runtime.getRuntime().availableProcessors()));
    Stream.of(
            "preserve_insertion_order", "autoload_known_extensions", "autoinstall_known_extensions")
        .forEach(key -> settings.setProperty(key, "false"));
    return settings;
  }

  static Run run(Workload workload, Path files, Plan plan) throws SQLException {
    Shape shape = workload.shape();
    String rows =
        workload.isSite()
            ? workload.siteIn(files).inDuckDb()
            : TextTable.inDuckDb(files, shape.columns());
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings());
        Statement sql = connection.createStatement()) {
      DuckDbRun run = new DuckDbRun(sql, shape);
      Laps laps = new Laps();
      if (plan == Plan.PLAIN_CUBE) {
        run.buildAtOnce(rows);
        laps.end("Read the file, GROUP BY CUBE", true);
      } else {
        run.buildBase(rows, plan);
        laps.end("Read the file, base cuboid", true);
        run.buildOthers(plan);
        laps.end("Other cuboids", true);
      }
      return new Run(run.totals(), 0, laps.stages());
    }
  }

  private void buildAtOnce(String rows) throws SQLException {
    String dimensions = String.join(", ", shape.dimensionNames());
    create(
        shape.dimensionNames(),
        "SELECT %s, %s FROM %s GROUP BY CUBE (%s) HAVING grouping(%s) < %d"
            .formatted(
                dimensions,
                ofRows(),
                rows,
                dimensions,
                dimensions,
                (1 << shape.dimensions().size()) - 1));
  }

  private void buildBase(String rows, Plan plan) throws SQLException {
    List<String> base = shape.dimensionNames();
    if (plan == Plan.WITHOUT_ENUMS) {
      create(base, grouped(base, ofRows(), rows));
      return;
    }
    sql.execute(
        "CREATE TABLE input AS "
            + (plan == Plan.GROUP_WHILE_READING ? grouped(base, ofRows(), rows) : "FROM " + rows));
    List<String> casts = new ArrayList<>();
    for (Shape.Column column : shape.dimensions()) {
      if (column.isText()) {
        sql.execute(
            "CREATE TYPE %1$s_t AS ENUM (SELECT DISTINCT %1$s FROM input WHERE %1$s IS NOT NULL)"
                .formatted(column.name()));
        casts.add("%1$s::%1$s_t AS %1$s".formatted(column.name()));
      }
    }
    String encoded = "SELECT * REPLACE (%s) FROM input".formatted(String.join(", ", casts));
    if (plan == Plan.EACH_FROM_ROWS) {
      sql.execute("CREATE TABLE encoded AS " + encoded);
      create(base, fromRows(base));
    } else {
      create(
          base,
          plan == Plan.GROUP_WHILE_READING
              ? encoded
              : grouped(base, ofRows(), "(" + encoded + ")"));
    }
  }

  private void buildOthers(Plan plan) throws SQLException {
    List<List<String>> cuboids = shape.cuboids();
    for (List<String> cuboid : cuboids.subList(1, cuboids.size())) {
      Table parent =
          tables.stream()
              .filter(table -> table.dimensions().containsAll(cuboid))
              .min(
                  Comparator.comparingLong(Table::cells)
                      .thenComparingInt(table -> table.dimensions().size()))
              .orElseThrow();
      create(
          cuboid,
          plan == Plan.EACH_FROM_ROWS
              ? fromRows(cuboid)
              : grouped(cuboid, ofCells(), parent.name()));
    }
  }

  /** The TOP_N measure needs a grouping of its own. */
  private String fromRows(List<String> cuboid) {
    int top = shape.measures().stream().map(Shape.Measure::kind).toList().indexOf(Kind.TOP_N);
    List<String> sumAndKey = shape.measures().get(top).columns();
    List<String> withKey = Stream.concat(cuboid.stream(), Stream.of(sumAndKey.get(1))).toList();
    String sums = grouped(withKey, "sum(%s) total".formatted(sumAndKey.get(0)), "encoded");
    String largest =
        "max({'total': total, 'key': %s}, %d) m%d".formatted(sumAndKey.get(1), Shape.TOP, top);
    return "FROM (%s) NATURAL JOIN (%s)"
        .formatted(
            grouped(cuboid, ofRows(), "encoded"), grouped(cuboid, largest, "(" + sums + ")"));
  }

  /** Both distinct counts are exact, since these totals are also the others' check. */
  private String ofRows() {
    return measures(
        (measure, name) ->
            switch (measure.kind()) {
              case COUNT -> "count(*)";
              case SUM -> "sum(%s)::decimal(18,2)".formatted(measure.columns().get(0));
              case MAX -> "max(%s)".formatted(measure.columns().get(0));
              case DISTINCT, APPROXIMATE_DISTINCT ->
                  "count(DISTINCT %s)".formatted(measure.columns().get(0));
              case TOP_N -> "";
            });
  }

  private String ofCells() {
    return measures(
        (measure, name) ->
            switch (measure.kind()) {
              case COUNT -> "sum(%s)::bigint".formatted(name);
              case SUM -> "sum(%s)::decimal(18,2)".formatted(name);
              case MAX -> "max(%s)".formatted(name);
              default -> throw new IllegalArgumentException(measure + " cannot be rolled up.");
            });
  }

  /** {@code form} gives the SQL of a measure with a name, or nothing to leave it out. */
  private String measures(BiFunction<Shape.Measure, String, String> form) {
    List<String> columns = new ArrayList<>();
    for (int at = 0; at < shape.measures().size(); at++) {
      String value = form.apply(shape.measures().get(at), "m" + at);
      if (!value.isEmpty()) {
        columns.add(value + " AS m" + at);
      }
    }
    return String.join(", ", columns);
  }

  private static String grouped(List<String> dimensions, String measures, String source) {
    return "SELECT %s, %s FROM %s GROUP BY ALL"
        .formatted(String.join(", ", dimensions), measures, source);
  }

  private void create(List<String> cuboid, String query) throws SQLException {
    String name = "c" + tables.size();
    sql.execute("CREATE TABLE " + name + " AS " + query);
    try (ResultSet count = sql.executeQuery("SELECT count(*) FROM " + name)) {
      count.next();
      tables.add(new Table(name, cuboid, count.getLong(1)));
    }
  }

  private Totals totals() throws SQLException {
    String values =
        measures(
            (measure, name) ->
                measure.kind() == Kind.TOP_N
                    ? "list_sum([entry.total FOR entry IN %s])".formatted(name)
                    : name);
    String all =
        tables.stream()
            .map(table -> "SELECT " + values + " FROM " + table.name())
            .collect(joining(" UNION ALL "));
    try (ResultSet row = sql.executeQuery("SELECT count(*), sum(COLUMNS(*)) FROM (" + all + ")")) {
      row.next();
      List<BigDecimal> sums = new ArrayList<>();
      for (int column = 1; column <= 1 + shape.measures().size(); column++) {
        sums.add(new BigDecimal(row.getString(column)));
      }
      return new Totals(sums);
    }
  }
}
