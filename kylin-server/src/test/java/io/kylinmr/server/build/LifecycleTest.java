package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cube's life on real Hive, MapReduce and HBase. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class LifecycleTest {
  private static final String PARTITIONED = ", 'partition_desc': {'partition_date_column': 'D'}";
  private static final String USERS =
      "{'name': 'users', 'function': {'expression': 'COUNT_DISTINCT', 'parameter': {'type': 'column', 'value': 'WHO'}, 'returntype': 'bitmap'}}";

  private final SettableClock clock = new SettableClock();
  private Installation site;
  private Kylin kylin;

  @BeforeAll
  void open(@TempDir Path folder) throws Exception {
    site = new Installation(folder, clock);
    kylin = site.kylin();
    site.hive(
        """
        create table visits(d date, shop int, who string, v int) stored as orc;
        insert into visits values ('1969-12-30', 1, 'ann', 1), ('1969-12-30', 3, 'bob', 2),
          ('1970-01-01', 2, 'bob', 4), ('1970-01-01', 1, 'cy', 8), ('1970-01-02', 1, null, 16);
        """);
  }

  @AfterAll
  void close() throws IOException {
    site.close();
  }

  private static BuildRequest range(String cube, String start, String end) {
    return new BuildRequest(cube, start, end, false, Map.of(), "ann");
  }

  /** Waits for a job and for those that follow it, and returns their types. */
  private List<String> finish(Job submitted) throws Exception {
    Job job = kylin.jobs().await(submitted.id());
    assertThat(job.failure()).isNull();
    List<String> types = new ArrayList<>(List.of(job.request().type()));
    String next = Iterables.getLast(job.steps()).info().get(FollowUpPlanner.NEXT_JOB);
    if (next != null) {
      types.addAll(finish(kylin.jobs().get(next)));
    }
    return types;
  }

  private String answer(String sql) throws Exception {
    return kylin.queries().execute(QueryRequest.of("test", sql)).rows().toString();
  }

  private List<String> layout(String cube) throws IOException {
    return site.segments(cube).stream().map(segment -> segment.extent().toString()).toList();
  }

  /** Days around 1970, one of them empty, and a lookup that changes. */
  @Test
  void aMergeStoresWhatARebuildDoes() throws Exception {
    site.hive(
        "create table shops(id int, name string) stored as orc; insert into shops values (1, 'old'), (3, 'closed')");
    site.define(
        "merged",
        PARTITIONED
            + ", 'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]",
        "'dimensions': ['D', {'table': 'SHOPS', 'derived': ['NAME']}], 'measures': ['SUM(V)', "
            + USERS
            + "]",
        "visits",
        "shops");
    for (Job job : kylin.builds().backfill(range("merged", "1969-12-30", "1970-01-01"), "1d")) {
      finish(job);
    }
    site.hive("insert overwrite table shops values (1, 'new'), (2, 'added')");
    finish(kylin.builds().submit(range("merged", null, "1970-01-02")));
    String byName =
        "select name, sum(v) from visits left join shops on shop = id group by name order by 2";
    assertThat(answer("select count(distinct who) from visits")).isEqualTo("[[3]]");
    assertThat(answer(byName)).isEqualTo("[[closed, 2], [added, 4], [new, 9]]");

    site.hive("alter table visits rename to away");
    Job merge = kylin.merges().submit(range("merged", null, null));
    kylin.jobs().await(merge.id());
    site.hive("alter table away rename to visits");
    finish(merge);

    assertThat(layout("merged")).containsExactly("[1969-12-30, 1970-01-02)");
    assertThat(answer("select count(distinct who) from visits")).isEqualTo("[[3]]");
    assertThat(answer(byName)).isEqualTo("[[closed, 2], [added, 4], [new, 9]]");
    assertThat(answer("select name from shops order by id")).isEqualTo("[[new], [added]]");
    StoredCells merged = site.cells(kylin.jobs().get(merge.id()));
    Job refresh =
        kylin.jobs().await(kylin.builds().refresh(range("merged", "1969-12-31 16:00", "0")).id());
    assertThat(site.cells(refresh)).isEqualTo(merged);
    assertThat(layout("merged")).containsExactly("[1969-12-30, 1970-01-02)");
    kylin.admin().drop("merged", "ann");
  }

  @Test
  void undatedRowsCountAndBuildsKeepThemCurrent(@TempDir Path folder) throws Exception {
    Path rows =
        Files.writeString(
            folder.resolve("rows"),
            "2024-01-01,1\n\\N,10\n2024-01-02,100\n2024/01/02,1000\n,10000\n");
    site.hive(
        "create external table untidy(d string, n int) row format delimited fields terminated by ',' location '%s'"
            .formatted(folder));
    // Kylin's usual encoding for such a column takes no empty text.
    site.define(
        "untidy",
        PARTITIONED,
        "'dimensions': ['D'], 'measures': ['SUM(N)'], 'rowkey': {'rowkey_columns': [{'column': 'D', 'encoding': 'date'}]}",
        "untidy");

    Job first = site.build(range("untidy", "2024-01-01", "2024-01-03"));

    assertThat(warnings(first))
        .singleElement()
        .asString()
        .startsWith("3 rows have no date in UNTIDY.D.");
    assertThat(answer("select sum(n) from untidy")).isEqualTo("[[11111]]");
    assertThat(answer("select sum(n) from untidy where d is null")).isEqualTo("[[10]]");

    // One is given its date, and the year is built in which it used to sort.
    Files.writeString(rows, Files.readString(rows).replace("\\N", "2024-01-03"));
    finish(kylin.builds().submit(range("untidy", null, "2025-01-02")));

    assertThat(answer("select sum(n), count(*) from untidy")).isEqualTo("[[11111, 5]]");
    assertThat(answer("select count(*) from untidy where d is null")).isEqualTo("[[0]]");
    assertThat(kylin.lateRows().submit(range("untidy", null, null))).isEmpty();
    kylin.admin().drop("untidy", "ann");
  }

  private static List<String> warnings(Job job) {
    assertThat(job.failure()).isNull();
    return job.steps().stream().flatMap(step -> step.warnings().stream()).toList();
  }

  @Test
  void lateRowsAreTakenInAndExpiredDaysAreKept(@TempDir Path folder) throws Exception {
    site.hive(
        "create external table landing(n int) partitioned by (d date) location '%s'"
            .formatted(folder));
    site.define("landing", PARTITIONED, "'dimensions': ['D'], 'measures': ['SUM(N)']", "landing");
    land(folder, "2024-01-01", 1);
    land(folder, "2024-01-02", 2);
    finish(kylin.builds().submit(range("landing", "2024-01-01", "2024-01-04")));

    land(folder, "2024-01-03", 4);
    finish(kylin.builds().submit(range("landing", null, "2024-01-05")));
    assertThat(answer("select sum(n) from landing")).isEqualTo("[[7]]");

    // A second run on the same night has no time to add. Nor does it enable the cube.
    land(folder, "2024-01-04", 8);
    kylin.admin().change("landing", "ann", CubeChange::disable);
    finish(kylin.lateRows().submit(range("landing", null, null)).orElseThrow());
    assertThatThrownBy(() -> answer("select sum(n) from landing"))
        .hasMessageContaining("is disabled");
    kylin.admin().change("landing", "ann", CubeChange::enable);

    site.hive("alter table landing drop partition (d='2024-01-01')");
    Job refresh =
        kylin
            .jobs()
            .await(kylin.builds().refresh(range("landing", "2024-01-03", "2024-01-04")).id());
    assertThat(refresh.failure().toString())
        .contains("no rows left in [2024-01-01, 2024-01-02)", "--force");
    assertThat(answer("select sum(n) from landing")).isEqualTo("[[15]]");

    kylin.jobs().cancel(refresh.id());
    finish(
        kylin
            .builds()
            .refresh(
                new BuildRequest("landing", "2024-01-03", "2024-01-04", true, Map.of(), "ann")));
    assertThat(answer("select sum(n) from landing")).isEqualTo("[[14]]");
    kylin.admin().drop("landing", "ann");
  }

  private void land(Path table, String day, int n) throws Exception {
    Files.writeString(Files.createDirectory(table.resolve("d=" + day)).resolve("rows"), n + "\n");
    site.hive("alter table landing add partition (d='%s')".formatted(day));
  }

  @Test
  void aCubeMergesExpiresChangesAndLeavesOnlyItsLiveStorage() throws Exception {
    String upkeep = ", 'auto_merge_time_ranges': [172800000], 'retention_range': 172800000";
    site.define(
        "nightly",
        PARTITIONED,
        "'dimensions': ['D', 'SHOP'], 'measures': ['SUM(V)']" + upkeep,
        "visits");
    finish(kylin.builds().submit(range("nightly", "1969-12-30", "1969-12-31")));
    assertThat(finish(kylin.builds().submit(range("nightly", null, "1970-01-01"))))
        .containsExactly("BUILD", "MERGE");
    finish(kylin.builds().submit(range("nightly", null, "1970-01-03")));
    assertThat(layout("nightly")).containsExactly("[1970-01-01, 1970-01-03)");
    kylin.admin().rollback("nightly", null, "ann");
    assertThat(answer("select sum(v) from visits")).isEqualTo("[[31]]");

    site.define(
        "nightly",
        PARTITIONED,
        "'dimensions': ['SHOP'], 'measures': ['SUM(V)']" + upkeep,
        "visits");
    assertThat(finish(kylin.optimizations().submit(range("nightly", null, null)).orElseThrow()))
        .containsExactly("OPTIMIZE", "OPTIMIZE");
    assertThat(site.segments("nightly"))
        .extracting(segment -> segment.contents().algorithm().label())
        .containsOnly("optimize");
    assertThat(kylin.inspections().verify("nightly"))
        .allMatch(result -> result.found().differenceCount() == 0);
    site.define(
        "nightly",
        PARTITIONED,
        "'dimensions': ['SHOP'], 'measures': ['MAX(V)']" + upkeep,
        "visits");
    assertThatThrownBy(() -> answer("select max(v) from visits"))
        .hasMessageContaining("rebuild [1969-12-30, 1970-01-03)");
    finish(kylin.optimizations().submit(range("nightly", null, null)).orElseThrow());
    assertThat(answer("select max(v) from visits")).isEqualTo("[[16]]");
    assertThat(kylin.optimizations().submit(range("nightly", null, null))).isEmpty();

    assertThat(kylin.cleanup().list()).isEmpty();
    clock.advance(Duration.ofDays(7));
    List<Cleanup.Garbage> listed = kylin.cleanup().list();
    assertThat(kylin.cleanup().deleteDue())
        .isEqualTo(listed)
        .allMatch(
            garbage -> garbage.bytes() > 0 || garbage.kind() == CleanupTarget.Kind.HBASE_TABLE);
    List<String> live = site.segments("nightly").stream().map(Segment::id).toList();
    assertThat(kylin.storage().list())
        .map(CleanupTarget.Item::owner)
        .containsExactlyInAnyOrderElementsOf(live);
    assertThat(kylin.workspace().cleanupTargets().get(0).list())
        .map(CleanupTarget.Item::owner)
        .containsExactlyInAnyOrderElementsOf(live);
    assertThatThrownBy(() -> kylin.admin().rollback("nightly", null, "ann"))
        .hasMessageContaining("no longer stored");
    assertThat(answer("select max(v) from visits")).isEqualTo("[[16]]");
    kylin.admin().drop("nightly", "ann");
  }
}
