package io.kylinmr.query.scan;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Longs;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.columnar.Batch;
import io.kylinmr.query.columnar.Operator;
import io.kylinmr.query.columnar.RowInput;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.Task;
import io.kylinmr.query.runtime.QueryBudget;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** One execution of a {@link CubeInput}, with its counters. Each chunk of blocks is a task. */
public final class CubeScanner implements Operator {
  /** A large scan is dealt among the threads, in chunks of up to this many batches. */
  private static final int MOST_BATCHES_IN_A_CHUNK = 3;

  /** Limits a chunk's memory: a block of sketches has few cells, yet decodes to megabytes. */
  private static final int MOST_BLOCKS_IN_A_CHUNK = 64;

  private static final int REPEATS_AT_ONCE = 4096;

  private record Chunk(SegmentScan scan, List<BlockSummary> blocks) {}

  private final CubeInput input;
  private final CubeCache cache;

  private long blocksRead;
  private long cellsRead;
  private long bytesRead;
  private boolean unproven;

  CubeScanner(CubeInput input, CubeCache cache) {
    this.input = input;
    this.cache = cache;
  }

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    if (input.scan().rows() == CubeScan.Rows.TOP_ENTRIES) {
      return new RowInput(() -> entries(run), input.scan().types()).open(run);
    } else if (input.scan().rows() == CubeScan.Rows.SOURCE_ROWS) {
      return Iterators.concat(
          run.inOrder(
              this.<Iterator<Task<Batch>>>tasks(
                  run,
                  (scan, cells) -> repeated(scan.batch(cells, run), scan.rowCounts(cells), run),
                  Collections.emptyIterator())));
    }
    return tasks(run, (scan, cells) -> scan.batch(cells, run), Batch.empty());
  }

  /** Each cell once for each of its source rows. */
  private static Iterator<Task<Batch>> repeated(Batch cells, long[] counts, Run run) {
    return new AbstractIterator<>() {
      private int cell;

      @Override
      protected @Nullable Task<Batch> computeNext() {
        IntArrayList rows = new IntArrayList();
        while (cell < counts.length && rows.size() < Math.min(REPEATS_AT_ONCE, run.batchRows())) {
          rows.add(cell);
          cell += --counts[cell] == 0 ? 1 : 0;
        }
        return rows.isEmpty()
            ? endOfData()
            : new Task<>(false, () -> cells.select(rows.toIntArray()));
      }
    };
  }

  private Iterator<@Nullable Object[]> entries(Run run) {
    TopNProof proof = new TopNProof(input.cube(), input.scan(), input.expressions());
    Iterator<Iterable<@Nullable Object[]>> chunks =
        run.inOrder(
            this.<Iterable<@Nullable Object[]>>tasks(
                run, (scan, cells) -> () -> scan.entries(cells, proof), List.of()));
    return Iterators.concat(
        new AbstractIterator<Iterator<@Nullable Object[]>>() {
          @Override
          protected @Nullable Iterator<@Nullable Object[]> computeNext() {
            if (chunks.hasNext()) {
              return chunks.next().iterator();
            }
            unproven = !proof.isProven();
            return endOfData();
          }
        });
  }

  private <T> Iterator<Task<T>> tasks(Run run, BiFunction<SegmentScan, Cells, T> use, T ofNoCells) {
    long cells = input.cellCount();
    long least = run.batchRows();
    // Single rows are often wanted only up to a LIMIT, so they are read a block at a time.
    long chunkCells =
        input.scan().rows() == CubeScan.Rows.SOURCE_ROWS
            ? 1
            : Longs.constrainToRange(
                cells / run.threadCount() + 1, least, MOST_BATCHES_IN_A_CHUNK * least);
    return Iterators.transform(
        chunks(chunkCells).iterator(),
        chunk -> {
          count(chunk, run.budget());
          SegmentScan scan = chunk.scan();
          return new Task<>(
              cells > least,
              () ->
                  scan.read(chunk.blocks(), cache, run, found -> use.apply(scan, found))
                      .orElse(ofNoCells));
        });
  }

  private List<Chunk> chunks(long chunkCells) {
    List<Chunk> chunks = new ArrayList<>();
    for (SegmentScan segment : input.segments()) {
      List<BlockSummary> blocks = List.of();
      long cells = chunkCells;
      for (BlockSummary block : segment.blocks()) {
        if (cells >= chunkCells || blocks.size() == MOST_BLOCKS_IN_A_CHUNK) {
          blocks = new ArrayList<>();
          chunks.add(new Chunk(segment, blocks));
          cells = 0;
        }
        blocks.add(block);
        cells += block.cells();
      }
    }
    return chunks;
  }

  private void count(Chunk chunk, QueryBudget budget) {
    long bytes = chunk.scan().bytesOf(chunk.blocks());
    budget.countBytes(bytes);
    bytesRead += bytes;
    blocksRead += chunk.blocks().size();
    chunk.blocks().forEach(block -> cellsRead += block.cells());
  }

  /** The columns that came from a sketch, or from TOP_N lists that did not prove the answer. */
  public ImmutableBitSet approximateColumns() {
    ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
    List<CubeScan.Field> fields = input.scan().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).source().measures().anyMatch(this::isApproximate)) {
        columns.set(i);
      }
    }
    return columns.build();
  }

  private boolean isApproximate(Measure measure) {
    return switch (measure.kind()) {
      case APPROXIMATE_COUNT_DISTINCT, PERCENTILE -> true;
      case TOP_N -> unproven;
      default -> false;
    };
  }

  /** What has been read so far. */
  public QueryResult.Scan report() {
    CubeScan scan = input.scan();
    List<SegmentScan> segments = input.segments();
    SegmentScan last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
    List<ColumnRef> stored = last == null ? List.of() : last.storedColumns();
    int read = input.segmentsWithBlocks();
    return new QueryResult.Scan(
        input.cube(),
        last == null ? 0 : last.cuboid(),
        read,
        input.segmentCount() - read,
        blocksRead,
        cellsRead,
        bytesRead,
        input.unbuilt(),
        new QueryResult.Dimensions(
            stored,
            scan.hosts().distinct().toList(),
            scan.conditions().stream().map(CubeScan.Condition::host).distinct().toList()),
        false,
        List.of());
  }
}
