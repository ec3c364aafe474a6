package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.build.SegmentPlanner;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.service.build.BuildRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Bad source data ends a job in ERROR with its cause, changes nothing, and can be resumed once
 * mended.
 */
abstract class BadSourceCases {
  private static final String JOIN =
      ", 'lookups': [{'table': 'DEFAULT.%s', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['D']}}]";
  private static final String SUM_BY_D = "'dimensions': ['D'], 'measures': ['COUNT(*)', 'SUM(V)']";

  private final Path folder;
  private final Installation site;

  BadSourceCases(Installation site, Path folder) {
    this.site = site;
    this.folder = folder;
  }

  private void create(String table, String columns, String... rows) throws Exception {
    fill(table, rows);
    site.hive(
        "CREATE EXTERNAL TABLE %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '%s'"
            .formatted(table, columns, folder.resolve(table)));
  }

  private void fill(String table, String... rows) throws IOException {
    Files.write(Files.createDirectories(folder.resolve(table)).resolve("rows"), List.of(rows));
  }

  private Job assertFails(String cube, String... words) throws Exception {
    List<Segment> before = site.segments(cube);
    Job job = site.build(cube, Map.of());
    assertThat(job.status()).isEqualTo(Status.ERROR);
    assertThat(job.failure().message()).contains(words).doesNotContain("Exception");
    assertThat(site.segments(cube)).isEqualTo(before);
    return job;
  }

  @Test
  void aDuplicateLookupKeyNeverDoublesRows() throws Exception {
    create("facts", "d int, v int", "1,10", "2,20", "3,30");
    create("names", "id int, name string", "1,a", "1,b", "2,c");
    site.define(
        "twice",
        JOIN.formatted("NAMES"),
        "'dimensions': [{'table': 'NAMES', 'derived': ['NAME']}], 'measures': ['COUNT(*)', 'SUM(V)']",
        "facts",
        "names");

    Job job = assertFails("twice", "DEFAULT.NAMES", "(ID) = (1)");
    fill("names", "1,a", "2,c");

    assertThat(site.cells(site.resume(job)).cuboid(1))
        .isEqualTo(Map.of(List.of(1L), List.of(1L, 10L), List.of(2L), List.of(1L, 20L)));
    assertThat(site.kylin().jobs().get(job.id()).warnings())
        .containsExactly("The inner join to NAMES dropped 1 row that had no match.");
    assertThat(site.segments("twice").get(0).contents().droppedByJoin())
        .isEqualTo(Map.of("NAMES", 1L));
    fill("names", "1,renamed", "2,c", "4,new");
    assertThat(site.kylin().inspections().verify("twice").get(0).found().differences())
        .containsExactly(
            "The snapshot of DEFAULT.NAMES has (ID, NAME) = (1, 'a'), but the source now has other values for that key. Refresh the lookup.");
    Job snapshots =
        site.kylin()
            .staleness()
            .refreshLookup(new BuildRequest("twice", null, null, false, Map.of(), "ADMIN"), null);
    assertThat(site.kylin().jobs().await(snapshots.id()).failure()).isNull();
    assertThat(site.kylin().inspections().verify("twice").get(0).found().differences()).isEmpty();
  }

  @ParameterizedTest(name = "{1} keys joined to the text {3} and {4}")
  @CsvSource({
    "marker,string,NA,NA,NA",
    "zeros,bigint,7,7,007",
    "spelled_days,date,2024-01-05,2024-01-05,2024-1-5"
  })
  void keysThatOnlyTheJoinSeesAsEqualAreDuplicatesToo(
      String name, String type, String fact, String key, String twin) throws Exception {
    create(name, "d " + type + ", v int", fact + ",10");
    create(name + "_names", "id string, name string", key + ",a", twin + ",b");
    site.define(
        name,
        JOIN.formatted(name + "_names"),
        SUM_BY_D + ", 'null_string': ['NA']",
        name,
        name + "_names");

    site.kylin().jobs().cancel(assertFails(name, "_NAMES has more than one row", "(ID) = ('").id());
  }

  @Test
  void aDuplicateThatIsGoneByTheSnapshotHasStillDoubledRows() throws Exception {
    create("racing", "d int, v int", "1,10", "2,5");
    create("mended", "id int, name string", "1,a", "1,b", "2,c");
    site.define(
        "racing",
        JOIN.formatted("MENDED"),
        SUM_BY_D + ", 'override_kylin_properties': {'kylin.source.hive.input': 'orc'}",
        "racing",
        "mended");
    Job job = assertFails("racing", "DEFAULT.MENDED");
    fill("mended", "1,a", "2,c");

    // As after a crash, the job goes on with the flat table that it had made.
    Step dictionaries =
        new SegmentPlanner(
                site.kylin().catalog(),
                site.kylin().cubes(),
                site.kylin().parts(),
                site.kylin().settings(),
                Clock.systemUTC())
            .plan(job.request()).steps().stream()
                .filter(step -> step.name().equals("Build Dimension Dictionary"))
                .findFirst()
                .orElseThrow();
    StepContext unwatched =
        (StepContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StepContext.class},
                (context, method, arguments) -> null);

