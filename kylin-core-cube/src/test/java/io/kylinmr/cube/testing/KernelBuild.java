package io.kylinmr.cube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.cubing.BlockFinisher;
import io.kylinmr.cube.cubing.BlockMerger;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.cubing.PartitionCuber;
import io.kylinmr.cube.cubing.RowCuber;
import io.kylinmr.cube.cubing.ShuffleWriter;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.plan.CubePartitions;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Drives the kernels as the jobs do, with a sorted list for the shuffle. */
public final class KernelBuild {
  private static final int ROWS_PER_BATCH = 100;

  private static final Comparator<Block> STORAGE_ORDER =
      Comparator.comparing(Block::rowKey, Arrays::compareUnsigned);

  private final TestCube cube;
  private final int mappers;
  private final SegmentFiles files;

  /** Finds the rows' distinct values and writes the segment's files, ready for cubing. */
  public KernelBuild(TestCube cube, int mappers, Settings settings, Folder folder)
      throws IOException {
    this.cube = cube;
    this.mappers = mappers;
    files = new SegmentFiles(folder);
    files.writeDefinition(cube.definition());
    files.writeStamps(List.of());
    files.writeColumns(column -> distinctValues(cube.definition().keyColumns().get(column)));
    Map<Long, Statistics.Count> counts = new HashMap<>();
    cube.definition()
        .cuboids()
        .ids()
        .forEach(id -> counts.put(id, new Statistics.Count(1L << 2 * Long.bitCount(id), 0)));
    BitSet columnsWithNulls = new BitSet();
    cube.rows()
        .forEach(
            row ->
                IntStream.range(0, row.size())
                    .filter(column -> row.get(column) == null)
                    .forEach(columnsWithNulls::set));
    files.writeStatistics(
        Statistics.of(
            cube.definition().cuboids(),
            counts,
            columnsWithNulls,
            cube.rows().size(),
            14,
            100,
            mappers));
    files.writePlan(SegmentPlan.of(files.schema(), files.statistics(), settings));
  }

  /** Builds with the defaults. */
  public static StoredCells cellsOf(TestCube cube) throws IOException {
    KernelBuild build = new KernelBuild(cube, 2, Settings.DEFAULTS, new MemoryFolder());
    return StoredCells.of(build.files.schema(), build.inMemory(1 << 26, 4096));
  }

  public SegmentFiles files() {
    return files;
  }

  private ColumnValues distinctValues(KeyColumn key) throws IOException {
    int index = cube.definition().flatColumns().indexOf(key.column());
    DistinctValues merged = new DistinctValues(key);
    long[] prints = new long[ROWS_PER_BATCH];
    for (int mapper = 0; mapper < mappers; mapper++) {
      DistinctValues distinctValues = new DistinctValues(key);
      for (RowBatch batch : cube.batches(mapper, mappers, ROWS_PER_BATCH)) {
        Fingerprints.of(batch.column(index), batch.size(), prints);
        distinctValues.add(batch.column(index), batch.size(), prints);
      }
      distinctValues.drain(
          1, 1000, (record, part) -> merged.merge(record, DictionaryBudget.inServer()));
    }
    return merged.finish(DictionaryBudget.inServer());
  }

  public List<Block> inMemory(long budget, int cellsPerBlock) throws IOException {
    CellSchema schema = files.schema();
    SegmentPlan plan = files.plan();
    return job(
        budget,
        cellsPerBlock,
        (mapper, out) ->
            cubeRows(mapper, new RowCuber(schema, plan, plan.cuboids().keySet(), budget, out)));
  }

  /** The blocks of the rows that the cube keeps, if it keeps any. It writes their file too. */
  public List<Block> keptRows(RowWriter.Sizes sizes) throws IOException {
    List<Block> blocks = new ArrayList<>();
    List<RowRun> runs = new ArrayList<>();
    CubeDefinition definition = cube.definition();
    if (definition.keptRows() == null) {
      return blocks;
    }
    for (int mapper = 0; mapper < mappers; mapper++) {
      RowWriter writer =
          new RowWriter(definition, definition.flatColumns(), mapper, 1 << 28, sizes, blocks::add);
      for (RowBatch batch :
          cube.batches(mapper, mappers, Math.min(ROWS_PER_BATCH, sizes.runRows()))) {
        writer.add(batch);
      }
      runs.addAll(writer.finish());
    }
    files.writeRowRuns(runs);
    return blocks;
  }

