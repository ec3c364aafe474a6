package io.kylinmr.bench;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.cubing.BlockFinisher;
import io.kylinmr.cube.cubing.BlockMerger;
import io.kylinmr.cube.cubing.BlockSink;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.cubing.RowCuber;
import io.kylinmr.cube.cubing.ShuffleWriter;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.security.Caller;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.workspace.SegmentFolder;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes daily segments without Hive, MapReduce or jobs. The real kernels cube the rows, and the
 * files and cells are stored as a build stores them. They are published together, at the end.
 */
final class KernelSegments {
  private static final long BUDGET_BYTES = 64 << 20;

  private static final long ROWS_BUDGET_BYTES = 192 << 20;

  private static final int CELLS_PER_BLOCK = 4096;
  private static final int PRECISION = 14;

  private final Kylin kylin;
  private final CubeDefinition cube;
  private Cube state;

  KernelSegments(Kylin kylin, String name) throws IOException {
    this.kylin = kylin;
    cube = kylin.catalog().cube(name).definition();
    state = Cube.unbuilt(name);
  }

  /** {@code rows} are of the cube's flat columns, and the snapshots are the same for every day. */
  void add(LocalDate day, List<RowBatch> rows, List<Snapshot> lookups) throws IOException {
    long count = rows.stream().mapToLong(RowBatch::size).sum();
    String id = UUID.randomUUID().toString();
    SegmentFiles files = kylin.workspace().files(id);
    files.writeDefinition(cube);
    files.writeStamps(List.of());
    files.writeColumns(
        column -> {
          KeyColumn key = cube.keyColumns().get(column);
          DistinctValues values = new DistinctValues(key);
          int place = cube.flatColumns().indexOf(key.column());
          rows.forEach(batch -> values.add(batch.column(place), batch.size()));
          return values.finish(DictionaryBudget.inServer());
        });
    Map<Long, Statistics.Count> most =
        Maps.toMap(cube.cuboids().ids(), any -> new Statistics.Count(count, count));
    Statistics statistics =
        Statistics.of(cube.cuboids(), most, new BitSet(), count, PRECISION, 100, 1);
    CellSchema schema = new CellSchema(cube, files.codecs(cube));
    SegmentPlan plan = SegmentPlan.of(schema, statistics, kylin.settings());
    files.writeStatistics(statistics);
    files.writePlan(plan);
    writeLookups(id, lookups);

    Map<Long, CuboidTotals> totals = new TreeMap<>();
    Iterator<Block> blocks =
        Iterables.concat(cube(schema, plan, rows, totals), keep(rows, files)).iterator();
    files.writeTotals(totals);
    kylin
        .storage()
        .copyIn(
            new SegmentTable(id, plan.regions(), cube.measureGroups(), kylin.settings()),
            new CuboidReader.Blocks() {
              @Override
              public @Nullable Block next() {
                return blocks.hasNext() ? blocks.next() : null;
              }

              @Override
              public void close() {}
            },
            kylin.workspace().workFolder(id));
    publish(id, day, count, totals.values().stream().reduce(CuboidTotals.NONE, CuboidTotals::plus));
  }

  /** After the first day it writes the same bytes again, rather than work them out again. */
  private void writeLookups(String id, List<Snapshot> lookups) throws IOException {
    SegmentFiles files = kylin.workspace().files(id);
    if (state.segments().isEmpty()) {
      for (Snapshot lookup : lookups) {
        files.writeSnapshot(lookup.table(), lookup);
      }
      new LookupHandover(files, 0, List.of(), kylin.workspace()::files, former -> {})
          .toBuilt(List.of(), true);
    } else if (!lookups.isEmpty()) {
      SegmentFolder first = kylin.workspace().contents(state.segments().get(0).id());
      for (String name : Iterables.filter(first.names(), SegmentFiles::isOfLookups)) {
        kylin.workspace().contents(id).write(name, first.read(name));
      }
      LookupTrace trace = new SegmentFiles(first).lookupTrace().orElseThrow();
      List<String> earlier = state.segments().stream().map(Segment::id).toList();
      files.writeLookupTrace(new LookupTrace(earlier, trace.columnsWithNulls(), trace.digests()));
    }
  }

  private List<Block> keep(List<RowBatch> rows, SegmentFiles files) throws IOException {
    List<Block> blocks = new ArrayList<>();
    if (cube.keptRows() != null) {
      RowWriter writer =
          new RowWriter(
              cube, cube.flatColumns(), 0, ROWS_BUDGET_BYTES, RowWriter.Sizes.DEFAULT, blocks::add);
      for (RowBatch batch : rows) {
        writer.add(batch);
      }
      files.writeRowRuns(writer.finish());
    }
    return blocks;
  }

  private static List<Block> cube(
      CellSchema schema, SegmentPlan plan, List<RowBatch> rows, Map<Long, CuboidTotals> totals) {
    Map<byte[], Block> shuffled = new TreeMap<>(Arrays::compareUnsigned);
    ShuffleWriter shuffle =
        new ShuffleWriter(schema, plan, 1, new ReducerRanges(List.of()), shuffled::put);
    RowCuber cuber = new RowCuber(schema, plan, plan.cuboids().keySet(), BUDGET_BYTES, shuffle);
    rows.forEach(cuber::add);
    cuber.finish();
    List<Block> blocks = new ArrayList<>();
    BlockSink finished =
        (block, sourceRows) -> {
          blocks.add(block);
          totals.merge(
              block.location().cuboid(),
              new CuboidTotals(block.cellCount(), block.byteCount(), sourceRows),
              CuboidTotals::plus);
        };
    BlockMerger merger =
        new BlockMerger(schema, BUDGET_BYTES, new BlockFinisher(schema, CELLS_PER_BLOCK, finished));
    shuffled.values().forEach(merger::add);
    merger.finish();
    return blocks;
  }

  private void publish(String id, LocalDate day, long rows, CuboidTotals made) {
    long start = Duration.ofDays(day.toEpochDay()).toMillis();
    long end = Duration.ofDays(day.toEpochDay() + 1).toMillis();
    Segment.Contents contents =
        new Segment.Contents(
            SegmentFiles.fingerprint(cube),
            kylin.storage().tableName(id),
            BuildMethod.INMEM,
            end,
            end,
            rows,
            0,
            rows,
            0,
            Map.of(),
            made.cells(),
            made.bytes(),
            List.of(),
            null);
    state =
        state
            .reserve(new Segment(id, new TimeRange(start, end), id, end, null))
            .publish(id, contents, Operation.Kind.BUILD, Caller.NAME);
  }

  void finish() throws IOException {
    kylin.cubes().update(cube.name(), unbuilt -> state.withEnabled(true));
  }
}
