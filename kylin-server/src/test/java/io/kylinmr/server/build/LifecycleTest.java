package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.cleanup.Cleanup;
import io.kylinmr.cube.cleanup.Storehouse;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.service.BuildRequest;
import io.kylinmr.server.service.FollowUps;
import java.io.IOException;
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
    String next = Iterables.getLast(job.steps()).info().get(FollowUps.NEXT_JOB);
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

  /** Pitfalls 10, 12, 17 and 21: days around 1970, one of them empty, and a lookup that changes. */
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
    assertThat(answer(byName)).isEqualTo("[[old, 1], [closed, 2], [added, 4], [new, 8]]");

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
        .extracting(segment -> segment.contents().algorithm())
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
        .allMatch(garbage -> garbage.bytes() > 0 || garbage.kind() == Storehouse.Kind.HBASE_TABLE);
    List<String> live = site.segments("nightly").stream().map(Segment::id).toList();
    assertThat(kylin.storage().list())
        .map(Storehouse.Item::owner)
        .containsExactlyInAnyOrderElementsOf(live);
    assertThat(kylin.workspace().storehouses().get(0).list())
        .map(Storehouse.Item::owner)
        .containsExactlyInAnyOrderElementsOf(live);
    assertThatThrownBy(() -> kylin.admin().rollback("nightly", null, "ann"))
        .hasMessageContaining("no longer stored");
    assertThat(answer("select max(v) from visits")).isEqualTo("[[16]]");
    kylin.admin().drop("nightly", "ann");
  }
}