  public List<Block> byLayer(long budget, int cellsPerBlock) throws IOException {
    CellSchema schema = files.schema();
    SegmentPlan plan = files.plan();
    List<Block> above =
        job(
            budget,
            cellsPerBlock,
            (mapper, out) ->
                cubeRows(
                    mapper,
                    new RowCuber(
                        schema, plan, List.of(cube.definition().cuboids().base()), budget, out)));
    List<Block> all = new ArrayList<>(above);
    for (int depth = 1; depth < cube.definition().cuboids().layers().size(); depth++) {
      List<Block> input = above;
      int level = depth;
      above =
          job(
              budget,
              cellsPerBlock,
              (mapper, out) -> {
                BlockCuber cuber = BlockCuber.forLevel(schema, plan, level, budget, out);
                input
                    .subList(input.size() * mapper / mappers, input.size() * (mapper + 1) / mappers)
                    .forEach(cuber::add);
                cuber.finish();
              });
      all.addAll(above);
    }
    return all;
  }

  /** The blocks of all the reducers, in storage order. */
  public List<Block> partitioned(
      CubePartitions partitions, long budget, int cellsPerBlock, Path scratch) throws IOException {
    CellSchema schema = files.schema();
    SegmentPlan roots = CubePartitions.planOfRoots(files.plan(), partitions.groups());
    ListMultimap<byte[], byte[]> shuffle =
        MultimapBuilder.<byte[]>treeKeys(Arrays::compareUnsigned).arrayListValues().build();
    ShuffleWriter out =
        new ShuffleWriter(
            schema,
            roots,
            mappers,
            partitions.reducers(),
            (key, block) -> shuffle.put(key, block.toBytes()));
    for (int mapper = 0; mapper < mappers; mapper++) {
      cubeRows(mapper, new RowCuber(schema, roots, roots.cuboids().keySet(), budget, out));
    }
    List<Block> all = new ArrayList<>();
    for (int reducer = 0; reducer < partitions.reducers().reducerCount(); reducer++) {
      List<Block> own = new ArrayList<>();
      try (PartitionCuber cuber =
          new PartitionCuber(
              schema, files.plan(), partitions.groups(), cellsPerBlock, budget, scratch)) {
        for (Map.Entry<byte[], byte[]> sent : shuffle.entries()) {
          if (partitions.reducers().reducerOf(sent.getKey()) == reducer) {
            cuber.add(Block.fromBytes(sent.getValue()));
          }
        }
        cuber.finish((block, rows) -> own.add(block));
      }
      assertThat(own).isSortedAccordingTo(STORAGE_ORDER);
      all.addAll(own);
    }
    all.sort(STORAGE_ORDER);
    return all;
  }

  /** Shares the cube out by a sample that has every row's key. */
  public CubePartitions partitions(Settings settings) throws IOException {
    CellSchema schema = files.schema();
    KeySchema base = schema.key(cube.definition().cuboids().base());
    List<Cells> keys =
        cube.batches(0, 1, ROWS_PER_BATCH).stream()
            .map(rows -> new Cells(base.encode(rows), List.of()))
            .toList();
    Workload work =
        new Workload(
            Workload.of(files.plan()).bytes(),
            id -> keys.stream().map(some -> base.project(some, schema.key(id))).toList());
    return CubePartitions.of(schema, files.plan(), work, 1, settings);
  }

  private void cubeRows(int mapper, RowCuber cuber) {
    cube.batches(mapper, mappers, ROWS_PER_BATCH).forEach(cuber::add);
    cuber.finish();
  }

  /** One mapper's work. */
  public interface Mapper {
    void run(int number, ShuffleWriter out) throws IOException;
  }

  public static Map<Long, CuboidTotals> totals(CellSchema schema, List<Block> blocks) {
    BlockCodec codec = new BlockCodec(schema);
    Map<Long, CuboidTotals> totals = new TreeMap<>();
    for (Block block : blocks) {
      long rows = schema.countRows(codec.decode(block), 0, block.cellCount());
      totals.merge(
          block.location().cuboid(),
          new CuboidTotals(block.cellCount(), block.byteCount(), rows),
          CuboidTotals::plus);
    }
    return totals;
  }

  private List<Block> job(long budget, int cellsPerBlock, Mapper map) throws IOException {
    return job(files, mappers, budget, cellsPerBlock, map);
  }

  public static List<Block> job(
      SegmentFiles files, int mappers, long budget, int cellsPerBlock, Mapper map)
      throws IOException {
    CellSchema schema = files.schema();
    Map<byte[], List<byte[]>> shuffle = new TreeMap<>(Arrays::compareUnsigned);
    for (int mapper = 0; mapper < mappers; mapper++) {
      map.run(
          mapper,
          new ShuffleWriter(
              schema,
              files.plan(),
              mappers,
              new ReducerRanges(List.of()),
              (key, block) ->
                  shuffle.computeIfAbsent(key, same -> new ArrayList<>()).add(block.toBytes())));
    }
    List<Block> finished = new ArrayList<>();
    BlockMerger merger =
        new BlockMerger(
            schema,
            budget,
            new BlockFinisher(schema, cellsPerBlock, (block, rows) -> finished.add(block)));
    shuffle.values().stream().flatMap(List::stream).map(Block::fromBytes).forEach(merger::add);
    merger.finish();
    return finished;
  }
}
