package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.design.Designs;
import io.kylinmr.source.hive.HiveQueries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Computed columns on their way through real builds. */
abstract class ComputedColumnsCases {
  private static final String MODEL =
      """
      , 'lookups': [{'table': 'DEFAULT.TILLS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['TILL']}}],
      'computed_columns': [{'columnName': 'PLACE', 'expression': 'UPPER(CITY) || MONTH(D)'}]
      """;
  private static final String CUBE =
      "'dimensions': ['PLACE'], 'measures': ['SUM(PRICE * QTY * RATE)', 'SUM(CASE WHEN QTY > 1 THEN 1 ELSE 0 END)' %s]";
  private static final String QUERY =
      "select upper(city) || month(d), sum(rate * qty * price), sum(case when 1 < qty then 1 else 0 end) from %s left join tills on till = id group by 1 order by 1";
  private static final String ANSWER = "[[OSLO1, 12.000, 1], [ROME2, 2.000, 0], [null, null, 1]]";

  private final Installation site;
  private final Kylin kylin;
  private final Path folder;

  ComputedColumnsCases(Installation site, Path folder) {
    this.site = site;
    this.folder = folder;
    kylin = site.kylin();
  }

  @Test
  void everyWayOfReadingGivesTheSameCells() throws Exception {
    Path facts = Files.createDirectory(folder.resolve("bills"));
    Path tills = Files.createDirectory(folder.resolve("tills"));
    Files.writeString(
        facts.resolve("rows"),
        "2024-01-01,1,1.50,2\n2024-01-09,1,5.00,1\n2024-02-01,2,4.00,1\n2024-02-02,9,1.00,3\n2024-02-03,2,7.00,0\n");
    Files.writeString(tills.resolve("rows"), "1,Oslo,1.5\n2,Rome,0.5\n");
    site.hive(
        """
        create external table bills(d date, till int, price decimal(9,2), qty int) row format delimited fields terminated by ',' location '%s';
        create external table tills(id int, city string, rate decimal(3,1)) row format delimited fields terminated by ',' location '%s';
        create view plain_bills as select d, till, price, qty + 0 qty from bills;
        create view distinct_bills as select distinct d, till, price, qty from bills
        """
            .formatted(facts, tills));
    site.define("bills", MODEL, CUBE.formatted("") + ", 'keep_rows': true", "bills", "tills");
    assertBuilds("bills", "direct", true);
    assertBuilds("bills", "hcatalog", false);
    site.define("plain_bills", MODEL, CUBE.formatted(""), "plain_bills", "tills");
    assertBuilds("plain_bills", "direct", true);
    site.define("distinct_bills", MODEL, CUBE.formatted(""), "distinct_bills", "tills");
    assertBuilds("distinct_bills", "direct", false);

    assertThat(kylin.inspections().verify("bills"))
        .allSatisfy(verdict -> assertThat(verdict.found().differences()).isEmpty());
    assertThat(kylin.designs().estimate(kylin.designs().saved("bills"), Designs.Scope.ALL).cells())
        .isEqualTo(3);

    site.define(
        "plain_bills", MODEL, CUBE.formatted(", 'SUM(PRICE / QTY)'"), "plain_bills", "tills");
    assertThat(site.build("plain_bills", Map.of()).failure().toString())
        .contains(
            "The expression PRICE / QTY fails on a row with PLAIN_BILLS.PRICE = 7.00, PLAIN_BILLS.QTY = 0");

    Files.delete(facts.resolve("rows"));
    site.define(
        "bills",
        MODEL,
        CUBE.formatted(", 'MAX(PRICE * RATE)'") + ", 'keep_rows': true",
        "bills",
        "tills");
    Job optimized =
        kylin
            .jobs()
            .await(
                kylin
                    .optimizations()
                    .submit(new BuildRequest("bills", null, null, false, Map.of(), "ADMIN"))
                    .orElseThrow()
                    .id());
    assertThat(optimized.failure()).isNull();
    assertThat(answer("select max(price * rate) from bills left join tills on till = id"))
        .isEqualTo("[[7.500]]");
    assertThat(answer(QUERY.formatted("bills"))).isEqualTo(ANSWER);
  }

  @Test
  void inHiveALookupsRepeatedKeyMultipliesNoRows() throws Exception {
    Path facts = Files.createDirectory(folder.resolve("fares"));
    Path zones = Files.createDirectory(folder.resolve("fare_zones"));
    Files.writeString(facts.resolve("rows"), "1,10\n2,20\n3,30\n");
    Files.writeString(zones.resolve("rows"), "1,2\n2,3\n\\N,7\n\\N,8\n");
    site.hive(
        """
        create external table fares(area int, price int) row format delimited fields terminated by ',' location '%s';
        create external table fare_zones(id string, rate int) row format delimited fields terminated by ',' location '%s'
        """
            .formatted(facts, zones));
    site.define(
        "fares",
        """
        , 'lookups': [{'table': 'DEFAULT.FARE_ZONES', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['AREA']}}],
        'computed_columns': [{'columnName': 'DUE', 'expression': 'PRICE * RATE'}]
        """,
        "'dimensions': ['AREA'], 'measures': ['COUNT(*)']",
        "fares",
        "fare_zones");
    try (QueryEngine engine =
        new QueryEngine(
            kylin.catalog(),
            kylin.cubes(),
            kylin.workspace()::files,
            kylin.storage(),
            new HiveQueries(kylin.hive()),
            Settings.of(Map.of(QuerySettings.PUSH_DOWN.key(), "true")))) {
      QueryRequest request = QueryRequest.of("test", "select price, due from fares");
      assertThat(engine.execute(request).rows())
          .map(Object::toString)
          .containsExactlyInAnyOrder("[10, 20]", "[20, 60]", "[30, null]");
      Files.writeString(zones.resolve("more"), "02,4\n");
      assertThatThrownBy(() -> engine.execute(request)).hasMessageContaining("a repeated key");
    }
  }

  private void assertBuilds(String cube, String input, boolean direct) throws Exception {
    Job job = site.build(cube, Map.of("kylin.source.hive.input", input));
    assertThat(job.failure()).isNull();
    assertThat("none".equals(job.steps().get(0).info().get("flat_table")))
        .as(cube)
        .isEqualTo(direct);
    assertThat(answer(QUERY.formatted(cube))).isEqualTo(ANSWER);
  }

  private String answer(String sql) throws Exception {
    return kylin.queries().execute(QueryRequest.of("test", sql)).rows().toString();
  }
}
