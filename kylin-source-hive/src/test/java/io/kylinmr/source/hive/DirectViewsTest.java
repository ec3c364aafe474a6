package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.DirectRows.assertSameAsHive;
import static io.kylinmr.source.hive.DirectRows.reasonFor;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading the table behind a view must give the rows that Hive gives for the view. */
class DirectViewsTest {
  private static final long SEED = Long.getLong("views.seed", 1);
  private static final int COUNT = Integer.getInteger("views.count", 50);
  private static final int ROWS = 60;

  /** Each batch of expressions has the next. Hive's planner makes constants of what they settle. */
  private static final List<String> WHERES =
      List.of("id >= 0", "p = 1.5", "k = 3", "v = 'a'", "id >= 0", "dt = DATE '2024-02-29'");

  private static List<List<Object>> untidy;
  private int views;

  @BeforeAll
  static void createTables() throws Exception {
    HIVE.run("CREATE DATABASE seen");
    untidy = new RandomViews(SEED).rows(ROWS);
    textTable("seen.untidy", RandomViews.columns(), untidy);
    textTable("seen.plain", "id int, s string, c char(2)", List.of(row(1, "a", "b")));
  }

  private static Table view(String name, String select) throws Exception {
    HIVE.run("CREATE VIEW seen.%s AS %s".formatted(name, select));
    return described("seen." + name.split(" ", 2)[0]);
  }

  /** Those of the columns that need no Hive. Few do, so it asks about many at once. */
  private static List<ColumnRef> seenThrough(Table view, List<ColumnRef> columns) throws Exception {
    List<String> names = columns.stream().map(ColumnRef::name).toList();
    try {
      new DirectPlanner(HIVE, flat(model(view, ""), List.of()))
          .lookup(view.keeping(it -> names.contains(it.name())), HIVE.existing(view.name()));
      return columns;
    } catch (NeedsHiveException e) {
      List<ColumnRef> seen = new ArrayList<>();
      for (List<ColumnRef> part : Lists.partition(columns, (columns.size() + 3) / 4)) {
        seen.addAll(part.equals(columns) ? List.of() : seenThrough(view, part));
      }
      return seen;
    }
  }

  @Test
  void seededExpressionsHaveHivesValues() throws Exception {
    List<String> expressions = Stream.generate(new RandomViews(SEED)::value).limit(COUNT).toList();
    List<String> differences = new ArrayList<>();
    int compared = 0;
    Iterator<String> wheres = Iterators.cycle(WHERES);
    for (List<String> some : Lists.partition(expressions, 50)) {
      compared += compare(some, wheres.next(), differences);
    }
    assertThat(differences).as("seed " + SEED).isEmpty();
    assertThat(compared).isGreaterThan(COUNT / 2);
  }

  /** Gives how many were compared. Hive itself fails on a few, which halving sets apart. */
  private int compare(List<String> expressions, String where, List<String> differences)
      throws Exception {
    FlatTable table;
    try {
      Table view =
          view(
              "random_" + views++,
              IntStream.range(0, expressions.size())
                  .mapToObj(i -> ", %s AS e%d".formatted(expressions.get(i), i))
                  .collect(joining("", "SELECT id", " FROM seen.untidy WHERE " + where)));
      table = flat(model(view, ""), seenThrough(view, refs("F", view)));
      SOURCE.createFlatTable(table, new Fixtures.Report());
    } catch (InvalidInputException e) {
      int compared = 0;
      for (List<String> half : Lists.partition(expressions, (expressions.size() + 1) / 2)) {
        compared += half.equals(expressions) ? 0 : compare(half, where, differences);
      }
      return compared;
    }
    List<List<Object>> expected = Fixtures.flatRows(table);
    List<List<Object>> found = DirectRows.read(table, 1 << 20).orElseThrow().rows();
    assertThat(found).hasSameSizeAs(expected);
    for (int column = 1; column < table.columns().size(); column++) {
      String expression =
          expressions.get(Integer.parseInt(table.columns().get(column).name().substring(1)));
      for (int row = 0; row < found.size(); row++) {
        Object ours = found.get(row).get(column);
        if (!Objects.equals(ours, expected.get(row).get(column))) {
          differences.add(
              "%s is %s, not %s, for %s where %s%n"
                  .formatted(
                      expression,
                      ours,
                      expected.get(row).get(column),
                      untidy.get(((Long) found.get(row).get(0)).intValue()),
                      where));
          break;
        }
      }
    }
    return table.columns().size() - 1;
  }

