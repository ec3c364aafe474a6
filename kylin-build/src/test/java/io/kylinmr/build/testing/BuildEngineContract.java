package io.kylinmr.build.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.build.BuildParts;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What builds may expect of any {@link BuildEngine}. Its source and its store are in memory by
 * default.
 */
public abstract class BuildEngineContract {
  private static final Map<String, String> SMALL_BLOCKS =
      Map.of("kylin.storage.cells-per-block", "50");

  @TempDir Path home;

  protected abstract BuildEngine engine();

  protected abstract Workspace workspace(Path folder);

  protected SegmentStore store() {
    return new MemorySegmentStore();
  }

  protected ListSource source(TestCube cube, int splits) {
    return new ListSource(cube, splits);
  }

  private StepByStep job(ListSource source, Operation.Kind kind, Extent extent) throws IOException {
    return new StepByStep(
        home,
        new BuildParts(source, engine(), store(), workspace(home)),
        SMALL_BLOCKS,
        kind,
        extent);
  }

  @ParameterizedTest
  @CsvSource({"5,700", "6,700", "7,0"})
  void everyCuboidEqualsAPlainGroupByThoughEachStepRunsTwice(long seed, int rows) throws Exception {
    TestCube all = RandomCubes.generate(seed, 700);
    TestCube cube = new TestCube(all.definition(), all.rows().stream().limit(rows).toList());
    StepByStep build = job(source(cube, 2), Operation.Kind.BUILD, Untimed.WHOLE);

    for (Step step : build.steps()) {
      build.run(step.name(), step.name()).run(step.name(), step.name());
    }

    new NaiveCube(cube).assertEquals(build.cells());
    assertThat(build.cube().readySegments().get(0).contents().sourceRows())
        .isEqualTo(cube.rows().size());
    assertThat(build.work().list("")).isEmpty();
  }

  protected static TestCube sums(long from, long to) {
    return new TestCube(
        TestCube.define(
            Stream.of("A", "B").map(name -> TestCube.key(TestCube.column(name, "int"))).toList(),
            null,
            List.of(TestCube.measure(Measure.Kind.SUM, TestCube.column("V", "bigint")))),
        LongStream.range(from, to).mapToObj(i -> List.<Object>of(i / 40, i % 9, i)).toList());
  }

  @Test
  void aMergeHasTheCellsOfAllItsSegmentsRows() throws Exception {
    job(source(sums(0, 500), 2), Operation.Kind.BUILD, new TimeRange(0, 1)).runAll();
    job(source(sums(500, 900), 1), Operation.Kind.BUILD, new TimeRange(1, 2)).runAll();

    StepByStep merge =
        job(source(sums(0, 0), 1), Operation.Kind.MERGE, new TimeRange(0, 2)).runAll();

    new NaiveCube(sums(0, 900)).assertEquals(merge.cells());
  }

  @Test
  void cubingAgainShowsWhetherTheRowsAreStillTheSame() throws Exception {
    ListSource source = source(sums(0, 500), 2);
    StepByStep build = job(source, Operation.Kind.BUILD, Untimed.WHOLE).runAll();
    assertThat(build.verify().differences()).isEmpty();

    source.change(sums(1, 500));
    assertThat(build.verify().differences())
        .contains("Cuboid 11 at F.A = 0, F.B = 0: ROWS is 5, but the source gives 4.");
    source.change(sums(100, 600));
    assertThat(build.verify().differences())
        .singleElement()
        .asString()
        .contains("the segment has no such value");
  }
}
