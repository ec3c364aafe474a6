package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two cubes of Apache Kylin's integration tests, from their own definitions and data. */
class KylinCubesTest {
  private static final Path FILES =
      Path.of(System.getProperty("kylin.test.root")).resolveSibling("shared/kylin-files/ci");
  private static final int TRANS_ID = 0;
  private static final int CAL_DT = 2;
  private static final int PRICE = 8;
  private static final int BITMAP = 10;

  private static final String CATEGORIES =
      "join test_category_groupings g on f.leaf_categ_id = g.leaf_categ_id and lstg_site_id = g.site_id";

  @TempDir static Path folder;
  private static Installation site;
  private static Oracle oracle;
  private static final Map<String, Job> BUILDS = new HashMap<>();

  @BeforeAll
  static void buildBoth() throws Exception {
    assumeTrue(Files.isDirectory(FILES));
    site = new Installation(folder.resolve("data"));
    List<DefinitionFile> definitions = new ArrayList<>();
    for (Path path : filesEndingWith(".json")) {
      definitions.add(DefinitionFile.decode(path.toString(), Files.readAllBytes(path)));
    }
    site.kylin().catalog().apply(definitions, null, false);
    List<ImportFile> data =
        filesEndingWith(".csv").stream()
            .map(
                path -> new ImportFile(path, path.getFileName().toString(), ImportOptions.DEFAULTS))
            .toList();
    site.kylin().tables().importFiles("default", data, null, Importer.Mode.CREATE);
    oracle = new Oracle();
    for (Table table : site.kylin().catalog().tables("default")) {
      oracle.load(table, FILES.resolve("data/" + table.name() + ".csv"), false);
    }
    for (String cube : List.of("ci_inner_join_cube", "ci_left_join_cube")) {
      BUILDS.put(
          cube, site.build(new BuildRequest(cube, null, "2014-01-02", false, Map.of(), "ADMIN")));
    }
  }

  @AfterAll
  static void close() throws IOException, SQLException {
    if (site != null) {
      site.close();
      oracle.close();
    }
  }

  private static List<Path> filesEndingWith(String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(FILES)) {
      return paths.filter(path -> path.toString().endsWith(suffix)).toList();
    }
  }

  private static List<String[]> rowsOf(String table) throws IOException {
    return Files.readAllLines(FILES.resolve("data/DEFAULT." + table + ".csv")).stream()
        .map(line -> line.split(",", -1))
        .toList();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"ci_inner_join_cube, 9902", "ci_left_join_cube, 10000"})
  void theCubeHoldsTheRowsOfItsFilesAndVerifies(String cube, long rows) throws Exception {
    assertThat(BUILDS.get(cube).failure()).isNull();
    assertThat(site.segments(cube))
        .extracting(segment -> segment.contents().sourceRows())
        .containsExactly(rows);
    assertThat(site.kylin().inspections().verify(cube))
        .extracting(finding -> finding.found().differences())
        .containsExactly(List.of());
  }

  /** The inner cube has lost rows, so it serves only queries that have its lossy join. */
  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          left  | select count(*), sum(price), min(price), max(price), count(test_count_column) from FACT
          left  | select lstg_format_name, count(distinct test_count_distinct_bitmap) from FACT group by 1
          left  | select week_beg_dt, site_name, sum(item_count) from FACT left join test_cal_dt c on f.cal_dt = c.cal_dt left join test_sites s on lstg_site_id = s.site_id where f.cal_dt < date '2012-03-01' group by 1, 2
          left  | select f.order_id, test_extended_column, sum(price) from FACT left join test_order o on f.order_id = o.order_id where f.order_id < 50 group by 1, 2
          left  | select trans_id, cal_dt, price from FACT where lstg_format_name = 'ABIN'
          left  | select test_date_enc, test_time_enc, count(*) from FACT left join test_order o on f.order_id = o.order_id where test_time_enc < timestamp '2010-02-01 00:00:00' group by 1, 2
          inner | select meta_categ_name, sum(price), count(*) from FACT CATEGORIES group by 1
          inner | select seller_id, sum(price) from FACT CATEGORIES group by 1 order by 2 desc limit 10
          inner | select n.name, count(distinct test_count_distinct_bitmap) from FACT CATEGORIES join test_order o on f.order_id = o.order_id join test_account a on o.buyer_id = a.account_id join test_country n on a.account_country = n.country group by 1
          """)
  void aQueryGivesWhatPlainSqlDoes(String cube, String query) throws Exception {
    String sql = query.replace("FACT", "test_kylin_fact f").replace("CATEGORIES", CATEGORIES);
    QueryResult result = site.kylin().queries().execute(QueryRequest.of("default", sql));
    assertThat(result.rows().stream().map(List::toString).sorted().toList())
        .isEqualTo(oracle.rows(sql).stream().map(List::toString).sorted().toList());
    assertThat(result.approximate()).isFalse();
    assertThat(result.scans())
        .extracting(QueryResult.Scan::cube)
        .containsOnly("ci_" + cube + "_join_cube");
  }

  @Test
  void aSketchIsMarkedAndClose() throws Exception {
    QueryResult result =
        site.kylin()
            .queries()
            .execute(
                QueryRequest.of(
                    "default", "select percentile_approx(price, 0.5) from test_kylin_fact"));
    assertThat(result.columns().get(0).approximate()).isTrue();
    String rank =
        "select avg((price < %s)::int) from test_kylin_fact".formatted(result.rows().get(0).get(0));
    assertThat(Double.parseDouble(oracle.rows(rank).get(0).get(0))).isBetween(0.48, 0.52);
  }

  @Test
  void rawRowsAndDistinctCountsAreThoseOfTheFactFile() throws Exception {
    List<String[]> facts = rowsOf("TEST_KYLIN_FACT");
    CubeDefinition definition = site.kylin().catalog().cube("ci_left_join_cube").definition();
    List<String> names = definition.measures().stream().map(Measure::name).toList();
    StoredCells cells = site.cells(BUILDS.get("ci_left_join_cube"));

    QueryResult raw =
        site.kylin()
            .queries()
            .execute(QueryRequest.of("default", "select trans_id, price from test_kylin_fact"));
    assertThat(raw.rows().stream().map(row -> row.get(0) + " " + row.get(1)).sorted().toList())
        .isEqualTo(
            facts.stream()
                .map(row -> row[TRANS_ID] + " " + new BigDecimal(row[PRICE]).setScale(4))
                .sorted()
                .toList());

    long byDay = 1L << (definition.rowKey().size() - 3);
    Map<List<Object>, Set<String>> values = new HashMap<>();
    facts.forEach(
        row ->
            values
                .computeIfAbsent(List.of(LocalDate.parse(row[CAL_DT])), day -> new HashSet<>())
                .add(row[BITMAP]));
    assertThat(cells.cuboid(byDay))
        .hasSameSizeAs(values)
        .allSatisfy(
            (day, cell) ->
                assertThat(cell.get(names.indexOf("TEST_COUNT_DISTINCT_BITMAP")))
                    .isEqualTo((long) values.get(day).size()));
  }
}
