package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.SegmentStoreContract;
import io.kylinmr.build.testing.StepByStep;
import io.kylinmr.build.verify.Verification;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.plan.CubePartitions;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole builds on real MapReduce and real HBase. */
class SegmentBuildTest {
  private static final CubeDefinition SUMS =
      TestCube.define(
          Stream.of("A", "B").map(name -> TestCube.key(TestCube.column(name, "int"))).toList(),
          null,
          List.of(TestCube.measure(Measure.Kind.SUM, TestCube.column("V", "bigint"))));
  private static final TestCube THOUSAND_ONES =
      new TestCube(
          SUMS, LongStream.range(0, 1000).mapToObj(i -> List.<Object>of(0L, i % 10, 1L)).toList());

  @TempDir static Path folder;
  private static EmbeddedHBase hbase;
  private static HBaseStorage storage;

  @BeforeAll
  static void startHBase() throws IOException {
    // As a first start leaves it when it is killed at the worst moment.
    Files.createDirectories(folder.resolve("with space/data/MasterData/data/master/store"));
    Files.createFile(folder.resolve("with space/first-start-unfinished"));
    hbase = new EmbeddedHBase(folder.resolve("with space"));
    storage = new HBaseStorage(hbase, "ours", Settings.DEFAULTS);
  }

  @AfterAll
  static void stopHBase() throws IOException {
    hbase.close();
  }

  private static StepByStep build(ListSource source, Map<String, String> settings)
      throws IOException {
    return RealBuilds.whole(folder, storage, source, settings);
  }

  @Nested
  class Contract extends SegmentStoreContract {
    @Override
    protected SegmentStore store() {
      return storage;
    }

    @Override
    protected SharedFolder newFolder() {
      return EmbeddedHadoop.workspace(folder.resolve("contract"))
          .workFolder(UUID.randomUUID().toString());
    }

    @Override
    protected TaskContext task(Map<String, String> settings) {
      return HadoopTask.with(HadoopFolder.of(newFolder()).conf(), settings);
    }
  }

