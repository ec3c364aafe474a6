package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Aggregator;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one segment. Its blocks are read in chunks, on any thread, and their rows then made on
 * the query's.
 */
public final class SegmentScan {
  private static final int BLOCKS_PER_FETCH = 32;
  private static final long CHUNK_MEMORY_BYTES = 32 << 20;

  private final CubeScan scan;
  private final OpenSegment segment;
  private final Expressions expressions;
  private final long cuboid;
  private final BlockPruner pruner;
  private final List<Measure> measures;
  private final List<Integer> measureIndexes;

  /** The columns that cells are grouped by: those that rows and undecided conditions need. */
  private final long grouping;

  public SegmentScan(CubeScan scan, OpenSegment segment, Expressions expressions, boolean prune) {
    this.scan = scan;
    this.segment = segment;
    this.expressions = expressions;
    cuboid = segment.cuboidFor(scan);
    pruner = new BlockPruner(segment, cuboid, scan.conditions(), expressions, prune);
    measures = scan.measures();
    measureIndexes = measures.stream().map(segment.definition()::indexOf).toList();
    grouping =
        scan.readsRawValues()
            ? cuboid
            : segment.maskOf(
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

  /** The measure groups that must be fetched, by their place in the cube's list. */
  private int[] measureGroups() {
    List<MeasureGroup> all = segment.definition().measureGroups();
    return IntStream.range(0, all.size())
        .filter(group -> !Collections.disjoint(all.get(group).measures(), measureIndexes))
        .toArray();
  }

  /** The stored size of what it reads of some blocks. */
  long bytesOf(List<BlockSummary> blocks) {
    long bytes = blocks.stream().mapToLong(BlockSummary::keyBytes).sum();
    for (int group : measureGroups()) {
      bytes += blocks.stream().mapToLong(block -> block.groupBytes(group)).sum();
    }
    return bytes;
  }

  /** The cells of some blocks that pass, grouped as far as memory allows. */
  List<Cells> read(List<BlockSummary> chunk, CubeCache cache, QueryBudget budget) {
    List<Cells> runs = new ArrayList<>();
    Aggregator groups = new Aggregator(CHUNK_MEMORY_BYTES, runs::add);
    KeySchema stored = segment.schema().key(cuboid);
    KeySchema grouped = segment.schema().key(grouping);
    List<MeasureGroup> fetched =
        Arrays.stream(measureGroups()).mapToObj(segment.definition().measureGroups()::get).toList();
    for (List<BlockSummary> blocks : Lists.partition(chunk, BLOCKS_PER_FETCH)) {
      budget.check();
      List<Cells> read = cache.read(segment, cuboid, blocks, fetched, measureIndexes);
      for (int i = 0; i < blocks.size(); i++) {
        Cells cells = pruner.filter(read.get(i), blocks.get(i));
        if (grouping == cuboid) {
          runs.add(cells);
        } else if (cells.size() > 0) {
          groups.add(stored.project(cells, grouped));
        }
      }
    }
    groups.flush();
    return runs;
  }

  Iterator<@Nullable Object[]> rows(List<Cells> runs, TopNProof proof) {
    CellReader reader = new CellReader(segment, measures);
    List<BooleanSupplier> tests =
        pruner.undecided().stream().map(condition -> reader.test(condition, expressions)).toList();
    Supplier<@Nullable Object[]> row = reader.row(scan.fields());
    List<ObjIntConsumer<Cells>> keys =
        Arrays.stream(segment.definition().cuboids().columnsOf(grouping))
            .mapToObj(position -> keySetter(position, reader))
            .toList();
    return Iterators.concat(
        Iterators.transform(
            runs.iterator(),
            cells ->
                Iterators.concat(
                    Iterators.transform(
                        IntStream.range(0, cells.size()).iterator(),
                        cell -> {
                          keys.forEach(key -> key.accept(cells, cell));
                          for (BooleanSupplier test : tests) {
                            if (!test.getAsBoolean()) {
                              return Collections.emptyIterator();
                            }
                          }
                          return expand(cells, cell, reader, row, proof);
                        }))));
  }

  private ObjIntConsumer<Cells> keySetter(int position, CellReader reader) {
    KeyLayout layout = segment.schema().key(grouping).layout();
    int[] fields = segment.fieldsOf(position, grouping);
    if (fields.length == 1) {
      LongFunction<@Nullable Object> decoder = segment.decoder(position);
      return (cells, cell) ->
          reader.setKey(position, decoder.apply(layout.field(cells.keys(), fields[0], cell)));
    }
    ColumnCodec codec = segment.codecOf(position);
    return (cells, cell) -> {
      long[] ids = new long[fields.length];
      Arrays.setAll(ids, i -> layout.field(cells.keys(), fields[i], cell));
      reader.setKey(position, codec.decode(ids));
    };
  }

  private Iterator<@Nullable Object[]> expand(
      Cells cells, int cell, CellReader reader, Supplier<@Nullable Object[]> row, TopNProof proof) {
    Object first = null;
    for (int measure = 0; measure < measures.size(); measure++) {
      Object state = cells.measure(measure).state(cell);
      reader.setState(measure, state);
      first = measure == 0 ? state : first;
    }
    if (scan.rows() == CubeScan.Rows.CELLS) {
      return Iterators.<@Nullable Object[]>singletonIterator(row.get());
    }
    if (first instanceof TopTotals top) {
      return expand(top, reader, row, proof);
    }
    return Iterators.transform(
        LongStream.range(0, (Long) requireNonNull(first)).iterator(),
        position -> {
          reader.setRawPosition(position.intValue());
          return row.get();
        });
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
