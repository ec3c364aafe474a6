package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.StepByStep;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Skewed keys and many values, on real MapReduce and HBase: no task gets much more than its share.
 */
class SkewTest {
  private static final int ROWS = 40_000;
  private static final int MAPPERS = 4;
  private static final int REDUCERS = 5;
  private static final double MOST_OVER_THE_MEAN = 1.3;
  private static final ColumnRef SHOP = TestCube.column("SHOP", "int");
  private static final ColumnRef VISITOR = TestCube.column("VISITOR", "string");
  private static final CubeDefinition VISITS =
      TestCube.define(
          List.of(TestCube.key(SHOP), TestCube.key(VISITOR)),
          SHOP,
          List.of(TestCube.measure(Measure.Kind.SUM, TestCube.column("AMOUNT", "bigint"))));

  @TempDir static Path folder;
  private static EmbeddedHBase hbase;
  private static HBaseStorage storage;

  @BeforeAll
  static void startHBase() throws IOException {
    hbase = new EmbeddedHBase(folder.resolve("hbase"));
    storage = new HBaseStorage(hbase, "ours", Settings.DEFAULTS);
  }

  @AfterAll
  static void stopHBase() throws IOException {
    hbase.close();
  }

  /**
   * One shop has nine rows in ten, one visitor a quarter, and the others' names nearly all start
   * alike.
   */
  private static TestCube visits(long seed) {
    Random random = new Random(seed);
    return new TestCube(
        VISITS,
        Stream.generate(
                () ->
                    Arrays.<Object>asList(
                        random.nextInt(10) > 0 ? 7L : random.nextLong(20),
                        random.nextInt(4) == 0
                            ? null
                            : (random.nextInt(50) > 0 ? "guest-" : "")
                                + Integer.toHexString(random.nextInt(1 << 20)),
                        random.nextLong(1000)))
            .limit(ROWS)
            .toList());
  }

  private static Map<String, String> settings(String algorithm, int regions) {
    return Map.of(
        "kylin.cube.algorithm",
        algorithm,
        "kylin.engine.mr.mapper-input-rows",
        "2000",
        "kylin.engine.mr.reduce-input-mb",
        "0.001",
        "kylin.engine.mr.max-reducer-number",
        Integer.toString(REDUCERS),
        "kylin.storage.cells-per-block",
        "100",
        "kylin.storage.hbase.min-region-count",
        Integer.toString(regions));
  }

  private static void assertEven(HadoopFolder output) throws IOException {
    List<Long> bytes = new ArrayList<>();
    for (String file : output.list("part-")) {
      bytes.add(output.child(file).bytes());
    }
    assertEven(output, bytes);
  }

  /** By what each reducer says that it wrote. */
  private static void assertEvenBlocks(HadoopFolder output) throws IOException {
    List<Long> bytes = new ArrayList<>();
    for (String file : output.list("_totals-")) {
      bytes.add(
          new ObjectMapper()
              .readTree(output.read(file)).findValues("bytes").stream()
                  .mapToLong(JsonNode::asLong)
                  .sum());
    }
    assertEven(output, bytes);
  }

  private static void assertEven(HadoopFolder output, List<Long> bytes) {
    long mean = bytes.stream().mapToLong(Long::longValue).sum() / REDUCERS;
    assertThat(bytes)
        .as(output.path().getName())
        .hasSize(REDUCERS)
        .allMatch(size -> size < mean * MOST_OVER_THE_MEAN);
  }

  @Test
  void reducersShareAColumnsValuesAndMakeTheDictionaryThatOneMakes() throws Exception {
    ListSource source = new ListSource(visits(1), MAPPERS);
    StepByStep one =
        RealBuilds.whole(folder, storage, source, Map.of())
            .run("Create Intermediate", "Build Dimension");
    assertThat(one.number("Extract Fact Table Distinct Columns", "reducers")).isOne();

    for (String inReducers : List.of("true", "false")) {
      Map<String, String> settings =
          Map.of(
              "kylin.engine.mr.mapper-input-rows",
              "100",
              "kylin.engine.mr.uhc-reducer-count",
              Integer.toString(REDUCERS),
              "kylin.engine.mr.build-dict-in-reducer",
              inReducers);
      StepByStep many =
          RealBuilds.whole(folder, storage, source, settings)
              .run("Create Intermediate", "Build Dimension");

      assertEven(HadoopFolder.of(many.work().child("survey")));
      for (String file : List.of("dictionary-0.bin", "dictionary-1.bin", "columns.json")) {
        assertThat(many.read(file)).as(file).isEqualTo(one.read(file));
      }
      many.work().child("survey").child("part-r-00004.records").delete();
      assertThatThrownBy(() -> many.run("Build Dimension", "Build Dimension"))
          .hasMessageContaining("is incomplete");
    }
  }

  @ParameterizedTest(name = "{0} into {1} regions")
  @CsvSource({
    "inmem,1,in-memory",
    "partitioned,1,in-memory",
    "partitioned,3,in-memory",
    "layer,3,level-0 level-1"
  })
  void reducersShareTheCellsOfOneShard(String algorithm, int regions, String outputs)
      throws Exception {
    TestCube cube = visits(regions);
    StepByStep build =
        RealBuilds.whole(
                folder, storage, new ListSource(cube, MAPPERS), settings(algorithm, regions))
            .run("Create Intermediate", "Update Cube Info");

    for (String output : outputs.split(" ", -1)) {
      assertEvenBlocks(HadoopFolder.of(build.work().child(output)));
    }
    new NaiveCube(cube).assertEquals(build.cells());
    assertThat(build.verify().differences()).isEmpty();
  }

  @Test
  void aMergeSharesOneShardAmongItsMappersAndItsReducers() throws Exception {
    Path home = folder.resolve("merge");
    List<List<Object>> rows = new ArrayList<>();
    for (int day = 0; day < 2; day++) {
      TestCube cube = visits(10 + day);
      rows.addAll(cube.rows());
      Map<String, String> settings = Map.of("kylin.storage.cells-per-block", "100");
      RealBuilds.in(
              home,
              storage,
              new ListSource(cube, 1),
              settings,
              Operation.Kind.BUILD,
              new TimeRange(day, day + 1))
          .runAll();
    }
    TestCube both = new TestCube(VISITS, rows);
    Map<String, String> settings = new HashMap<>(settings("auto", 2));
    settings.put("kylin.engine.mr.mapper-input-rows", "1000");

    StepByStep merge =
        RealBuilds.in(
                home,
                storage,
                new ListSource(both, 1),
                settings,
                Operation.Kind.MERGE,
                new TimeRange(0, 2))
            .run("Merge Cuboid Dictionary", "Update Cube Info");

    // Whole shards would give at most one mapper for each cuboid of each input.
    assertThat(merge.number("Merge Cuboid Data", "mappers")).isGreaterThan(2 * 3);
    assertEvenBlocks(HadoopFolder.of(merge.work().child("in-memory")));
    new NaiveCube(both).assertEquals(merge.cells());
  }
}
