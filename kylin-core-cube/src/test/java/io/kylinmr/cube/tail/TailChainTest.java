package io.kylinmr.cube.tail;

import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TailChainTest {
  private static final long ROOM = 1 << 24;

  /** Cuts segments as a reader does, with an offset for each row and one more for each cut. */
  private static final class Feed {
    final TailCuber cuber;
    final RowBatch batch;
    TailChain chain = TailChain.at(new TopicOffsets("topic", List.of(0L)));

    Feed(CubeDefinition cube) {
      List<ColumnRef> columns = cube.flatColumns();
      cuber =
          new TailCuber(
              new TailRecipe(cube, null, Map.of()), columns.stream().map(ColumnRef::name).toList());
      batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    }

    void cut(List<List<Object>> rows) throws IOException {
      for (int start = 0; start < rows.size(); start += 17 + rows.size() / 50) {
        batch.setSize(0);
        rows.subList(start, Math.min(rows.size(), start + 17 + rows.size() / 50))
            .forEach(batch::add);
        cuber.add(batch, List.of(), (row, reason) -> fail(reason));
      }
      TopicOffsets from = chain.end();
      chain =
          chain.with(cuber.cut(new OffsetRange(from, from.with(0, from.of(0) + rows.size() + 1))));
    }

    void merge(TopicOffsets kept) throws IOException {
      List<TailSegment> parts = chain.toMerge(kept, ROOM);
      if (!parts.isEmpty()) {
        chain = chain.replacing(parts, TailSegment.merged(parts), kept);
      }
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, 15);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void cutsAndMergesKeepWhatAPlainGroupByGives(long seed) throws IOException {
    Random random = new Random(seed);
    TestCube cube = RandomCubes.generate(seed, 300).keepingRows();
    Feed feed = new Feed(cube.definition());
    for (int from = 0; from < cube.rows().size(); ) {
      int size = List.of(0, 1, random.nextInt(90)).get(random.nextInt(3));
      int to = Math.min(cube.rows().size(), from + size);
      feed.cut(cube.rows().subList(from, to));
      if (random.nextBoolean()) {
        feed.merge(null);
      }
      from = to;
    }

    TailSegment all = TailSegment.merged(feed.chain.segments());

    CellSchema schema = all.schema();
    long base = cube.definition().cuboids().base();
    List<Block> blocks = new ArrayList<>();
    for (long cuboid : cube.definition().cuboids().ids()) {
      Cells cells = schema.rollUp(all.base(), base, cuboid);
      blocks.add(
          new BlockCodec(schema).encode(new CuboidShard(0, cuboid), cells, 0, cells.size(), true));
    }
    new NaiveCube(cube).assertEquals(StoredCells.of(schema, blocks));
    assertThat(keptRowsOf(all)).isEqualTo(cube.rowsByName());
    assertThat(all.counts().rows()).isEqualTo(cube.rows().size());
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aTailsFileGivesEveryCuboidInStorageOrder(long seed) throws IOException {
    TestCube cube = RandomCubes.generate(seed, 300).keepingRows();
    Feed feed = new Feed(cube.definition());
    feed.cut(cube.rows().subList(0, cube.rows().size() / 3));
    feed.cut(cube.rows().subList(cube.rows().size() / 3, cube.rows().size()));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    TailFile.write(feed.chain, out);
    byte[] file = out.toByteArray();
    SegmentFiles files = new SegmentFiles(new MemoryFolder(new TreeMap<>()));
    files.writeDefinition(cube.definition());

    TailBlocks tail = new TailFile(new ByteArrayInputStream(file), "It").unpackInto(files);
    Map<Long, Long> cells = tail.countCells();
    SegmentPlan plan =
        SegmentPlan.of(
            files.schema(),
            new Statistics(cube.rows().size(), 14, 100, 1, 1, cells, List.of()),
            Settings.of(Map.of(PlanSettings.MIN_REGIONS.key(), "3")));
    List<Block> blocks = new ArrayList<>();
    CuboidReader.Blocks made = tail.inStorageOrder(plan, 20);
    for (Block block = made.next(); block != null; block = made.next()) {
      blocks.add(block);
    }

    assertThat(blocks.stream().map(Block::rowKey)).isSortedAccordingTo(Arrays::compareUnsigned);
    Map<Boolean, List<Block>> ofRows =
        blocks.stream().collect(partitioningBy(block -> RowRun.holdsRows(block.location())));
    new NaiveCube(cube).assertEquals(StoredCells.of(files.schema(), ofRows.get(false)));
    assertThat(Maps.transformValues(tail.totals(), CuboidTotals::cells)).isEqualTo(cells);
    assertThat(ofRows.get(true).stream().mapToLong(Block::byteCount).sum())
        .isEqualTo(RowRun.bytesOf(files.rowRuns()));

    file[file.length - 1]++;
    assertThatThrownBy(() -> new TailFile(new ByteArrayInputStream(file), "It").unpackInto(files))
        .hasMessageContaining("It is damaged");
  }

  @Test
  void aMergeKeepsLargeRunsOfRowsBesideSmallOnes() throws IOException {
    List<Object> values = LongStream.range(0, 40_000).<Object>mapToObj(i -> i % 1000).toList();
    TestCube cube =
        TestCube.of(
                TestCube.define(
                    List.of(TestCube.key(TestCube.column("N", "int"))), null, List.of()),
                values.toArray())
            .keepingRows();
    Feed feed = new Feed(cube.definition());
    feed.cut(cube.rows().subList(0, 5));
    feed.cut(cube.rows().subList(5, 20_000));
    feed.cut(cube.rows().subList(20_000, 39_990));
    feed.cut(cube.rows().subList(39_990, 40_000));

    assertThat(keptRowsOf(TailSegment.merged(feed.chain.segments()))).isEqualTo(cube.rowsByName());
  }

  @Test
  void mergesLeaveFewSegmentsAndNeverTakeAKeptCut() throws IOException {
    TestCube cube = RandomCubes.generate(2, 200);
    Feed feed = new Feed(cube.definition());
    feed.cut(cube.rows().subList(0, 3));
    TopicOffsets lost = feed.chain.end();
    feed.cut(cube.rows().subList(3, 6));
    TopicOffsets kept = feed.chain.end();
    List<TailSegment> chosenEarlier = feed.chain.toMerge(null, ROOM);
    assertThat(feed.chain.replacing(chosenEarlier, TailSegment.merged(chosenEarlier), lost))
        .isEqualTo(feed.chain);
    feed.merge(kept);

    for (int row = 6; row < 60; row++) {
      feed.cut(cube.rows().subList(row, row + 1));
      feed.merge(kept);
    }

    assertThat(feed.chain.segments()).hasSize(2);
    assertThat(feed.chain.from(lost)).isEmpty();
    assertThat(feed.chain.from(kept).orElseThrow().counts().rows()).isEqualTo(54);
    assertThat(feed.chain.from(feed.chain.end()).orElseThrow().segments()).isEmpty();
    assertThat(feed.chain.toMerge(null, 1)).isEmpty();
  }

  private static Multiset<Map<String, Object>> keptRowsOf(TailSegment segment) throws IOException {
    List<ColumnRef> columns = segment.schema().definition().rowColumns();
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    Multiset<Map<String, Object>> rows = HashMultiset.create();
    for (RowBatches batches = new RowBatches(segment.keptRows(), columns, batch);
        batches.next(); ) {
      for (int row = 0; row < batch.size(); row++) {
        Map<String, Object> values = new TreeMap<>();
        for (int column = 0; column < columns.size(); column++) {
          values.put(columns.get(column).name(), batch.column(column).get(row));
        }
        rows.add(values);
      }
    }
    return rows;
  }
}
