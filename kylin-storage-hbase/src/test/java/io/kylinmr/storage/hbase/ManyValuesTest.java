package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.StepByStep;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Five million distinct values on real MapReduce and HBase, in the server's heap of 3 GB. */
class ManyValuesTest {
  private static final int VALUES = 5_000_000;
  private static final ColumnRef VISITOR = TestCube.column("VISITOR", "string");
  private static final CubeDefinition VISITS =
      TestCube.define(
          List.of(TestCube.key(TestCube.column("SITE", "bigint")), TestCube.key(VISITOR)),
          null,
          List.of(TestCube.measure(Measure.Kind.EXACT_COUNT_DISTINCT, VISITOR)));
  private static final long BY_SITE = 0b10;
  private static final long BY_VISITOR = 0b01;

  /** Multiplying by an odd number scrambles the rows, and makes no two alike. */
  private static int visitorOf(int row) {
    return row * 0x9E3779B1;
  }

  private static String nameOf(int visitor) {
    return "visitor-" + HexFormat.of().toHexDigits(visitor ^ Integer.MIN_VALUE);
  }

  /** Each visitor comes once, and every tenth to site 0. */
  private static TestCube visits(int firstRow, int count) {
    return new TestCube(
        VISITS,
        new AbstractList<>() {
          @Override
          public List<Object> get(int index) {
            int row = firstRow + index;
            return List.of(row % 10 == 0 ? 0L : 1L, nameOf(visitorOf(row)));
          }

          @Override
          public int size() {
            return count;
          }
        });
  }

  @Test
  void aDimensionAndADistinctCountHoldThemAll(@TempDir Path folder) throws Exception {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(3L << 30);
    try (EmbeddedHBase hbase = new EmbeddedHBase(folder.resolve("hbase"))) {
      HBaseStorage storage = new HBaseStorage(hbase, "ours", Settings.DEFAULTS);
      StepByStep large =
          RealBuilds.whole(folder, storage, new ListSource(visits(0, VALUES), 5), Map.of())
              .runAll();
      StepByStep small =
          RealBuilds.whole(folder, storage, new ListSource(visits(VALUES - 300, 1000), 1), Map.of())
              .runAll();

      Cells byVisitor = read(storage, large, BY_VISITOR);
      KeySchema key = large.files().schema().key(BY_VISITOR);
      int[] sorted = IntStream.range(0, VALUES).map(ManyValuesTest::visitorOf).sorted().toArray();
      assertThat(byVisitor.size()).isEqualTo(VALUES);
      for (int cell = 0; cell < VALUES; cell += 4999) {
        assertThat(key.decode(byVisitor.keys(), cell)).containsExactly(nameOf(sorted[cell]));
      }

      MeasureColumn bySite = read(storage, large, BY_SITE).measure(1);
      assertThat(List.of(bySite.get(0), bySite.get(1))).containsExactly(500_000L, 4_500_000L);
      MeasureState.DistinctValues all = allOf(bySite);
      MeasureState.DistinctValues later = allOf(read(storage, small, BY_SITE).measure(1));
      assertThat(all.intersect(later).count()).isEqualTo(300);
      all.add(later);
      assertThat(all.count()).isEqualTo(VALUES + 700);
    }
  }

  private static MeasureState.DistinctValues allOf(MeasureColumn bySite) {
    MeasureState all = ((MeasureState) bySite.state(0)).copy();
    all.add((MeasureState) bySite.state(1));
    return (MeasureState.DistinctValues) all;
  }

  private static Cells read(HBaseStorage storage, StepByStep build, long cuboid)
      throws IOException {
    CuboidShard shard = build.files().plan().shard(cuboid, 0);
    BlockCodec codec = new BlockCodec(build.files().schema());
    List<Cells> parts = new ArrayList<>();
    try (CuboidReader.Blocks blocks = storage.read(build.table(), shard, VISITS.measureGroups())) {
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        parts.add(codec.decode(block));
      }
    }
    return Cells.concat(parts);
  }
}