  @Test
  void keptRowsGetRegionsAndOutliveAnInterruptedLoad() throws Exception {
    TestCube cube = RandomCubes.generate(3, 4000).keepingRows();
    Map<String, String> small =
        Map.of(
            "kylin.engine.mr.mapper-input-rows", "200",
            "kylin.engine.mr.memory-budget-mb", "0.1",
            "kylin.storage.hbase.region-cut-gb", "0.00001",
            "kylin.storage.hbase.max-region-count", "2");
    StepByStep build = build(new ListSource(cube, 3), small).run("", "Load");

    // The first load has taken the files away.
    build.run("Load", "Update Cube Info");

    assertThat(build.number("Create HTable", "regions")).isEqualTo(2 + 2);
    assertThat(build.number("Store Kept Rows", "kept_bytes"))
        .as("worth a job")
        .isGreaterThan(128 * 200);
    assertThat(build.cells().rows()).isEqualTo(cube.rowsByName());
    assertThat(build.verify().differences()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"_runs-0", "kept-0.records"})
  void keptRowsThatAreLostOnTheWayFailTheBuild(String file) throws Exception {
    StepByStep build =
        build(
                new ListSource(THOUSAND_ONES.keepingRows(), 2),
                Map.of("kylin.engine.mr.mapper-input-rows", "500"))
            .run("", "Save Cuboid Statistics");
    assertThat(build.work().child("survey").exists(file)).isTrue();
    build.work().child("survey").child(file).delete();

    assertThatThrownBy(() -> build.run("Store Kept Rows", "Garbage"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("The kept rows are not the 1000 that there are");
  }

  private static boolean exists(String table) throws IOException {
    return storage.list().stream().anyMatch(stored -> stored.name().equals(table));
  }

  @ParameterizedTest(name = "seed {0} by {1} with {2}")
  @CsvSource({
    "0,inmem,none",
    "0,layer,gzip",
    "1,inmem,snappy",
    "1,layer,lz4",
    "2,inmem,none",
    "0,partitioned,none",
    "1,partitioned,gzip",
    "2,partitioned,none",
    "3,partitioned,none",
    "4,partitioned,none",
    "2,layer,none",
    "3,inmem,none",
    "3,layer,none",
    "4,inmem,none",
    "4,layer,none"
  })
  void everyCuboidEqualsAPlainGroupBy(long seed, String algorithm, String codec) throws Exception {
    TestCube cube = RandomCubes.generate(seed, 1500);
    StepByStep build =
        build(
                new ListSource(cube, 3),
                Map.of(
                    "kylin.cube.algorithm",
                    algorithm,
                    "kylin.engine.mr.memory-budget-mb",
                    "0.2",
                    "kylin.engine.mr.min-reducer-number",
                    "3",
                    "kylin.engine.mr.build-dict-in-reducer",
                    Boolean.toString(seed % 2 == 0),
                    "kylin.storage.cells-per-block",
                    seed == 2 ? "1" : "50",
                    "kylin.storage.hbase.compression-codec",
                    codec,
                    "kylin.storage.hbase.min-region-count",
                    "3"))
            .runAll();

    new NaiveCube(cube).assertEquals(build.cells());
    String cubing =
        Map.of("inmem", "Build Cube In-Mem", "partitioned", "Build Cube Partitioned")
            .getOrDefault(algorithm, "Build Base Cuboid");
    assertThat(List.of(build.number(cubing, "mappers"), build.number(cubing, "reducers")))
        .containsExactly(3, 3);
    assertThat(hbase.connection().getRegionLocator(TableName.valueOf(build.table())).getStartKeys())
        .hasNumberOfRows(3);
    assertThat(build.work().list("")).isEmpty();
  }

  @Test
  void theStepsHaveKylinsNamesAndEachIsSafeToRunTwice() throws Exception {
    StepByStep build =
        build(new ListSource(THOUSAND_ONES, 2), Map.of("kylin.cube.algorithm", "layer"));

    for (Step step : build.steps()) {
      build.run(step.name(), step.name()).run(step.name(), step.name());
    }
    build.runAll().discard();

    new NaiveCube(THOUSAND_ONES).assertEquals(build.cells());
    assertThat(build.steps())
        .extracting(Step::name)
        .containsExactly(
            "Create Intermediate Flat Hive Table",
            "Redistribute Flat Hive Table",
            "Materialize Hive View in Lookup Tables",
            "Extract Fact Table Distinct Columns",
            "Build Dimension Dictionary",
            "Save Cuboid Statistics",
            "Create HTable",
            "Build Base Cuboid",
            "Build N-Dimension Cuboid : level 1",
            "Build Cube In-Mem",
            "Build Cube Partitioned",
            "Convert Cuboid Data to HFile",
            "Load HFile to HBase Table",
            "Update Cube Info",
            "Hive Cleanup",
            "Garbage Collection on HDFS");
  }

  @Test
  void theBlocksOfManyPartitionedReducersAreGatheredIntoStorageOrder() throws Exception {
    TestCube cube =
        new TestCube(
            SUMS,
            LongStream.range(0, 9000).mapToObj(i -> List.<Object>of(i % 97, i % 89, i)).toList());
    StepByStep build =
        build(
                new ListSource(cube, 2),
                Map.of(
                    "kylin.cube.algorithm",
                    "partitioned",
                    "kylin.engine.mr.min-reducer-number",
                    "20",
                    "kylin.storage.hbase.min-region-count",
                    "3"))
            .run("Create Intermediate", "Load HFile")
            .run("Load HFile", "Garbage");

    new NaiveCube(cube).assertEquals(build.cells());
    assertThat(build.number("Build Cube Partitioned", "reducers"))
        .isGreaterThan(CubePartitions.MOST_INTERLEAVED_REDUCERS);
    assertThat(build.number("Convert Cuboid Data to HFile", "reducers")).isPositive();
  }

  @Test
  void aTaskThatDiesHalfwayNamesItsCauseAndItsRetryCountsEachRowOnce() throws Exception {
    ListSource source = new ListSource(THOUSAND_ONES, 2);
    StepByStep build =
        build(source, Map.of("kylin.engine.mr.memory-budget-mb", "0.0001"))
            .run("Create Intermediate", "Materialize");
    AtomicInteger batches = new AtomicInteger();
    source.inject(
        stream ->
            stream.peek(
                batch -> {
                  if (batches.incrementAndGet() == 8) {
                    throw new StackOverflowError("halfway");
                  }
                }));

    assertThatThrownBy(() -> build.run("Extract", "Garbage"))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("StackOverflowError: halfway");
    assertThat(build.cube().readySegments()).isEmpty();

    assertThat(build.run("Extract", "Garbage").cells().at(2, 0L)).containsExactly(1000L, 1000L);
  }

  @Test
  void aJobThatSucceedsWithoutItsOutputStopsTheBuild() throws Exception {
    ListSource source = new ListSource(THOUSAND_ONES, 2);
    StepByStep build = build(source, Map.of()).run("Create Intermediate", "Build Cube Partitioned");
    build.work().child("in-memory").delete();
    assertThatThrownBy(() -> build.run("Convert", "Garbage"))
        .hasMessageContaining("accounts for 0 rows, but there are 1000");

    build.work().child("survey").write("rows-1.records", new byte[0]);
    assertThatThrownBy(() -> build.run("Build Base", "Garbage"))
        .hasMessageContaining("is incomplete");

    source.inject(stream -> stream.limit(0));
    assertThatThrownBy(() -> build.run("Extract", "Garbage"))
        .hasMessageContaining("made with 1000 rows, but 0 were read");
    assertThat(build.cube().readySegments()).isEmpty();
  }

  @Test
  void anHFileThatWasCutShortIsMadeAgain() throws Exception {
    StepByStep build =
        build(new ListSource(THOUSAND_ONES, 2), Map.of()).run("Create Intermediate", "Convert");
    SharedFolder keys = build.work().child("in-memory").child("_loadable").child("k");
    keys.write(keys.list("").get(0), new byte[10]);

    new NaiveCube(THOUSAND_ONES).assertEquals(build.run("Load HFile", "Garbage").cells());
  }

  /** The old worker runs every step that it can, on other rows. */
  @Test
  void aWorkerThatWasShutOutCanNeitherPublishNorHarmItsSuccessor() throws Exception {
    ListSource source = new ListSource(THOUSAND_ONES, 1);
    StepByStep stalled = build(source, Map.of());
    StepByStep successor = stalled.takenOver().run("Create Intermediate", "Load HFile");
    assertThat(stalled.takenOver().table()).isEqualTo(successor.table());

    source.change(TestCube.of(SUMS, 1L, 1L, 10L));
    stalled.run("Create Intermediate", "Load HFile");
    assertThatThrownBy(() -> stalled.run("Update Cube", "Update Cube"))
        .hasMessageContaining("no longer holds its range");
    stalled.discard();

    successor.run("Update Cube", "Garbage");
    new NaiveCube(THOUSAND_ONES).assertEquals(successor.cells());
    assertThat(exists(stalled.table())).isFalse();
    assertThat(successor.takenOver().table()).isEqualTo(successor.table());
  }

  @Test
  void aRollbackIsSafeAfterTheLoadHasMovedItsFilesAndAfterPublishing() throws Exception {
    StepByStep build =
        build(new ListSource(THOUSAND_ONES, 1), Map.of()).run("Create Intermediate", "Load HFile");
    for (String step : List.of("Convert", "Create HTable", "Extract")) {
      new NaiveCube(THOUSAND_ONES).assertEquals(build.run(step, "Load HFile").cells());
    }
    Cube published = build.run("Update Cube", "Garbage").cube();
    for (Step step : build.steps()) {
      assertThat(build.run(step.name(), "Garbage").cube()).isEqualTo(published);
    }
    new NaiveCube(THOUSAND_ONES).assertEquals(build.cells());
  }

  /** HBase opens and closes a few files of its own meanwhile. */
  @Test
  void aHundredDictionaryBuildsThatFailMidwayLeaveNothingOpen() throws Exception {
    StepByStep build =
        build(new ListSource(THOUSAND_ONES, 1), Map.of("kylin.engine.mr.mapper-input-rows", "400"))
            .run("Create Intermediate", "Extract");
    SharedFolder survey = build.work().child("survey");
    String second = survey.list("part-").get(1);
    byte[] whole = survey.read(second);
    survey.write(second, Arrays.copyOf(whole, whole.length - 5));
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long files = system.getOpenFileDescriptorCount();
    int threads = Thread.activeCount();
    for (int failures = 0; failures < 100; failures++) {
      assertThatThrownBy(() -> build.run("Build Dimension", "Build Dimension"))
          .isInstanceOf(IOException.class);
    }
    assertThat(system.getOpenFileDescriptorCount()).isLessThan(files + 30);
    assertThat(Thread.activeCount()).isLessThan(threads + 30);
    new NaiveCube(THOUSAND_ONES).assertEquals(build.run("Extract", "Garbage").cells());
  }

  @Test
  void aDiscardedBuildLeavesNothing() throws Exception {
    StepByStep build =
        build(new ListSource(THOUSAND_ONES, 1), Map.of()).run("Create Intermediate", "Load HFile");

    build.discard();

    assertThat(build.cube().segments()).isEmpty();
    assertThat(exists(build.table())).isFalse();
    assertThat(build.work().list("")).isEmpty();
  }

  @Test
  void aBuildIsPublishedAfterAChangeOfMeasuresButNotOfRows() throws Exception {
    ListSource source = new ListSource(THOUSAND_ONES, 1);
    StepByStep build = build(source, Map.of()).run("Create Intermediate", "Load HFile");
    Step publish =
        build.steps().stream()
            .filter(step -> step.name().equals("Update Cube Info"))
            .findFirst()
            .orElseThrow();

    Model model = SUMS.model();
    source.change(
        TestCube.of(
            SUMS.over(
                new Model(model.name(), "F", model.fact(), List.of(), "V > 0", false, null))));
    assertThatThrownBy(() -> publish.action().run(build))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("changed while");

    source.change(TestCube.of(TestCube.define(SUMS.rowKey(), null, List.of())));
    publish.action().run(build);
    assertThat(build.cube().readySegments())
        .singleElement()
        .extracting(segment -> segment.contents().definition())
        .isEqualTo(SegmentFiles.fingerprint(SUMS));
  }

  @Test
  void aTableThatAKilledAttemptWasStillMakingIsReplaced() throws IOException {
    SegmentTable table = new SegmentTable("late", 2, SUMS.measureGroups(), Settings.DEFAULTS);
    AtomicInteger uses = new AtomicInteger();
    HBase finishingLate =
        new HBase() {
          @Override
          public Connection connection() throws IOException {
            // After the look for an earlier table, and before the new one is asked for.
            if (uses.incrementAndGet() == 3) {
              storage.createTable(
                  new SegmentTable("late", 3, SUMS.measureGroups(), Settings.DEFAULTS));
            }
            return hbase.connection();
          }

          @Override
          public void close() {}
        };

    new HBaseStorage(finishingLate, "ours", Settings.DEFAULTS).createTable(table);

    assertThat(
            hbase
                .connection()
                .getRegionLocator(TableName.valueOf(storage.tableName("late")))
                .getStartKeys())
        .hasNumberOfRows(2);
  }

  @Test
  void anotherInstallationsTableIsLeftAlone() throws IOException {
    new HBaseStorage(hbase, "theirs", Settings.DEFAULTS)
        .createTable(new SegmentTable("same", 2, SUMS.measureGroups(), Settings.DEFAULTS));

    assertThatThrownBy(() -> storage.dropTable("same")).isInstanceOf(ConflictException.class);
    assertThat(storage.hasTable("same")).isTrue();
  }

  @Test
  void verifySaysWhereTheSourceOrTheStorageHasChanged() throws Exception {
    ListSource source = new ListSource(TestCube.of(SUMS, 1L, 1L, 10L, 1L, 2L, 20L, 2L, 2L, 30L), 2);
    Settings ownTables = Settings.of(Map.of(StorageSettings.SHARED_MB.key(), "0"));
    StepByStep build =
        RealBuilds.whole(folder, new HBaseStorage(hbase, "ours", ownTables), source, Map.of())
            .runAll();
    assertThat(build.verify()).isEqualTo(new Verification(3, 7, 0, List.of()));

    source.change(TestCube.of(SUMS, 1L, 1L, 10L, 1L, 2L, 20L, 2L, 2L, 31L));
    assertThat(build.verify().differences())
        .hasSize(3)
        .contains("Cuboid 11 at F.A = 2, F.B = 2: SUM_V is 30, but the source gives 31.");
    source.change(TestCube.of(SUMS, 1L, 1L, 10L, 1L, 2L, 20L, 2L, 1L, 30L));
    assertThat(build.verify().differences())
        .contains(
            "Cuboid 11 at F.A = 2, F.B = 1: in the source, but not stored.",
            "Cuboid 11 at F.A = 2, F.B = 2: stored, but the source has no such rows.");
    source.change(TestCube.of(SUMS, 1L, 1L, 10L, 1L, 2L, 20L, 7L, 2L, 30L));
    assertThat(build.verify().differences())
        .containsExactly("The source has 7 in column F.A, but the segment has no such value.");
    source.change(TestCube.of(SUMS));
    assertThat(build.verify().differenceCount()).isEqualTo(1 + 7);

    source.change(TestCube.of(SUMS, 1L, 1L, 10L, 1L, 2L, 20L, 2L, 2L, 30L));
    try (Table table = hbase.connection().getTable(TableName.valueOf(build.table()))) {
      table.delete(new Delete(table.getScanner(new Scan().setOneRowLimit()).next().getRow()));
    }
    assertThat(build.verify().differences())
        .containsExactly(
            "Cuboid 01 at F.B = 1: in the source, but not stored.",
            "Cuboid 01 at F.B = 2: in the source, but not stored.");
  }

  @Test
  void segmentsSurviveARestartInAnotherFolder() throws Exception {
    StepByStep build = build(new ListSource(THOUSAND_ONES, 1), Map.of()).runAll();
    SegmentFiles files = build.files();

    hbase.close();
    hbase =
        new EmbeddedHBase(Files.move(folder.resolve("with space"), folder.resolve("moved here")));
    storage = new HBaseStorage(hbase, "ours", Settings.DEFAULTS);

    new NaiveCube(THOUSAND_ONES).assertEquals(StoredCells.read(files, storage, build.table()));
  }
}
