package io.kylinmr.server.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.reflect.Reflection;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.verify.CubeVerifier;
import io.kylinmr.build.verify.Verdict;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hive.Hive;
import io.kylinmr.job.Job;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.source.hive.HiveSource;
import io.kylinmr.source.hive.HiveTotals;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What cubes hold after going all the way from Hive to HBase. */
abstract class CubeContentsCases {
  private final Path folder;
  private final Installation site;

  CubeContentsCases(Installation site, Path folder) {
    this.site = site;
    this.folder = folder;
  }

  private Map<String, String> by(String algorithm) {
    return Map.of("kylin.cube.algorithm", algorithm);
  }

  @ParameterizedTest
  @ValueSource(strings = {"partitioned", "layer"})
  void emptyTextNullAndTheMarkerInATextTableAreToldApart(String algorithm) throws Exception {
    Path files = Files.createDirectory(folder.resolve("text " + algorithm));
    Files.writeString(files.resolve("rows"), ",\\N\n,\\N\n\\N,\\N\n\\N,5\nx,1\n");
    String name = "nulls_" + algorithm;
    site.hive(
        "CREATE EXTERNAL TABLE %s (d string, v decimal(9,2)) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '%s'"
            .formatted(name, files));
    site.define(
        name,
        "",
        "'dimensions': ['D'], 'measures': ['COUNT(*)', 'COUNT(V)', 'SUM(V)', 'MIN(V)', 'MAX(V)']",
        name);

    StoredCells cells = site.cells(site.build(name, by(algorithm)));

    BigDecimal five = new BigDecimal("5.00");
    assertThat(cells.cuboid(1)).hasSize(3);
    assertThat(cells.at(1, "")).containsExactly(2L, 0L, null, null, null);
    assertThat(cells.at(1, (Object) null)).containsExactly(2L, 1L, five, five, five);
  }

  @Test
  void separatorsInValuesComeBackByteForByte() throws Exception {
    List<String> texts = List.of("a,b", "a\tb", "a\nb", "a\"b'", "a\1b", "a\177b", "\\N");
    site.hive(
        "CREATE TABLE separators STORED AS ORC AS SELECT decode(unhex(h), 'UTF-8') AS d, 'next' AS e FROM (SELECT explode(array(%s)) AS h) t"
            .formatted(
                texts.stream()
                    .map(text -> "'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'")
                    .collect(joining(", "))));
    site.define(
        "separators", "", "'dimensions': ['D', 'E'], 'measures': ['COUNT(*)']", "separators");

    assertThat(site.cells(site.build("separators", Map.of())).cuboid(3))
        .isEqualTo(
            texts.stream()
                .collect(Collectors.toMap(text -> List.of(text, "next"), text -> List.of(1L))));
  }

  @Test
  void sumsWidenAndNegativeDimensionsKeepTheirOrder() throws Exception {
    site.hive(
        """
        CREATE TABLE numbers (d int, big int, tiny decimal(12,6), near decimal(4,2)) STORED AS PARQUET;
        INSERT INTO numbers VALUES (3, 2000000000, 0.000049, 99.99), (3, 2000000000, 0.000049, 99.99), (0, 0, 0, 0), (-2, 0, 0, 0), (-10, 0, 0, 0)
        """);
    site.define(
        "numbers",
        "",
        """
        'dimensions': ['D'], 'measures': ['COUNT(*)', 'SUM(BIG)', 'SUM(TINY)', 'SUM(NEAR)'],
        'rowkey': {'rowkey_columns': [{'column': 'D', 'encoding': 'integer:1'}]}
        """,
        "numbers");

    StoredCells cells = site.cells(site.build("numbers", Map.of()));

    assertThat(cells.cuboid(1).keySet())
        .containsExactly(List.of(-10L), List.of(-2L), List.of(0L), List.of(3L));
    assertThat(cells.at(1, 3L))
        .containsExactly(2L, 4_000_000_000L, new BigDecimal("0.000098"), new BigDecimal("199.98"));
  }

  @ParameterizedTest(name = "seed {0} by {1} through {2}")
  @CsvSource({
    "0,layer,orc",
    "1,inmem,hcatalog",
    "2,partitioned,direct",
    "3,inmem,direct",
    "4,partitioned,direct"
  })
  void everyCuboidOfARandomTableEqualsAPlainGroupBy(long seed, String algorithm, String input)
      throws Exception {
    String name = "random" + seed;
    TestCube cube = RandomCubes.generate(seed, 600);
    RandomTables.create(site, name, cube, Files.createDirectory(folder.resolve(name)));
    site.define(
        name,
        ", 'fact_table_alias': 'F'",
        "'keep_rows': true, " + RandomTables.cubeFields(cube.definition()),
        name);

    Job job =
        site.build(
            name,
            Map.of(
                "kylin.cube.algorithm",
                algorithm,
                "kylin.source.hive.input",
                input,
                "kylin.engine.mr.memory-budget-mb",
                "0.1",
                "kylin.engine.mr.min-reducer-number",
                "2",
                "kylin.storage.hbase.min-region-count",
                "2"));

    StoredCells stored = site.cells(job);
    new NaiveCube(cube).assertEquals(stored);
    assertThat(stored.rows()).isEqualTo(cube.rowsByName());
  }

