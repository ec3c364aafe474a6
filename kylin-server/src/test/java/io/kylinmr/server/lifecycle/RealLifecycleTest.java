package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.build.verify.CubeVerifier;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.job.Job;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.cube.Inspections;
import io.kylinmr.service.home.WarmUp;
import io.kylinmr.source.hive.HiveSource;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The model's sequences, and the races of jobs and cleanup, on real Hive, MapReduce and HBase.
 * {@code -Dlifecycle.real.seeds=20} runs more sequences.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 1, unit = TimeUnit.HOURS)
class RealLifecycleTest {
  private static final String CUBE = "c";
  private static final Shape SUMS =
      new Shape(
          EnumSet.of(Shape.Dimension.D, Shape.Dimension.SHOP),
          EnumSet.of(Shape.Total.ROWS, Shape.Total.SUM),
          Shape.Joined.NONE,
          true);

  private RealBackend real;
  private Site site;

  @BeforeAll
  void open(@TempDir Path folder) throws Exception {
    real = new RealBackend(folder);
    site = new Site(real);
  }

  @AfterEach
  void clear() throws Exception {
    site.clear();
    // A look-alike passes for an Apache Kylin's table, beside which nothing is built.
    new HBaseShell(real.hbase).dropAll();
  }

  @AfterAll
  void close() throws IOException {
    site.close();
    real.close();
  }

  /** Day n has one visit, whose V is 2 to the power of n. */
  private void define(Rules rules) throws IOException {
    real.fill(
        new SourceData(
            IntStream.range(0, 4)
                .mapToObj(day -> new SourceData.Visit(day, 1, "web", "ann", 1L << day))
                .toList(),
            Map.of()));
    site.define(CUBE, SUMS, rules);
  }

  /** With a flat table, so that there is one to spare or to clean up. */
  private Job submit(int from, int to) throws IOException {
    BuildRequest plain = Site.request(CUBE, new Days(from, to), false);
    return site.builds.submit(
        new BuildRequest(
            plain.cube(),
            plain.start(),
            plain.end(),
            false,
            Map.of(HiveSettings.INPUT.key(), "orc"),
            plain.submitter()));
  }

  private static String segmentOf(Job job) {
    return SegmentBuild.from(job.request()).segmentId();
  }

  private List<String> sum() throws Exception {
    return new Question.Totals(Shape.Total.SUM, null, Shape.Joined.NONE, null).askOf(site.engine);
  }

  @Test
  void randomSequencesAgreeWithTheModel() {
    assertThat(
            Sequence.runAll(
                    site,
                    Long.getLong("lifecycle.first", 0),
                    Integer.getInteger("lifecycle.real.seeds", 2),
                    14)
                .elementSet())
        .contains("query", "finish build");
  }

  @Test
  void racingJobsKeepTheirRangesAndACancelledAutoMergeStaysCancelled() throws Exception {
    define(new Rules(List.of(2), 0, 0, 7));
    Job earlier = submit(0, 1);
    Job later = Iterables.getOnlyElement(acceptedOf(new Days(1, 2), new Days(1, 2)));
    site.prepare(earlier.id());
    assertThatThrownBy(() -> site.admin.change(CUBE, Site.USER, CubeChange::purge))
        .hasMessageContaining(earlier.id());
    assertThatThrownBy(() -> site.admin.drop(CUBE, Site.USER)).hasMessageContaining(earlier.id());

    site.finish(later.id());
    site.finish(earlier.id());
    assertThat(sum()).containsExactly("[3]");

    String merge = site.cubes.get(CUBE).jobOn(Untimed.WHOLE).orElseThrow().jobId();
    assertThat(site.prepare(merge).request().type()).isEqualTo("MERGE");
    site.jobs.cancel(merge);
    assertThatThrownBy(() -> site.jobs.resume(merge)).isInstanceOf(ConflictException.class);
    Job third = submit(2, 3);
    site.finish(third.id());

    assertThat(site.jobs.liveRequests()).isEmpty();
    assertThat(site.merges.autoMerge(CUBE)).isEmpty();
    assertThat(sum()).containsExactly("[7]");
    site.assertStoresOnly(
        List.of(segmentOf(earlier), segmentOf(later), segmentOf(third)), Set.of());
  }