  @Test
  void seededConditionsOfViewsOnViewsKeepHivesRows() throws Exception {
    RandomViews random = new RandomViews(SEED);
    view(
        "computed",
        "SELECT id, y, k + y AS k, l, CAST(p * 3 AS DECIMAL(9,2)) AS p, w, x / k AS x, UPPER(s) AS s, v, num, ds, b, TO_DATE(ds) AS dt, ts FROM seen.untidy WHERE id > 2");
    List<String> differences = new ArrayList<>();
    int compared = 0;
    for (int i = 0; i < COUNT / 10; i++) {
      String condition = random.condition() + (i % 3 == 0 ? " AND " + random.condition() : "");
      String from = i % 2 == 0 ? "untidy" : "computed";
      Table view = view("where_" + i, "SELECT id FROM seen.%s WHERE %s".formatted(from, condition));
      if (!seenThrough(view, refs("F", view)).isEmpty()) {
        compared++;
        List<String> found =
            Fixtures.lookupRows(flat(model(view, ""), List.of()), view).stream()
                .map(row -> row.get(0).toString())
                .toList();
        List<String> expected =
            HIVE
                .run("SELECT id FROM seen.where_" + i, Map.of("hive.cbo.enable", "true"))
                .rows()
                .stream()
                .map(row -> row.get(0))
                .toList();
        if (!found.equals(expected)) {
          differences.add(
              "%s of %s keeps %s, not %s%n".formatted(condition, from, found, expected));
        }
      }
    }
    assertThat(differences).as("seed " + SEED).isEmpty();
    assertThat(compared).isGreaterThan(COUNT / 30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORC", "PARQUET"})
  void usualViewsOfColumnarFilesHaveHivesRows(String format) throws Exception {
    HIVE.run(
        "CREATE TABLE seen.in_%s STORED AS %1$s AS SELECT * FROM seen.untidy".formatted(format));
    Table view =
        view(
            "usual_" + format,
            """
            SELECT id AS n, w, ts, p * (1 - p) AS net, p / 100 AS part, w / NULLIF(p, 0) AS ratio,
              CAST(num AS INT) AS parsed, CAST(p * 3 AS DECIMAL(9,1)) AS rounded, l / 2 AS half,
              CASE WHEN x > 1 THEN 'high' WHEN b THEN v END AS band, COALESCE(p, 0) AS filled,
              CASE k WHEN 1 THEN 'one' ELSE 'more' END AS word, CAST(NULL AS STRING) AS nothing,
              CONCAT(UPPER(TRIM(s)), '-', k) AS label, s LIKE 'a\\_%%' AS marked,
              dt BETWEEN '2024-01-01' AND '2024-02-01' AS early, ts >= '2024-02-01' AS late,
              TO_DATE(ds) AS d, YEAR(ds) AS yr, MONTH(ds) AS mo, HOUR(ds) AS hr, DAYOFMONTH(ds) AS dm,
              DATEDIFF(dt, ds) AS age, dt + INTERVAL '1' MONTH AS due
            FROM seen.in_%s WHERE (y NOT IN (1, 127) OR y IS NULL OR s IN ('a', 'ok')) AND id > 0"""
                .formatted(format));
    assertSameAsHive(Fixtures.whole(view), 1 << 20);
    Table constant = view("one_" + format, "SELECT 1 AS one FROM seen.in_" + format);
    assertThat(DirectRows.read(Fixtures.whole(constant), 1 << 20).orElseThrow().rows())
        .hasSize(ROWS);
  }

  @Test
  void aViewFollowsItsChangedTableByName(@TempDir Path scratch) throws Exception {
    textTable("seen.changing", "a int, b int", List.of(row(1, 2, 3), row(4, 5, 6)));
    Table view = view("of_changing", "SELECT *, a - b FROM seen.changing WHERE a > 2");
    HIVE.run("ALTER TABLE seen.changing REPLACE COLUMNS (b int, added int, a int)");
    assertThat(assertSameAsHive(Fixtures.whole(view), 1000))
        .containsExactlyInAnyOrder(row(3L, 1L, 2L), row(6L, 4L, 2L));
    HIVE.run("ALTER TABLE seen.changing CHANGE a a bigint");
    assertThat(reasonFor(Fixtures.whole(view), scratch)).contains("as int, but gives a bigint");
  }

  @Test
  void factsAndLookupsMayBeViewsThatRename() throws Exception {
    view("everything", "SELECT * FROM seen.untidy");
    Table facts =
        view(
            "renamed (n, maker, label, again, half, who)",
            "SELECT id, y, s, s AS s2, k / 2, current_user() FROM seen.everything e WHERE e.l <> 2");
    Table makers =
        view(
            "makers",
            "SELECT m.id - 3 AS id, m.v FROM (SELECT * FROM seen.untidy WHERE id <> 4) m");
    Model model =
        model(
            facts,
            "",
            join(Join.Type.INNER, Join.Kind.LOOKUP, "M", makers, ref("F", facts, "MAKER")),
            join(Join.Type.LEFT, Join.Kind.LOOKUP, "N", makers, ref("F", facts, "N")));
    List<ColumnRef> columns = new ArrayList<>(refs("F", facts).subList(0, 5));
    columns.add(ref("N", makers, "V"));
    FlatTable table = flat(model, columns, Untimed.WHOLE, List.of("a", "ok"));
    assertSameAsHive(table, 2000);

    Fixtures.Report report = new Fixtures.Report();
    SOURCE.materializeLookupViews(table, report);
    assertThat(report.skipped).isTrue();
    Table constant = view("constant", "SELECT 1 AS one FROM seen.untidy");
    assertThat(Fixtures.lookupRows(table, constant)).hasSize(ROWS).containsOnly(row(1L));
  }

  @Test
  void rangesAndTheViewsConditionsSparePartitions() throws Exception {
    HIVE.run("CREATE TABLE seen.days (v int) PARTITIONED BY (ds string, site string)");
    for (String partition : List.of("2024-01-01/x", "2024-01-02/x", "2024-01-02/y")) {
      String[] values = partition.split("/", 2);
      HIVE.run(
          "ALTER TABLE seen.days ADD PARTITION (ds='%s', site='%s')"
              .formatted(values[0], values[1]));
      // A build that lists a file in bzip2 goes to Hive.
      Files.writeString(
          folder(TableName.parse("seen.days"))
              .resolve("ds=%s/site=%s".formatted(values[0], values[1]))
              .resolve(partition.equals("2024-01-02/x") ? "rows" : "rows.bz2"),
          "1\n2\n3\n");
    }
    Table view =
        view(
            "daily",
            "SELECT ds AS passed, TO_DATE(ds) AS parsed, DATE_ADD(ds, v - 1) AS moved, v FROM seen.days WHERE UPPER(site) = 'X' AND v < 3");
    Extent day = range("2024-01-02", "2024-01-03");
    for (String column : List.of("PASSED", "PARSED")) {
      FlatTable table = daily(view, column, day);
      assertSameAsHive(table, 1000);
      assertThat(new DirectPlanner(HIVE, table).count(List.of(day), 1000, SOURCE.filters()))
          .containsExactly(2L);
    }
    Table later = view("later", "SELECT * FROM seen.daily WHERE passed > '2024-01-01'");
    assertSameAsHive(daily(later, "MOVED", day), 1000);
  }

  private static FlatTable daily(Table view, String column, Extent range) {
    Partitioning days =
        new Partitioning(List.of(ref("F", view, column)), "yyyy-MM-dd", null, "HH:mm:ss");
    return flat(
        new Model("m", "F", view, List.of(), "", false, days), refs("F", view), range, List.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "1; from_unixtime(id) AS v FROM seen.plain; calls from_unixtime",
        "2; id AS v FROM seen.plain WHERE s < current_date; calls current_date",
        "3; current_user() AS v FROM seen.plain; calls current_user",
        "4; 1 AS v, max(id) FROM seen.plain; calls max",
        "5; DISTINCT id AS v FROM seen.plain; does more than",
        "6; id AS v FROM seen.plain LIMIT 1; does more than",
        "7; id AS v, rank() OVER (ORDER BY s) FROM seen.plain; does more than",
        "8; a.id AS v FROM seen.plain a JOIN seen.plain b ON a.id = b.id; all of one table",
        "9; v FROM seen.plain LATERAL VIEW explode(array(1, 2)) e AS v; all of one table",
        "10; id AS v FROM seen.plain TABLESAMPLE (1 ROWS); all of one table",
        "11; id AS v FROM seen.plain UNION ALL SELECT 1; is not one SELECT",
        "12; upper(c) AS v FROM seen.plain; computes with a char",
        "13; 1 / id IS NULL AS v FROM seen.plain; isnull that Hive may rewrite",
        "14; 1 DIV id AS v FROM seen.plain; div that Hive may rewrite",
        "15; CASE id WHEN 1.5 THEN s END AS v FROM seen.plain; case that Hive may rewrite",
        "16; s IN (1, 2) AS v FROM seen.plain; in that Hive may rewrite",
        "17; id + CAST(0.55 AS DECIMAL(2,1)) AS v FROM seen.plain; Hive may make a constant",
        "18; id AS v FROM seen.plain WHERE id NOT IN (2.5); in that Hive may rewrite",
        "19; CAST(p AS DECIMAL(5,1)) AS v FROM seen.untidy WHERE p = 0.05; Hive may make a constant",
        "20; 1 / p AS v FROM seen.untidy WHERE p >= 3 AND p <= 3; Hive may make a constant",
        "21; s AS v FROM seen.plain WHERE CAST(s AS VARCHAR(1)) = 'a'; cast to varchar(1) that",
        "22; CAST(CAST(id AS STRING) AS TINYINT) AS v FROM seen.plain; cast to tinyint that",
        "23; id AS v FROM seen.plain WHERE 1 / id = 1 / id; = that Hive may rewrite",
        "24; id AS v FROM seen.plain WHERE s > 1; > that Hive may rewrite"
      })
  void anyOtherViewIsLeftToHive(int number, String select, String reason, @TempDir Path scratch)
      throws Exception {
    Table view = view("other_" + number, "SELECT " + select);
    assertThat(reasonFor(flat(model(view, ""), List.of(ref("F", view, "V"))), scratch))
        .contains("the view SEEN.OTHER_" + number, reason);
  }
}
