package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.FollowUpPlanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The life of kept rows, as storage has them. */
abstract class KeptRowsCases {
  private static final String MODEL =
      """
      , 'partition_desc': {'partition_date_column': 'D'},
      'dimensions': [{'table': '%1$s', 'columns': ['NOTE', 'V']}, {'table': '%1$s_SHOPS', 'columns': ['CITY']}],
      'lookups': [{'table': 'DEFAULT.%1$s_SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]
      """;
  private static final String BY_DAY = "'dimensions': ['D'], 'measures': ['COUNT(*)']";

  private final Installation site;
  private final Kylin kylin;
  private final Path folder;
  private String name;
  private Path facts;
  private Path shops;

  KeptRowsCases(Installation site, Path folder) {
    this.site = site;
    this.folder = folder;
    kylin = site.kylin();
  }

  /** Two days, a row without a date, and a shop that the lookup lacks. */
  private void create(String table) throws Exception {
    name = table;
    facts = Files.createDirectory(folder.resolve(name)).resolve("rows");
    shops = Files.createDirectory(folder.resolve(name + "_shops")).resolve("rows");
    Files.writeString(
        facts,
        "2024-01-01,1,a,1,x\n2024-01-01,2,\\N,2,x\n2024-01-02,1,a,4,x\n2024-01-02,9,b,8,x\n\\N,1,c,16,x\n");
    Files.writeString(shops, "1,Oslo\n2,Rome\n");
    site.hive(
        """
        create external table %1$s(d date, shop int, note string, v int, secret string) row format delimited fields terminated by ',' location '%2$s';
        create external table %1$s_shops(id int, city string) row format delimited fields terminated by ',' location '%3$s'
        """
            .formatted(name, facts.getParent(), shops.getParent()));
  }

  private void define(String cube) throws Exception {
    site.define(name, MODEL.formatted(name), cube, name, name + "_shops");
  }

  private BuildRequest range(String start, String end) {
    return new BuildRequest(name, start, end, false, Map.of(), "ADMIN");
  }

  /** Waits for a job and for those that follow it. */
  private void finish(Job submitted) throws Exception {
    Job job = kylin.jobs().await(submitted.id());
    assertThat(job.failure()).isNull();
    String next = Iterables.getLast(job.steps()).info().get(FollowUpPlanner.NEXT_JOB);
    if (next != null) {
      finish(kylin.jobs().get(next));
    }
  }

  private List<String> keptRows() throws IOException {
    List<String> rows = new ArrayList<>();
    for (Segment segment : site.segments(name)) {
      SegmentFiles files = kylin.workspace().files(segment.id());
      StoredCells.read(files, kylin.storage(), segment.contents().table())
          .rows()
          .forEach(row -> rows.add(row.values().toString()));
    }
    return rows;
  }

  private List<SegmentCompatibility> fits() throws IOException {
    DeclaredCube declared = kylin.catalog().cube(name);
    return site.segments(name).stream()
        .map(it -> kylin.optimizations().fitOf(it, declared))
        .toList();
  }

  private List<String> differences() throws Exception {
    return kylin.inspections().verify(name).stream()
        .flatMap(result -> result.found().differences().stream())
        .toList();
  }

  @Test
  void optimizeCubesKeptRowsAfterTheSourceHasGone() throws Exception {
    create("kept");
    define(BY_DAY + ", 'keep_rows': true");
    finish(kylin.builds().submit(range("2024-01-01", "2024-01-02")));
    // Rome leaves the lookup, and the first day's rows must follow the others to Bergen.
    Files.writeString(shops, "1,Bergen\n");
    finish(kylin.builds().submit(range(null, "2024-01-03")));
    assertThat(keptRows())
        .as("D, NOTE, SHOP and V; neither the hidden column nor the lookup's")
        .containsExactlyInAnyOrder(
            "[2024-01-01, a, 1, 1]",
            "[2024-01-01, null, 2, 2]",
            "[2024-01-02, a, 1, 4]",
            "[2024-01-02, b, 9, 8]",
            "[null, c, 1, 16]");

    define("'dimensions': ['D', 'CITY'], 'measures': ['COUNT(*)', 'SUM(V)'], 'keep_rows': ['V']");
    assertThat(fits()).containsOnly(SegmentCompatibility.NEEDS_KEPT_ROWS);
    site.hive("drop table kept; drop table kept_shops");
    finish(kylin.optimizations().submit(range(null, null)).orElseThrow());
    finish(kylin.merges().submit(range(null, null)));

    assertThat(fits())
        .containsExactly(SegmentCompatibility.UP_TO_DATE, SegmentCompatibility.UP_TO_DATE);
    assertThat(keptRows())
        .containsExactlyInAnyOrder(
            "[Bergen, 2024-01-01, 1]",
            "[Rome, 2024-01-01, 2]",
            "[Bergen, 2024-01-02, 4]",
            "[null, 2024-01-02, 8]",
            "[Bergen, null, 16]");
    String sql =
        "select city, sum(v) from kept %s join kept_shops on shop = id group by city order by 2";
    assertThat(kylin.queries().execute(QueryRequest.of("test", sql.formatted("left"))).rows())
        .hasToString("[[Rome, 2], [null, 8], [Bergen, 21]]");

    kylin.admin().rollback(name, null, "ADMIN");
    assertThat(site.segments(name)).hasSize(3);
    assertThat(keptRows()).hasSize(5);
  }

