package io.kylinmr.server.build;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.testing.BuildEngineContract;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.StepByStep;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.engine.mr.MapReduceEngine;
import io.kylinmr.engine.spark.SparkEngine;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.build.CarriedRows.Fault;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.workspace.Workspace;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine on the real Spark of SPARK_HOME in local mode, and on real HBase. */
@Timeout(300)
class SparkEngineIT extends BuildEngineContract {
  static final String SPARK_CONF = "kylin.engine.spark-conf.";
  private static final String DISTINCT = "Extract Fact Table Distinct Columns";
  private static final String CUBING = "Build Cube with Spark";

  @TempDir static Path shared;
  private static EmbeddedHBase hbase;
  private static HBaseStorage storage;
  private static SparkEngine spark;

  /** Other tests of this JVM may have left their shared broker and databases running. */
  private static List<ProcessHandle> others;

  @TempDir Path folder;
  @TempDir Path marks;

  static String sparkHome() {
    return requireNonNull(System.getenv("SPARK_HOME"), "Set SPARK_HOME to a Spark 3.5");
  }

  @BeforeAll
  static void start() throws IOException {
    others = ProcessHandle.current().children().toList();
    hbase = new EmbeddedHBase(shared.resolve("hbase"));
    storage = new HBaseStorage(hbase, "ours", Settings.DEFAULTS);
    Path own = Files.createDirectories(shared.resolve("spark/events"));
    spark =
        SparkEngine.local(
            Settings.of(
                Map.of(
                    "kylin.engine.spark-home",
                    sparkHome(),
                    SPARK_CONF + "spark.master",
                    "local[2,2]",
                    SPARK_CONF + "spark.eventLog.enabled",
                    "true",
                    SPARK_CONF + "spark.eventLog.dir",
                    own.toString())),
            System.getenv(),
            own.getParent());
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
    hbase.close();
    assertThat(ProcessHandle.current().children()).isSubsetOf(others);
    assertThat(shared.resolve("spark").toFile().list()).containsExactly("events");
  }

  @Override
  protected BuildEngine engine() {
    return spark;
  }

  @Override
  protected Workspace workspace(Path home) {
    return EmbeddedHadoop.workspace(home);
  }

  @Override
  protected SegmentStore store() {
    return storage;
  }

  @Override
  protected ListSource source(TestCube cube, int splits) {
    return source(cube, splits, Fault.NONE);
  }

  private ListSource source(TestCube cube, int splits, Fault fault) {
    return new ListSource(cube, splits).readAs(now -> new CarriedRows(now, splits, fault, marks));
  }

  private StepByStep job(
      BuildEngine engine,
      ListSource source,
      Operation.Kind kind,
      Extent extent,
      Map<String, String> settings)
      throws IOException {
    return new StepByStep(
        folder, new BuildParts(source, engine, storage, workspace(folder)), settings, kind, extent);
  }

  private StepByStep build(ListSource source, Map<String, String> settings) throws IOException {
    return job(spark, source, Operation.Kind.BUILD, Untimed.WHOLE, settings);
  }

  @ParameterizedTest(name = "seed {0}, {1}, {2} reducers")
  @CsvSource({"1,partitioned,3", "2,layer,2", "3,inmem,3", "8,partitioned,17"})
  void everyAlgorithmMakesThePlainGroupBy(long seed, String algorithm, String reducers)
      throws Exception {
    TestCube cube = RandomCubes.generate(seed, 1500).keepingRows();

    StepByStep build =
        build(
                source(cube, 3),
                Map.of(
                    "kylin.cube.algorithm", algorithm,
                    "kylin.engine.mr.min-reducer-number", reducers,
                    "kylin.engine.mr.mapper-input-rows", "20",
                    "kylin.engine.mr.uhc-reducer-count", "2",
                    "kylin.engine.mr.memory-budget-mb", "0.1"))
            .runAll();

    new NaiveCube(cube).assertEquals(build.cells());
    assertThat(build.cells().rows()).isEqualTo(cube.rowsByName());
    assertThat(build.number(CUBING, "reducers")).isGreaterThan(1);
  }

  @ParameterizedTest(name = "merged by Spark: {0}")
  @CsvSource({"true,4", "false,9"})
  void segmentsOfBothEnginesMerge(boolean bySpark, long seed) throws Exception {
    TestCube all = RandomCubes.generate(seed, 600).keepingRows();
    int half = all.rows().size() / 2;
    TestCube first = new TestCube(all.definition(), all.rows().subList(0, half));
    TestCube second = new TestCube(all.definition(), all.rows().stream().skip(half).toList());
    BuildEngine mapReduce = MapReduceEngine.embedded();
    job(spark, source(first, 2), Operation.Kind.BUILD, new TimeRange(0, 1), Map.of()).runAll();
    job(mapReduce, source(second, 2), Operation.Kind.BUILD, new TimeRange(1, 2), Map.of()).runAll();

    StepByStep merge =
        job(
                bySpark ? spark : mapReduce,
                source(all, 1),
                Operation.Kind.MERGE,
                new TimeRange(0, 2),
                Map.of())
            .runAll();

    new NaiveCube(all).assertEquals(merge.cells());
    assertThat(merge.cells().rows()).isEqualTo(all.rowsByName());
  }

