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
final class SegmentScan {
  private static final int BLOCKS_PER_FETCH = 32;
  private static final long CHUNK_MEMORY_BYTES = 32 << 20;

  private final CubeScan scan;
  private final OpenSegment segment;
  private final Expressions expressions;
  private final long cuboid;
  private final Pruning pruning;
  private final List<Measure> measures;
  private final List<Integer> measureIndexes;

  /** The columns that cells are grouped by: those that rows and undecided conditions need. */
  private final long grouping;

  SegmentScan(CubeScan scan, OpenSegment segment, Expressions expressions, boolean prune) {
    this.scan = scan;
    this.segment = segment;
    this.expressions = expressions;
    cuboid = segment.cuboidFor(scan);
    pruning = new Pruning(segment, cuboid, scan.conditions(), expressions, prune);
    measures = scan.measures();
    measureIndexes = measures.stream().map(segment.definition()::indexOf).toList();
    grouping =
        scan.readsRawValues()
            ? cuboid
            : segment.maskOf(
                Stream.concat(
                    scan.fields().stream().flatMap(field -> field.source().hosts()),
                    pruning.undecided().stream().map(CubeScan.Condition::host)));
  }

  OpenSegment segment() {
    return segment;
  }

  long cuboid() {
    return cuboid;
  }

  List<BlockSummary> blocks() {
    return pruning.blocks();
  }

  /** The stored size of what it reads of a block. */
  long bytesOf(BlockSummary block) {
    List<MeasureGroup> groups = segment.definition().measureGroups();
    return block.keyBytes()
        + IntStream.range(0, groups.size())
            .filter(group -> !Collections.disjoint(groups.get(group).measures(), measureIndexes))
            .mapToLong(block::groupBytes)
            .sum();
  }

  /** The cells of some blocks that pass, grouped as far as memory allows. */
  List<Cells> read(List<BlockSummary> chunk, CubeStore store, QueryBudget budget) {
    List<Cells> runs = new ArrayList<>();
    Aggregator groups = new Aggregator(CHUNK_MEMORY_BYTES, runs::add);
    KeySchema stored = segment.schema().key(cuboid);
    for (List<BlockSummary> blocks : Lists.partition(chunk, BLOCKS_PER_FETCH)) {
      budget.check();
      List<Cells> read = store.read(segment, cuboid, blocks, measureIndexes);
      for (int i = 0; i < blocks.size(); i++) {
        Cells cells = pruning.filter(read.get(i), blocks.get(i));
        if (grouping == cuboid) {
          runs.add(cells);
        } else if (cells.size() > 0) {
          groups.add(stored.project(cells, segment.schema().key(grouping)));
        }
      }
    }
    groups.flush();
    return runs;
  }

  Iterator<@Nullable Object[]> rows(List<Cells> runs, TopProof proof) {
    CellReader reader = new CellReader(segment, measures);
    List<BooleanSupplier> tests =
        pruning.undecided().stream().map(condition -> reader.test(condition, expressions)).toList();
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
    return (cells, cell) ->
        reader.setKey(
            position,
            codec.decode(
                Arrays.stream(fields)
                    .mapToLong(field -> layout.field(cells.keys(), field, cell))
                    .toArray()));
  }

  private Iterator<@Nullable Object[]> expand(
      Cells cells, int cell, CellReader reader, Supplier<@Nullable Object[]> row, TopProof proof) {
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
      TopTotals top, CellReader reader, Supplier<@Nullable Object[]> row, TopProof proof) {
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