  @Test
  void aMeasureOfALookupKeepsTheValuesThatItWasBuiltWith() throws Exception {
    create("priced");
    String measures = "'measures': ['SUM(V * CHAR_LENGTH(CITY))'], 'keep_rows': true";
    define("'dimensions': ['D'], " + measures);
    finish(kylin.builds().submit(range("2024-01-01", "2024-01-03")));
    Files.writeString(shops, "1,Bergen\n2,Bergen\n");
    finish(kylin.staleness().refreshLookup(range(null, null), null));
    String sum =
        "select sum(v * char_length(city)) from priced left join priced_shops on shop = id";
    String asBuilt = "[[" + 4 * (1 + 2 + 4 + 16) + "]]";

    assertThat(answer(sum)).isEqualTo(asBuilt);
    assertThat(answer(sum + " where v > 0")).as("from rows").isEqualTo(asBuilt);
    define("'dimensions': ['D', 'NOTE', 'CITY'], " + measures.replace("[", "['SUM(V * V)', "));
    assertThat(fits()).containsOnly(SegmentCompatibility.NEEDS_KEPT_ROWS);
    finish(kylin.optimizations().submit(range(null, null)).orElseThrow());
    assertThat(answer(sum)).isEqualTo(asBuilt);
    assertThat(answer("select sum(v * v) from priced")).isEqualTo("[[341]]");
    assertThat(
            kylin.staleness().report(kylin.catalog().cube(name), kylin.cubes().get(name)).changes())
        .as("the new dimension has today's cities, but the measure has not")
        .hasSize(2)
        .allSatisfy((segment, changes) -> assertThat(changes).isNotEmpty());
  }

  @Test
  void anInnerJoinFindsTheSameRowsAfterOptimizeHasTakenChangedLookups() throws Exception {
    create("moved");
    Path lands = Files.createDirectory(folder.resolve("moved_lands"));
    Files.writeString(lands.resolve("rows"), "Oslo,Norway\nRome,Italy\n");
    site.hive(
        "create external table moved_lands(town string, land string) row format delimited fields terminated by ',' location '%s'"
            .formatted(lands));
    String model =
        """
        , 'lookups': [
          {'table': 'DEFAULT.MOVED_SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}},
          {'table': 'DEFAULT.MOVED_LANDS', 'join': {'type': 'left', 'primary_key': ['TOWN'], 'foreign_key': ['MOVED_SHOPS.CITY']}}]
        """;
    String cube = "'dimensions': [%s], 'measures': ['SUM(V)'], 'keep_rows': true";
    String[] tables = {"moved", "moved_shops", "moved_lands"};
    Files.writeString(shops, "1,Oslo\n2,Rome\n9,Rome\n");
    site.define(name, model, cube.formatted("'D'"), tables);
    finish(kylin.builds().submit(range(null, null)));
    // Every row had a match and a land. Now shop 9 has no match, and shop 2 a match without a land.
    Files.writeString(shops, "1,Oslo\n2,Rome\n9,Bergen\n");
    Files.writeString(lands.resolve("rows"), "Oslo,Norway\nRome,\\N\n");
    finish(kylin.staleness().refreshLookup(range(null, null), null));
    String sql =
        "select land, sum(v) from moved join moved_shops on shop = id join moved_lands on city = town group by land order by 2";
    assertThat(answer(sql)).isEqualTo("[[null, 2], [Norway, 21]]");

    site.define(name, model, cube.formatted("'D', 'LAND'"), tables);
    assertThat(fits()).containsOnly(SegmentCompatibility.NEEDS_KEPT_ROWS);
    finish(kylin.optimizations().submit(range(null, null)).orElseThrow());
    assertThat(answer(sql)).isEqualTo("[[null, 2], [Norway, 21]]");
  }

  private String answer(String sql) throws Exception {
    return kylin.queries().execute(QueryRequest.of("test", sql)).rows().toString();
  }

  @Test
  void rowsComeAndGoWithTheDefinitionAndVerifyComparesThem() throws Exception {
    create("turned");
    Files.writeString(facts, "2024-01-01,1,a,1,x\n2024-01-02,1,b,2,x\n2024-01-02,1,c,4,x\n");
    define(BY_DAY);
    finish(kylin.builds().submit(range("2024-01-01", "2024-01-02")));
    define(BY_DAY + ", 'keep_rows': ['NOTE', 'V', 'CITY'], 'sort_rows_by': ['NOTE']");
    finish(kylin.builds().submit(range(null, "2024-01-03")));

    assertThat(fits())
        .containsExactly(SegmentCompatibility.NEEDS_SOURCE, SegmentCompatibility.UP_TO_DATE);
    assertThat(keptRows())
        .as("no foreign key is kept, so the city is")
        .containsExactlyInAnyOrder("[Oslo, 2024-01-02, b, 2]", "[Oslo, 2024-01-02, c, 4]");
    assertThatThrownBy(() -> kylin.merges().submit(range(null, null)))
        .hasMessageContaining("Run `optimize ");

    Files.writeString(facts, "2024-01-01,1,a,1,x\n2024-01-02,1,b,4,x\n2024-01-02,1,c,2,x\n");
    assertThat(differences())
        .containsExactly("The kept rows have the source's values, but in other combinations.");

    String detail = "select note, v from turned where d = date '2024-01-02' order by v";
    assertThat(answer(detail)).isEqualTo("[[b, 2], [c, 4]]");
    define("'dimensions': ['D'], 'measures': ['RAW(V)']");
    assertThatThrownBy(() -> answer(detail)).isInstanceOf(UnanswerableException.class);
    assertThat(answer(detail.replace("note, ", ""))).isEqualTo("[[2], [4]]");

    define(BY_DAY);
    assertThatThrownBy(() -> answer(detail.replace("note, ", "")))
        .isInstanceOf(UnanswerableException.class);
    finish(kylin.merges().submit(range(null, null)));
    assertThat(keptRows()).isEmpty();
  }
}
