package io.kylinmr.server.build;

import static io.kylinmr.server.build.UntidyRows.FAILS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.google.common.collect.Lists;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.source.hive.HiveCatalog;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A filter in the mappers keeps, counts and fails on the rows that it does in Hive. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MapperFilterCases {
  private static final long SEED = Long.getLong("filters.seed", 1);
  private static final int COUNT = Integer.getInteger("filters.count", 40);

  private static final String OF_HIVE =
      """
      S RLIKE '^a\\\\W' OR C NOT REGEXP 'A'
      datediff(DT, '2024-02-01') > 0 OR datediff(TS, DT) = 1
      date_add(DT, 30) < date_sub(DATE '2024-03-03', 2) OR date_sub(TS, 1) = '2024-02-28'
      to_date(TS) = DT OR to_date(TS) = '1969-12-30' OR weekofyear(DT) IN (5, 40, 52)
      isnull(K) OR NOT isnotnull(S)
      S LIKE 'a\\_%' OR S LIKE ANY ('%\\%%', '_a', '%an_')
      K <=> NULL OR L == 2L AND P > 1.5BD OR X = 3D
      """;

  private final UntidyRows rows = new UntidyRows(SEED);
  private final FilterFormulas writer = new FilterFormulas();
  private Path folder;

  /** A condition in Hive's SQL, and what the mappers make of each row. */
  private record Case(String filter, String sql, List<Object> values) {
    String onGoodRows() {
      return IntStream.range(0, values.size())
          .filter(row -> FAILS.equals(values.get(row)))
          .mapToObj(row -> ", " + row)
          .collect(joining("", "CASE WHEN id NOT IN (-1", ") THEN " + sql + " END"));
    }
  }

  abstract Installation site();

  @BeforeAll
  void createTable(@TempDir Path temporary) throws Exception {
    folder = temporary;
    Files.writeString(
        Files.createDirectory(folder.resolve("untidy")).resolve("rows"), rows.lines());
    create("untidy", UntidyRows.columnsInHive(), "");
  }

  private void create(String table, String columns, String partitions) throws Exception {
    site()
        .hive(
            "CREATE EXTERNAL TABLE %s (%s) %s ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '%s'"
                .formatted(table, columns, partitions, folder.resolve(table)));
  }

  private Case caseOf(String filter) {
    Expression condition = rows.parse(filter);
    String sql =
        writer.write(
            rows.model(""),
            condition,
            column -> (column.name().equals("C") ? "CAST(c AS string)" : column.name()));
    return new Case(filter, sql, rows.evaluate(writer.formula(rows.model(""), condition)));
  }

  private List<List<String>> select(String sql) throws Exception {
    return site().kylin().hive().run("SELECT " + sql, Map.of("hive.cbo.enable", "false")).rows();
  }

  @Test
  void seededFiltersHaveHivesValuesAndFailOnItsRows() throws Exception {
    List<Case> cases = new ArrayList<>(OF_HIVE.lines().map(this::caseOf).toList());
    for (String filter :
        Stream.generate(RandomFilters.thatMayFail(SEED)::next).limit(COUNT).toList()) {
      try {
        cases.add(caseOf(filter));
      } catch (NoFormulaException | InvalidInputException e) {
        // It is left to Hive, or has a constant that fails.
      }
    }
    List<String> differences = new ArrayList<>();
    for (List<Case> some : Lists.partition(cases, 25)) {
      compare(some, differences);
    }
    List<Case> failing = cases.stream().filter(it -> it.values().contains(FAILS)).toList();
    for (Case one : failing.subList(0, Math.min(failing.size(), COUNT / 6))) {
      int row = one.values().indexOf(FAILS);
      try {
        select("CASE WHEN id = %d THEN %s END FROM untidy".formatted(row, one.sql()));
        differences.add(
            "%s does not fail in Hive for %s%n".formatted(one.filter(), rows.show(row)));
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageContaining("ASSERT_TRUE");
      }
    }
    assertThat(differences).as("seed " + SEED).isEmpty();
    assertThat(cases).hasSizeGreaterThan(COUNT * 3 / 4);
    assertThat(failing).isNotEmpty();
  }

  private void compare(List<Case> cases, List<String> differences) throws Exception {
    List<List<String>> byHive;
    try {
      byHive =
          select(cases.stream().map(Case::onGoodRows).collect(joining(", ", "", " FROM untidy")));
    } catch (InvalidInputException e) {
      if (cases.size() == 1) {
        differences.add(
            "%s fails only in Hive: %s%n".formatted(cases.get(0).filter(), e.getMessage()));
        return;
      }
      for (List<Case> half : Lists.partition(cases, (cases.size() + 1) / 2)) {
        compare(half, differences);
      }
      return;
    }
    for (int i = 0; i < cases.size(); i++) {
      for (int row = 0; row < UntidyRows.COUNT; row++) {
        String ours = Objects.toString(cases.get(i).values().get(row), null);
        if (!FAILS.equals(ours) && !Objects.equals(ours, byHive.get(row).get(i))) {
          differences.add(
              "%s is %s for %s%n".formatted(cases.get(i).filter(), ours, rows.show(row)));
          break;
        }
      }
    }
  }

  @Test
  void aBuildCountsAndWarnsAsItDoesThroughHive() throws Exception {
    Files.writeString(
        Files.createDirectory(folder.resolve("makers")).resolve("rows"),
        "0|none\n1|NA\n3|ok\n7|\\N\n");
    create("makers", "id int, name string", "");
    for (String zone : List.of("a", "b", "NA")) {
      Path partition = Files.createDirectories(folder.resolve("zoned/zone=" + zone));
      // Neither way may open the partition that the filter spares.
      Files.writeString(partition.resolve(zone.equals("b") ? "damaged.gz" : "rows"), rows.lines());
    }
    create("zoned", UntidyRows.columnsInHive(), "PARTITIONED BY (zone string)");
    site()
        .hive(
            "ALTER TABLE zoned ADD PARTITION (zone='a') PARTITION (zone='b') PARTITION (zone='NA'); INSERT INTO zoned PARTITION (zone) SELECT *, CAST(NULL AS string) FROM untidy");
    String join =
        "{'table': 'DEFAULT.MAKERS', 'alias': '%s', 'join': {'type': '%s', 'primary_key': ['%1$s.ID'], 'foreign_key': ['%s']}}";
    site()
        .define(
            "zoned",
            ", 'lookups': [%s, %s], 'filter_condition': '%s'"
                .formatted(
                    join.formatted("M", "inner", "ZONED.K"),
                    join.formatted("N", "left", "ZONED.L"),
                    "(ZONE IS NULL OR ZONE = \\u0027a\\u0027) AND (M.NAME IS NULL OR N.NAME IS NOT NULL) AND (K = 0 OR (K + 1) / K < 2)"),
            "'dimensions': ['ZONED.ID', 'M.NAME'], 'measures': ['COUNT(*)'], 'null_string': ['NA']",
            "zoned",
            "makers");

    Job direct = site().build("zoned", Map.of());
    StoredCells cells = site().cells(direct);
    Job throughHive = site().build("zoned", Map.of("kylin.source.hive.input", "orc"));

    assertThat(direct.steps().get(0).info()).containsEntry("flat_table", "none");
    assertThat(throughHive.steps().get(0).info()).doesNotContainEntry("flat_table", "none");
    assertThat(site().cells(throughHive)).isEqualTo(cells);
    assertThat(direct.warnings()).hasSize(2).isEqualTo(throughHive.warnings());
    assertThat(counts(direct)).hasSize(3).isEqualTo(counts(throughHive));

    site().hive("ALTER TABLE zoned SET TBLPROPERTIES ('skip.footer.line.count'='0')");
    Job ofCopy = site().build("zoned", Map.of());

    assertThat(ofCopy.steps().get(0).info())
        .doesNotContainEntry("flat_table", "none")
        .doesNotContainKey("rows");
    assertThat(site().cells(ofCopy)).isEqualTo(cells);
    assertThat(ofCopy.warnings()).isEqualTo(throughHive.warnings());
    assertThat(counts(ofCopy)).isEqualTo(counts(throughHive));
  }

  @Test
  void aViewsQuotientByZeroIsNullEitherWay() throws Exception {
    site().hive("CREATE VIEW ratios AS SELECT id, 1 / (id % 4) AS ratio FROM untidy WHERE id < 12");
    site()
        .define(
            "ratios",
            ", 'filter_condition': 'RATIO IS NULL OR RATIO + 1 >= 2'",
            "'dimensions': ['ID'], 'measures': ['COUNT(*)']",
            "ratios");
    for (String input : List.of("direct", "orc")) {
      Job job = site().build("ratios", Map.of("kylin.source.hive.input", input));
      assertThat(job.failure()).isNull();
      assertThat("none".equals(job.steps().get(0).info().get("flat_table")))
          .isEqualTo(input.equals("direct"));
      assertThat(job.warnings()).containsExactly("The model's filter left out 6 of 12 rows.");
    }
  }

  @Test
  void aSampleIsFilteredWithoutAStatement() throws Exception {
    Model model = rows.model("K / 2 > 0 OR S LIKE 'a%'");
    List<Object> kept = rows.evaluate(writer.formula(model, rows.parse(model.filter())));
    ColumnRef id = new ColumnRef("UNTIDY", "ID", DataType.BIGINT);
    FlatTable table =
        new FlatTable(
            "s",
            model,
            List.of(id),
            Untimed.WHOLE,
            List.of(),
            List.of(),
            Settings.DEFAULTS,
            List.of());
    // Hive could not run this SQL.
    FilterWriter noSql =
        new FilterWriter() {
          @Override
          public String write(Model same, Expression part, Function<ColumnRef, String> columns) {
            return "?";
          }

          @Override
          public Formula formula(Model same, Expression part) {
            return writer.formula(same, part);
          }
        };

    assertThat(new HiveCatalog(site().kylin().hive(), noSql).sample(table, 1000).rows())
        .map(row -> ((Long) row.get(0)).intValue())
        .isNotEmpty()
        .isEqualTo(
            IntStream.range(0, kept.size())
                .filter(row -> Objects.equals(kept.get(row), true))
                .boxed()
                .toList());
  }

  @Test
  void aLookupThatIsAViewIsStampedVerifiedAndRefreshed() throws Exception {
    Path file = Files.createDirectory(folder.resolve("labels")).resolve("rows");
    Files.writeString(file, "1|a\n2|b\n");
    create("labels", "n bigint, label string", "");
    site()
        .hive(
            "CREATE VIEW shouted AS SELECT n + 1 AS id, UPPER(label) AS label FROM labels; CREATE VIEW few AS SELECT id AS n FROM untidy WHERE id IN (2, 3)");
    site()
        .define(
            "few",
            ", 'lookups': [{'table': 'DEFAULT.SHOUTED', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['N']}}]",
            "'dimensions': ['N', {'table': 'SHOUTED', 'derived': ['LABEL']}], 'measures': ['COUNT(*)']",
            "few",
            "shouted");
    assertThat(site().build("few", Map.of()).steps().get(0).info())
        .containsEntry("flat_table", "none");
    Files.writeString(file, "1|new\n2|b\n");

    Kylin kylin = site().kylin();
    assertThat(kylin.inspections().verify("few").get(0).found().differences())
        .singleElement(STRING)
        .contains("The snapshot of DEFAULT.SHOUTED has (ID, LABEL) = (2, 'A')");
    List<Job> refreshes =
        kylin
            .staleness()
            .refresh(new BuildRequest("few", null, null, false, Map.of(), "ADMIN"), false);
    assertThat(refreshes).hasSize(1);
    assertThat(kylin.jobs().await(refreshes.get(0).id()).failure()).isNull();
    String sql = "SELECT LABEL FROM FEW LEFT JOIN SHOUTED ON N = ID ORDER BY N";
    assertThat(kylin.queries().execute(QueryRequest.of("test", sql)).rows())
        .containsExactly(List.of("NEW"), List.of("B"));
  }

  private static Map<String, Object> counts(Job job) {
    Map<String, Object> all = new TreeMap<>();
    job.steps().forEach(step -> all.putAll(step.info()));
    all.keySet().removeIf(key -> !key.matches("rows|fact_rows|dropped_by_.*"));
    return all;
  }
}