  /** Submits builds at the same moment. */
  private List<Job> acceptedOf(Days... ranges) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(ranges.length);
    List<Future<Job>> outcomes =
        threads.invokeAll(
            Stream.of(ranges)
                .<Callable<Job>>map(days -> () -> submit(days.from(), days.to()))
                .toList());
    threads.shutdown();
    List<Job> accepted = new ArrayList<>();
    for (Future<Job> outcome : outcomes) {
      try {
        accepted.add(outcome.get());
      } catch (ExecutionException refused) {
        assertThat(refused).hasCauseInstanceOf(ConflictException.class);
      }
    }
    return accepted;
  }

  @Test
  void cleanupSparesABuildThatEndsMeanwhileAndAJobThatCanBeResumed() throws Exception {
    define(Rules.NONE);
    Job ending = submit(0, 1);
    Job failed = submit(1, 2);
    site.prepare(ending.id());
    site.fail(failed.id(), false);
    String garbage = UUID.randomUUID().toString();
    real.workspace.workFolder(garbage).write("left", new byte[1]);
    site.clock.advance(Duration.ofDays(100));

    assertThat(
            site.cleanupThat(() -> Assertions.assertDoesNotThrow(() -> site.finish(ending.id())))
                .deleteAll())
        .isNotEmpty()
        .allMatch(gone -> gone.name().contains(garbage));

    for (CleanupTarget.Kind kind : CleanupTarget.Kind.values()) {
      assertThat(site.owners(kind))
          .as(kind.label())
          .contains(segmentOf(failed))
          .doesNotContain(garbage);
    }
    assertThat(sum()).containsExactly("[1]");
    site.jobs.resume(failed.id());
    site.finish(failed.id());
    assertThat(sum()).containsExactly("[3]");
    site.assertStoresOnly(List.of(segmentOf(ending), segmentOf(failed)), Set.of());
  }

  @Test
  void cleanupTakesOnlyWhatThisInstallationMade() throws Exception {
    define(Rules.NONE);
    String ours = UUID.randomUUID().toString();
    String theirs = UUID.randomUUID().toString();
    leaveTables(ours, real.source, real.storage);
    leaveTables(
        theirs,
        new HiveSource(real.hive, "theirs", HiveFilters::write),
        new HBaseStorage(real.hbase, "theirs", Settings.DEFAULTS));
    String flat = flatTableOf(ours);
    String lookAlike = flatTableOf(UUID.randomUUID().toString());
    String tags =
        real.hive
            .describe(TableName.parse(flat))
            .orElseThrow()
            .properties()
            .get("kylinmr.owner.v1");
    real.hive.run("create table %s (n int)".formatted(lookAlike));
    real.hive.run(
        "create table %s_COPY (n int) tblproperties ('kylinmr.owner.v1'=%s)"
            .formatted(flat, HiveSql.literal(tags)));
    real.workspace.workFolder("notes").write("todo", new byte[1]);
    HBaseShell shell = new HBaseShell(real.hbase);
    shell.copy(real.storage.tableName(ours), "KYLIN_COPY000000");
    shell.create("KYLIN_UNTAGGED00");

    assertThat(site.cleanup.deleteAll())
        .map(Cleanup.Garbage::name)
        .containsExactly(real.storage.tableName(ours), "DEFAULT." + flat);

    assertThat(shell.tables())
        .containsExactlyInAnyOrder(
            real.storage.tableName(theirs), "KYLIN_COPY000000", "KYLIN_UNTAGGED00");
    assertThat(real.hive.tables("DEFAULT"))
        .map(TableName::name)
        .contains(flatTableOf(theirs), lookAlike, flat + "_COPY")
        .doesNotContain(flat);
    assertThat(real.workspace.workFolder("notes").exists("todo")).isTrue();
  }

  private static String flatTableOf(String id) {
    return "KYLIN_INTERMEDIATE_" + id.replace('-', '_').toUpperCase(Locale.ROOT);
  }

  private void leaveTables(String id, Source source, HBaseStorage storage) throws Exception {
    CubeDefinition cube = site.catalog.cube(CUBE).definition();
    StepContext unwatched =
        proxy(
            StepContext.class,
            (self, method, arguments) -> method.getReturnType() == boolean.class ? false : null);
    source.createFlatTable(
        FlatTable.of(id, cube, new TimeRange(0, Days.MILLIS), Settings.DEFAULTS), unwatched);
    storage.createTable(new SegmentTable(id, 2, cube.measureGroups(), Settings.DEFAULTS));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private Inspections inspections(Source source) {
    return new Inspections(
        site.catalog,
        site.cubes,
        real.workspace,
        new CubeVerifier(real.parts(source), real.totals),
        new WarmUp(List.of()));
  }

  @Test
  void whatAVerifyMakesIsSparedWhileItRunsAndCollectedIfItIsKilled() throws Exception {
    define(Rules.NONE);
    Job job = submit(0, 1);
    site.finish(job.id());
    Source dying =
        proxy(
            Source.class,
            (self, method, arguments) -> {
              if (method.getName().equals("drop")) {
                assertThat(site.cleanup.deleteAll()).isEmpty();
                throw new IOException("Killed");
              }
              return method.invoke(real.source, arguments);
            });
    assertThatThrownBy(() -> inspections(dying).verify(CUBE)).hasMessage("Killed");

    assertThat(site.cleanup.deleteDue())
        .map(Cleanup.Garbage::kind)
        .containsExactly(CleanupTarget.Kind.FLAT_TABLE, CleanupTarget.Kind.WORKING_FILES);
    site.assertStoresOnly(List.of(segmentOf(job)), Set.of());
  }

  /**
   * A list of size 1 keeps 50 keys. Each day has the same 80, in opposite orders but for the best.
   */
  @Test
  void aMergeOfTopListsThatLostKeysStillProvesItsLeaderAndVerifies() throws Exception {
    real.fill(
        new SourceData(
            IntStream.range(0, 160)
                .mapToObj(
                    row ->
                        new SourceData.Visit(
                            row / 80,
                            1,
                            "web",
                            "user" + row % 80,
                            row % 80 == 7 ? 1000 : row < 80 ? row : 2 * (160 - row)))
                .toList(),
            Map.of()));
    List<DefinitionFile> files = new ArrayList<>(SUMS.files(CUBE, ""));
    files.set(
        files.size() - 1,
        new DefinitionFile(
            "cube.json",
            """
        {"name": "c", "model_name": "m", "dimensions": ["SHOP"],
         "measures": [{"name": "TOP", "function": "TOP_N(V, WHO)", "returntype": "topn(1)"}]}
        """));
    site.catalog.apply(files, Site.PROJECT, false);
    site.finish(submit(0, 1).id());
    site.finish(submit(1, 2).id());

    site.finish(site.merges.submit(Site.request(CUBE, Days.ALL, false)).id());

    QueryResult best =
        site.engine.execute(
            QueryRequest.of(
                Site.PROJECT,
                "select who, sum(v) from visits group by who order by 2 desc limit 1"));
    assertThat(best.rows()).hasToString("[[user7, 2000]]");
    assertThat(best.approximate()).isFalse();
    assertThat(inspections(real.source).verify(CUBE))
        .singleElement()
        .satisfies(result -> assertThat(result.found().differences()).isEmpty());
  }
}