    assertThatThrownBy(() -> dictionaries.action().run(unwatched))
        .hasMessageContaining("1 more rows than the fact table has");
    assertThat(site.cells(site.resume(job)).at(1, 1L)).containsExactly(1L, 10L);
  }

  @Test
  void aResumedJobHasHiveCopyALookupAgain() throws Exception {
    create("stopovers", "d int, v int", "1,10", "2,5", "3,1");
    create("headed", "id int, name string", "id,name", "1,a", "1,b");
    site.hive("ALTER TABLE headed SET TBLPROPERTIES ('skip.header.line.count'='1')");
    site.define("stopovers", JOIN.formatted("HEADED"), SUM_BY_D, "stopovers", "headed");
    Job failed = assertFails("stopovers", "DEFAULT.HEADED", "(ID) = (1)");
    fill("headed", "id,name", "1,a", "2,c");

    Job job = site.resume(failed);

    assertThat(site.cells(job).cuboid(1))
        .isEqualTo(Map.of(List.of(1L), List.of(1L, 10L), List.of(2L), List.of(1L, 5L)));
    assertThat(job.steps().get(0).info()).as("the mappers count").doesNotContainKey("rows");
  }

  @Test
  void aNullStringDoesNotUndoAJoin() throws Exception {
    create("trips", "d string, v int", "NA,10", "FR,5");
    create("lands", "id string, name string", "NA,Namibia", "FR,NA");
    site.define(
        "trips", JOIN.formatted("LANDS"), SUM_BY_D + ", 'null_string': ['NA']", "trips", "lands");
    site.build("trips", Map.of());

    assertThat(
            site.kylin()
                .queries()
                .execute(
                    QueryRequest.of(
                        "test",
                        "select name, sum(v) from trips join lands on d = id group by name order by 2"))
                .rows())
        .containsExactly(Arrays.asList(null, "5"), List.of("Namibia", "10"));
  }

  @Test
  void anOverflowingSumLeavesTheOldSegmentServing() throws Exception {
    create("huge", "d int, v bigint", "1,5", "1,6");
    site.define("huge", "", SUM_BY_D, "huge");
    Job first = site.build("huge", Map.of());
    fill("huge", "1," + Long.MAX_VALUE, "1,1");

    Job job = assertFails("huge", "HUGE.V", "9223372036854775808");
    assertThat(site.cells(first).at(1, 1L)).containsExactly(2L, 11L);
    fill("huge", "1," + Long.MAX_VALUE, "1,-1");

    assertThat(site.cells(site.resume(job)).at(1, 1L)).containsExactly(2L, Long.MAX_VALUE - 1);
    assertThat(site.segments("huge")).hasSize(1);
  }

  @ParameterizedTest(name = "{1} over {3}")
  @CsvSource({"string,fixed_length:4,fixed_length:5,shop1,shop2", "int,integer:1,integer:2,300,44"})
  void aValueTooLargeForItsEncodingBuildsOnceThatIsWidened(
      String type, String narrow, String wide, String bad, String other) throws Exception {
    String name = "narrow_" + type;
    String fields =
        SUM_BY_D + ", 'rowkey': {'rowkey_columns': [{'column': 'D', 'encoding': '%s'}]}";
    create(name, "d " + type + ", v int", bad + ",1", other + ",2");
    site.define(name, "", fields.formatted(narrow), name);

    Job job = assertFails(name, name.toUpperCase(Locale.ROOT) + ".D", bad, narrow);
    site.define(name, "", fields.formatted(wide), name);

    assertThat(site.cells(site.resume(job)).cuboid(1).keySet())
        .map(key -> key.get(0).toString())
        .containsExactlyInAnyOrder(bad, other);
  }

  @Test
  void aMissingTableThenAMissingColumnAreNamed() throws Exception {
    create("gone", "d int, v int", "1,7");
    site.define("gone", "", SUM_BY_D, "gone");
    List<TableName> before = site.kylin().hive().tables("default");
    site.hive("DROP TABLE gone");

    Job job = assertFails("gone", "DEFAULT.GONE");
    create("gone", "d int", "1,7");
    assertThat(site.resume(job).failure().message()).contains("DEFAULT.GONE", " V");
    site.hive("ALTER TABLE gone ADD COLUMNS (v int)");

    assertThat(site.cells(site.resume(job)).at(1, 1L)).containsExactly(1L, 7L);
    assertThat(site.kylin().hive().tables("default")).isEqualTo(before);
  }

  @Test
  void aRebuildThatWouldLoseMostRowsNeedsForce() throws Exception {
    create("expired", "d int, v int", "1,1", "1,1", "1,1");
    site.define("expired", "", SUM_BY_D, "expired");
    site.build("expired", Map.of());
    fill("expired", "1,1");

    site.kylin().jobs().cancel(assertFails("expired", "3 source rows with only 1", "--force").id());

    assertThat(
            site.cells(site.build(new BuildRequest("expired", null, null, true, Map.of(), "ADMIN")))
                .at(1, 1L))
        .containsExactly(1L, 1L);
  }
}
