package io.kylinmr.cube.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.KernelRewrite;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomRewriteTest {
  static LongStream seeds() {
    return LongStream.range(0, 30);
  }

  /** Each part has ids of its own, and some have no rows. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void partsMergeToWhatAPlainGroupByOfAllTheirRowsGives(long seed) throws IOException {
    Random random = new Random(Fingerprints.mix(seed));
    TestCube whole = RandomCubes.generate(seed, 400);
    CubeDefinition wanted =
        seed % 3 == 0 ? whole.definition() : reshaped(whole.definition(), random);
    Map<String, SegmentFiles> files = new HashMap<>();
    Map<Segment, List<Block>> blocks = new HashMap<>();
    List<Segment> parts = new ArrayList<>();
    int from = 0;
    for (int size : List.of(random.nextInt(4), 0, random.nextInt(100), whole.rows().size())) {
      int to = Math.min(whole.rows().size(), from + size);
      KernelBuild build =
          new KernelBuild(
              new TestCube(whole.definition(), whole.rows().subList(from, to)),
              2,
              shards(random),
              new MemoryFolder());
      Segment part =
          new Segment(
              "s" + parts.size(),
              Cubes.days(parts.size(), parts.size() + 1),
              "job",
              0,
              Cubes.contents(to - from));
      parts.add(part);
      files.put(part.id(), build.files());
      blocks.put(part, build.inMemory(1 << 26, 1 + random.nextInt(50)));
      build.files().writeTotals(KernelBuild.totals(build.files().schema(), blocks.get(part)));
      from = to;
    }
    assertThat(SegmentCompatibility.forMerging(parts, part -> whole.definition(), wanted))
        .contains(wanted);

    SegmentFiles made = new SegmentFiles(new MemoryFolder());
    List<Block> merged =
        KernelRewrite.run(
            parts,
            parts,
            files::get,
            blocks::get,
            wanted,
            made,
            shards(random),
            random.nextBoolean() ? 1 : 1 << 26);

    List<ColumnRef> all = whole.definition().flatColumns();
    List<List<Object>> rows =
        whole.rows().stream()
            .map(
                row ->
                    wanted.flatColumns().stream()
                        .map(column -> row.get(all.indexOf(column)))
                        .toList())
            .toList();
    new NaiveCube(new TestCube(wanted, rows)).assertEquals(StoredCells.of(made.schema(), merged));
  }

  private static Settings shards(Random random) {
    return Settings.of(
        Map.of(PlanSettings.MIN_REGIONS.key(), Integer.toString(1 + random.nextInt(3))));
  }

  /** Loses a dimension and some measures, reorders the rest, and gives up some dictionaries. */
  private static CubeDefinition reshaped(CubeDefinition cube, Random random) {
    List<KeyColumn> rowKey = new ArrayList<>(cube.rowKey());
    Collections.shuffle(rowKey, random);
    ColumnRef lost = rowKey.remove(0).column();
    rowKey.replaceAll(
        key ->
            key.column().type().isText()
                ? TestCube.key(key.column(), Encoding.Kind.FIXED_LENGTH, 40)
                : key.column().type().isInteger()
                    ? TestCube.key(key.column(), Encoding.Kind.INTEGER, 8)
                    : key);
    List<Measure> measures = new ArrayList<>(cube.measures().subList(1, cube.measures().size()));
    measures.removeIf(
        measure ->
            random.nextInt(5) == 0
                || (measure.kind() == Measure.Kind.EXTENDED_COLUMN
                    && measure.columns().contains(lost)));
    Collections.shuffle(measures, random);
    return TestCube.define(rowKey, rowKey.get(0).column(), measures);
  }
}