  @Test
  void anEmptyRangeBuildsAnEmptySegmentBesideAFullOne() throws Exception {
    site.hive(
        "CREATE TABLE calendar (day date, v int) STORED AS ORC; INSERT INTO calendar VALUES ('1969-12-31', 1), ('1970-01-01', 2), ('1970-01-02', 4)");
    site.define(
        "calendar",
        ", 'partition_desc': {'partition_date_column': 'DAY'}",
        "'dimensions': ['DAY'], 'measures': ['COUNT(*)', 'SUM(V)']",
        "calendar");

    Job empty =
        site.build(
            new BuildRequest("calendar", "1969-12-01", "1969-12-31", false, by("layer"), "ADMIN"));
    Job full =
        site.build(new BuildRequest("calendar", null, "1970-01-02", false, Map.of(), "ADMIN"));

    assertThat(site.cells(empty).cuboids()).isEmpty();
    assertThat(site.cells(full).cuboid(1))
        .isEqualTo(
            Map.of(
                List.of(LocalDate.ofEpochDay(-1)),
                List.of(1L, 1L),
                List.of(LocalDate.EPOCH),
                List.of(1L, 2L)));
    assertThat(site.kylin().inspections().verify("calendar"))
        .extracting(Verdict::sourceRows, verdict -> verdict.found().differenceCount())
        .containsExactly(tuple(0L, 0L), tuple(2L, 0L), tuple(1L, 0L));
    assertThat(site.kylin().inspections().statistics("calendar"))
        .extracting(finding -> finding.found().cuboids().get(0).rows())
        .containsExactly(0L, 2L);
  }

  @Test
  void verifyAccountsForEveryRowOfTheSource() throws Exception {
    Path files = Files.createDirectory(folder.resolve("ledger"));
    Files.writeString(
        files.resolve("rows"),
        "2023-12-30,1\n2024-01-01,2\n2024-01-02,4\n2024-01-03,8\n2024-01-05,16\n2024-01-07,32\n");
    site.hive(
        "CREATE EXTERNAL TABLE ledger (day string, v int) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '%s'"
            .formatted(files));
    site.define(
        "ledger",
        ", 'partition_desc': {'partition_date_column': 'DAY'}",
        "'dimensions': ['DAY'], 'measures': [{'name': 'TOTAL', 'function': 'SUM(V)'}]",
        "ledger");
    site.build(new BuildRequest("ledger", "2024-01-01", "2024-01-02", false, Map.of(), "ADMIN"));
    site.build(new BuildRequest("ledger", "2024-01-03", "2024-01-04", true, Map.of(), "ADMIN"));
    Files.writeString(files.resolve("missed"), "2024-01-01,64\n2024/01/02,64\n\\N,64\n");
    Kylin kylin = site.kylin();
    CubeVerifier verifier =
        new CubeVerifier(
            new BuildParts(
                new HiveSource(missing("v = 64", kylin.hive()), "test", HiveFilters::write),
                kylin.parts().engine(),
                kylin.storage(),
                kylin.workspace()),
            new HiveTotals(kylin.hive(), "test", HiveFilters::write));

    List<Verdict> verdicts =
        verifier.verify(
            kylin.catalog().cube("ledger"),
            kylin.cubes().get("ledger"),
            () -> UUID.randomUUID().toString());

    assertThat(verdicts)
        .map(
            it ->
                "%s %s %d %s"
                    .formatted(it.place(), it.extent(), it.sourceRows(), it.found().differences()))
        .containsExactly(
            "SEGMENT [2024-01-01, 2024-01-02) 2 [The total of TOTAL is 2, but plain SQL over the whole source gives 66., The total of _COUNT_ is 1, but plain SQL over the whole source gives 2.]",
            "SEGMENT [2024-01-03, 2024-01-04) 1 []",
            "HOLE [2024-01-02, 2024-01-03) 1 [The source has 1 row in this hole. Fill it with `build ledger --start 2024-01-02 --end 2024-01-03`.]",
            "OUTSIDE [2023-12-30, 2023-12-31) 1 []",
            "OUTSIDE [2024-01-05, 2024-01-08) 2 []",
            "UNDATED the undated rows 2 [The source has 2 rows without a date, and the cube has no segment for such rows. Its next build makes one: `build ledger`.]");
  }

  /** A Hive on which every build's condition has a fault, by which it misses these rows. */
  private static Hive missing(String rows, Hive real) {
    return Reflection.newProxy(
        Hive.class,
        (self, method, arguments) -> {
          if (method.getName().equals("forStep")) {
            return self;
          } else if (method.getName().equals("run")) {
            arguments[0] = ((String) arguments[0]).replace("WHERE ", "WHERE NOT " + rows + " AND ");
          }
          return method.invoke(real, arguments);
        });
  }
}
