package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Aggregator;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.columnar.Batch;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.runtime.Expressions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scan of one segment. Its blocks are read in chunks, on any thread. */
public final class SegmentScan {
  private static final int BLOCKS_PER_FETCH = 32;

  /** The cells, the same end to end, and their groups or columns. */
  private static final int COPIES_AT_ONCE = 3;

  private static final long CHUNK_MEMORY_BYTES = 32 << 20;

  private final CubeScan scan;
  private final OpenSegment segment;

  private final long cuboid;
  private final BlockPruner pruner;
  private final List<Measure> measures;
  private final List<Integer> measureIndexes;

  /** The measure groups that must be fetched, by their place in the cube's list. */
  private final int[] measureGroups;

  /** The columns that cells are grouped by: those that rows and undecided conditions need. */
  private final long grouping;

  public SegmentScan(CubeScan scan, OpenSegment segment, Expressions expressions, boolean prune) {
    this.scan = scan;
    this.segment = segment;

    cuboid = segment.cuboidFor(scan);
    pruner = new BlockPruner(segment, cuboid, scan.conditions(), expressions, prune);
    measures = scan.measures();
    measureIndexes = measures.stream().map(segment.definition()::indexOf).toList();
    List<MeasureGroup> all = segment.definition().measureGroups();
    measureGroups =
        IntStream.range(0, all.size())
            .filter(group -> !Collections.disjoint(all.get(group).measures(), measureIndexes))
            .toArray();
    grouping =
        segment.maskOf(
            Stream.concat(
                scan.fields().stream().flatMap(field -> field.source().hosts()),
                pruner.undecided().stream().map(CubeScan.Condition::host)));
  }

  OpenSegment segment() {
    return segment;
  }

  long cuboid() {
    return cuboid;
  }

  List<BlockSummary> blocks() {
    return pruner.blocks();
  }

  List<ColumnRef> storedColumns() {
    return segment.schema().key(cuboid).columns();
  }

  /** The stored size of what it reads of some blocks. */
  long bytesOf(List<BlockSummary> blocks) {
    long bytes = 0;
    for (BlockSummary block : blocks) {
      bytes += block.keyBytes();
      for (int group : measureGroups) {
        bytes += block.groupBytes(group);
      }
    }
    return bytes;
  }

  /**
   * Gives {@code use} the cells of some blocks that pass, grouped as far as memory allows. They are
   * counted against the query's memory until it returns.
   */
  <T> Optional<T> read(List<BlockSummary> chunk, CubeCache cache, Run run, Function<Cells, T> use) {
    List<Cells> runs = new ArrayList<>();
    Aggregator groups = new Aggregator(CHUNK_MEMORY_BYTES, runs::add);
    KeySchema stored = segment.schema().key(cuboid);
    KeyLayout grouped = segment.schema().key(grouping).layout();
    int[] kept = stored.fieldsOf(segment.schema().key(grouping).columns());
    List<MeasureGroup> fetched =
        Arrays.stream(measureGroups).mapToObj(segment.definition().measureGroups()::get).toList();
    long reserved = 0;
    try {
      for (List<BlockSummary> blocks : Lists.partition(chunk, BLOCKS_PER_FETCH)) {
        run.budget().check();
        List<Cells> read = cache.read(segment, cuboid, blocks, fetched, measureIndexes);
        for (int i = 0; i < blocks.size(); i++) {
          Cells cells = pruner.filter(read.get(i), blocks.get(i));
          if (cells.size() == 0) {
            continue;
          }
          reserved += COPIES_AT_ONCE * cells.memoryBytes();
          run.budget().reserve(COPIES_AT_ONCE * cells.memoryBytes());
          if (grouping == cuboid) {
            runs.add(cells);
          } else {
            groups.add(cells.withKeys(grouped.project(stored.layout(), cells.keys(), kept)));
          }
        }
      }
      groups.flush();
      if (runs.isEmpty()) {
        return Optional.empty();
      }
      Cells all = Cells.concat(runs);
      CellVectors vectors = new CellVectors(segment, grouping, measures, run);
      for (CubeScan.Condition condition : pruner.undecided()) {
        all = vectors.filter(all, condition);
      }
      return all.size() == 0 ? Optional.empty() : Optional.of(use.apply(all));
    } finally {
      run.budget().release(reserved);
    }
  }

  /** A row for each cell. */
  Batch batch(Cells cells, Run run) {
    CellVectors vectors = new CellVectors(segment, grouping, measures, run);
    return new Batch(
        cells.size(), scan.fields().stream().map(field -> vectors.of(cells, field)).toList());
  }

  /** How many source rows each cell stands for. */
  long[] rowCounts(Cells cells) {
    MeasureColumn counts = cells.measure(measures.indexOf(scan.expandBy()));
    long[] rows = new long[cells.size()];
    Arrays.setAll(rows, cell -> (Long) requireNonNull(counts.state(cell)));
    return rows;
  }

  /** A row for each TOP_N entry. For the query's own thread. */
  Iterator<@Nullable Object[]> entries(Cells cells, TopNProof proof) {
    CellReader reader = new CellReader(segment, grouping, measures);
    Supplier<@Nullable Object[]> row = reader.row(scan.fields());
    Supplier<@Nullable Object> entries = reader.stateOf(scan.expandBy());
    return Iterators.concat(
        Iterators.transform(
            IntStream.range(0, cells.size()).iterator(),
            cell -> {
              reader.moveTo(cells, cell);
              return expand((TopTotals) requireNonNull(entries.get()), reader, row, proof);
            }));
  }

  private Iterator<@Nullable Object[]> expand(
      TopTotals top, CellReader reader, Supplier<@Nullable Object[]> row, TopNProof proof) {
    List<@Nullable Object[]> rows = new ArrayList<>(top.totals().size());
    top.totals()
        .forEach(
            (key, sum) -> {
              List<@Nullable Object> entry = new ArrayList<>(key);
              entry.add(sum);
              reader.setTopEntry(entry);
              rows.add(row.get());
            });
    proof.add(top, rows, segment);
    return rows.iterator();
  }
}