  @Test
  void aMapperThatFailsAndOneThatSucceedsTwiceCountOnce() throws Exception {
    TestCube cube = sums(0, 900).keepingRows();

    StepByStep build = build(source(cube, 3, Fault.FLAKY), Map.of()).runAll();

    assertThat(marks.toFile().list((in, name) -> name.matches("opened-[01]-.*")))
        .as("the attempts of the mappers that never fail")
        .hasSizeGreaterThan(2);
    assertThat(build.number(DISTINCT, "failed_attempts")).isGreaterThan(1);
    assertThat(build.number(DISTINCT, "source_records_count")).isEqualTo(900);
    new NaiveCube(cube).assertEquals(build.cells());
    assertThat(build.cells().rows()).isEqualTo(cube.rowsByName());
  }

  @Test
  void badInputIsBlamedInItsOwnWords() throws Exception {
    assertThatThrownBy(build(source(sums(0, 200), 2, Fault.BAD_INPUT), Map.of())::runAll)
        .isInstanceOf(InvalidInputException.class)
        .hasMessage("Line 7 has no date. Mend it.");
  }

  @Test
  void aFailedTaskGivesItsOwnErrorAndNotThatOfOneThatWasKilled() throws Exception {
    assertThatThrownBy(build(source(sums(0, 200), 2, Fault.BROKEN), Map.of())::runAll)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("failed: java.io.IOException: The disk is on fire.");
  }

  @Test
  void aTaskThatHangsTimesOut() throws Exception {
    Map<String, String> settings =
        Map.of("kylin.engine.mr.config-override.mapreduce.task.timeout", "2000");

    assertThatThrownBy(build(source(sums(0, 200), 1, Fault.STALLED), settings)::runAll)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("A task read and wrote nothing for 2000 ms.");
  }

  @Test
  void aRunningApplicationIsOnLoopbackHidesSecretsAndEndsWithACancel() throws Exception {
    FutureTask<StepByStep> steps =
        new FutureTask<>(build(source(sums(0, 200), 2, Fault.STALLED), Map.of())::runAll);
    Thread thread = new Thread(steps);
    thread.start();
    ProcessHandle driver;
    try {
      while (!Files.exists(marks.resolve("stalled"))) {
        assertThat(steps).isNotDone();
        Thread.sleep(20);
      }
      driver = ProcessHandle.of(Long.parseLong(Files.readString(marks.resolve("stalled")))).get();
      Path proc = Path.of("/proc/" + driver.pid());

      assertThat(listeningAddresses(proc)).isNotEmpty().allMatch(it -> it.endsWith("0100007F"));
      List<Path> files = new ArrayList<>(List.of(proc.resolve("cmdline"), proc.resolve("environ")));
      for (Path root : List.of(shared.resolve("spark"), folder)) {
        com.google.common.io.Files.fileTraverser()
            .breadthFirst(root.toFile())
            .forEach(file -> files.add(file.toPath()));
      }
      assertThat(files).anyMatch(file -> file.endsWith("spark.properties"));
      assertThat(files).anyMatch(file -> file.getParent().endsWith("events"));
      assertThat(files).noneMatch(SparkEngineIT::hasPassword);
    } finally {
      thread.interrupt();
    }

    assertThatThrownBy(steps::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(driver.isAlive()).isFalse();
  }

  private static boolean hasPassword(Path file) {
    try {
      return Files.readString(file, ISO_8859_1).contains(CarriedRows.PASSWORD);
    } catch (IOException folderOrGone) {
      return false;
    }
  }

  /** In the kernel's hex. */
  private static List<String> listeningAddresses(Path proc) throws IOException {
    Set<String> sockets = new HashSet<>();
    try (Stream<Path> open = Files.list(proc.resolve("fd"))) {
      for (Path link : open.toList()) {
        try {
          sockets.add(Files.readSymbolicLink(link).toString());
        } catch (IOException closedMeanwhile) {
          sockets.add("");
        }
      }
    }
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(proc.resolve("net/tcp"), proc.resolve("net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line);
        if (fields.get(3).equals("0A") && sockets.contains("socket:[" + fields.get(9) + "]")) {
          addresses.add(fields.get(1).replaceFirst(":.*", ""));
        }
      }
    }
    return addresses;
  }

  @Test
  void doctorsProbeRunsATask() throws Exception {
    assertThat(spark.probe(workspace(folder).workFolder("probe")))
        .startsWith("Version 3.5.")
        .contains("A task ran in local mode, with Java " + System.getProperty("java.version"));
  }
}
