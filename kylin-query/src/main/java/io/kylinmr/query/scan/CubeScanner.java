package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Futures;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a {@link CubeInput}, with its budget and counters. It reads only a few chunks
 * ahead of whoever takes the rows.
 */
public final class CubeScanner implements Iterable<@Nullable Object[]> {
  /** Below this many cells, handing work to another thread costs more than it saves. */
  private static final long SMALLEST_CHUNK = 100_000;

  /** Limits a chunk's memory: a block of sketches has few cells, yet decodes to megabytes. */
  private static final int MOST_BLOCKS_IN_A_CHUNK = 64;

  private record Chunk(SegmentScan scan, List<BlockSummary> blocks) {}

  private record Started(SegmentScan scan, Future<List<Cells>> cells) {}

  private final CubeInput input;
  private final CubeCache cache;
  private final QueryBudget budget;
  private long blocksRead;
  private long cellsRead;
  private long bytesRead;
  private boolean unproven;

  CubeScanner(CubeInput input, CubeCache cache, QueryBudget budget) {
    this.input = input;
    this.cache = cache;
    this.budget = budget;
  }

  @Override
  public Iterator<@Nullable Object[]> iterator() {
    long cells = input.cellCount();
    // Single rows are often wanted only up to a LIMIT, so they are read a block at a time.
    long chunkCells =
        input.scan().rows() == CubeScan.Rows.SOURCE_ROWS
            ? 1
            : Math.max(SMALLEST_CHUNK, cells / cache.threadCount() + 1);
    Iterator<Chunk> chunks = chunks(chunkCells).iterator();
    boolean parallel = cells > SMALLEST_CHUNK;
    Deque<Started> started = new ArrayDeque<>();
    TopNProof proof = new TopNProof(input.cube(), input.scan(), input.expressions());
    return Iterators.concat(
        new AbstractIterator<Iterator<@Nullable Object[]>>() {
          @Override
          protected @Nullable Iterator<@Nullable Object[]> computeNext() {
            while (chunks.hasNext() && started.size() < (parallel ? cache.threadCount() : 1)) {
              started.add(start(chunks.next(), parallel));
            }
            Started next = started.poll();
            if (next == null) {
              unproven = !proof.isProven();
              return endOfData();
            }
            return next.scan().rows(await(next.cells()), proof);
          }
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

  private Started start(Chunk chunk, boolean parallel) {
    long bytes = chunk.scan().bytesOf(chunk.blocks());
    budget.countBytes(bytes);
    bytesRead += bytes;
    blocksRead += chunk.blocks().size();
    cellsRead += chunk.blocks().stream().mapToLong(BlockSummary::cells).sum();
    Supplier<List<Cells>> read = () -> chunk.scan().read(chunk.blocks(), cache, budget);
    return new Started(
        chunk.scan(),
        parallel ? cache.threads().submit(read::get) : Futures.immediateFuture(read.get()));
  }

  private List<Cells> await(Future<List<Cells>> cells) {
    try {
      return cells.get(budget.remaining().toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (TimeoutException e) {
      throw budget.outOfTime();
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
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
            scan.readsRawValues() ? stored : scan.hosts().distinct().toList(),
            scan.conditions().stream().map(CubeScan.Condition::host).distinct().toList()));
  }
}
