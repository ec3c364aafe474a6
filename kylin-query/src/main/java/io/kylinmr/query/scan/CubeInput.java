package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Futures;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.Input;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scan over a cube's segments, as rows. It reads only a few chunks ahead of whoever takes them.
 */
public final class CubeInput implements Input {
  /** Fewer cells than this are read before another thread would have woken. */
  private static final long SMALLEST_CHUNK = 100_000;

  /** A block of sketches has few cells, yet decodes to megabytes. */
  private static final int MOST_BLOCKS_IN_A_CHUNK = 64;

  /**
   * A query's means of reading.
   *
   * @param spentLists the TOP_N measures that have failed it, by {@link LostKeysException#list}
   */
  public record Reading(
      CubeStore store,
      Expressions expressions,
      QueryBudget budget,
      boolean pruning,
      Set<String> spentLists) {
    public Reading(CubeStore store, Expressions expressions, QueryBudget budget, boolean pruning) {
      this(store, expressions, budget, pruning, Set.of());
    }

    public Reading without(String list) {
      return new Reading(
          store, expressions, budget, pruning, Set.copyOf(Sets.union(spentLists, Set.of(list))));
    }
  }

  private record Chunk(SegmentScan scan, List<BlockSummary> blocks) {}

  private record Started(SegmentScan scan, Future<List<Cells>> cells) {}

  private final String cube;
  private final CubeScan scan;
  private final List<SegmentScan> segments;
  private final int segmentCount;
  private final List<TimeRange> unbuilt;
  private final Reading reading;
  private long blocksRead;
  private long cellsRead;
  private long bytesRead;
  private boolean unproven;

  /**
   * {@code candidates} are those of the cube's {@code segmentCount} segments that the query's range
   * touches.
   */
  public CubeInput(
      String cube,
      CubeScan scan,
      List<OpenSegment> candidates,
      int segmentCount,
      List<TimeRange> unbuilt,
      Reading reading) {
    this.cube = cube;
    this.scan = scan;
    this.segmentCount = segmentCount;
    this.unbuilt = unbuilt;
    this.reading = reading;
    segments =
        candidates.stream()
            .map(
                segment -> {
                  reading.budget().check();
                  return new SegmentScan(scan, segment, reading.expressions(), reading.pruning());
                })
            .toList();
  }

  @Override
  public Iterator<@Nullable Object[]> iterator() {
    long cells = cellCount();
    // Single rows are often wanted only up to a LIMIT, so they are read a block at a time.
    long chunkCells =
        scan.rows() == CubeScan.Rows.SOURCE_ROWS
            ? 1
            : Math.max(SMALLEST_CHUNK, cells / reading.store().threadCount() + 1);
    Iterator<Chunk> chunks = chunks(chunkCells).iterator();
    boolean parallel = cells > SMALLEST_CHUNK;
    Deque<Started> started = new ArrayDeque<>();
    TopProof proof = new TopProof(cube, scan, reading.expressions());
    return Iterators.concat(
        new AbstractIterator<Iterator<@Nullable Object[]>>() {
          @Override
          protected @Nullable Iterator<@Nullable Object[]> computeNext() {
            while (chunks.hasNext()
                && started.size() < (parallel ? reading.store().threadCount() : 1)) {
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
    for (SegmentScan segment : segments) {
      long cells = chunkCells;
      for (BlockSummary block : segment.blocks()) {
        if (cells >= chunkCells
            || chunks.get(chunks.size() - 1).blocks().size() == MOST_BLOCKS_IN_A_CHUNK) {
          chunks.add(new Chunk(segment, new ArrayList<>()));
          cells = 0;
        }
        chunks.get(chunks.size() - 1).blocks().add(block);
        cells += block.cells();
      }
    }
    return chunks;
  }

  private Started start(Chunk chunk, boolean parallel) {
    long bytes = chunk.blocks().stream().mapToLong(chunk.scan()::bytesOf).sum();
    reading.budget().countBytes(bytes);
    bytesRead += bytes;
    blocksRead += chunk.blocks().size();
    cellsRead += chunk.blocks().stream().mapToLong(BlockSummary::cells).sum();
    Supplier<List<Cells>> read =
        () -> chunk.scan().read(chunk.blocks(), reading.store(), reading.budget());
    return new Started(
        chunk.scan(),
        parallel
            ? reading.store().threads().submit(read::get)
            : Futures.immediateFuture(read.get()));
  }

  private List<Cells> await(Future<List<Cells>> cells) {
    try {
      return cells.get(reading.budget().remaining().toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (TimeoutException e) {
      throw reading.budget().outOfTime();
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  @Override
  public boolean isApproximate(int column) {
    return scan.fields()
        .get(column)
        .source()
        .measures()
        .anyMatch(
            measure ->
                switch (measure.kind()) {
                  case APPROXIMATE_COUNT_DISTINCT, PERCENTILE -> true;
                  case TOP_N -> unproven;
                  default -> false;
                });
  }

  /** What has been read so far. */
  public QueryResult.Scan report() {
    int read = withBlocks().size();
    return new QueryResult.Scan(
        cube,
        segments.isEmpty() ? 0 : segments.get(segments.size() - 1).cuboid(),
        read,
        segmentCount - read,
        blocksRead,
        cellsRead,
        bytesRead,
        unbuilt,
        dimensions());
  }

  private QueryResult.Dimensions dimensions() {
    SegmentScan last = Iterables.getLast(segments, null);
    List<ColumnRef> stored =
        last == null ? List.of() : last.segment().schema().key(last.cuboid()).columns();
    return new QueryResult.Dimensions(
        stored,
        scan.readsRawValues() ? stored : scan.hosts().distinct().toList(),
        scan.conditions().stream().map(CubeScan.Condition::host).distinct().toList());
  }

  @Override
  public List<String> explain() {
    List<String> lines = new ArrayList<>(List.of("Cube " + cube));
    segments.stream().map(CubeInput::describeCuboid).distinct().forEach(lines::add);
    lines.add("  Measures: " + scan.measures().stream().map(Measure::name).collect(joining(", ")));
    lines.add(
        "  Segments: %d read, %d skipped"
            .formatted(withBlocks().size(), segmentCount - withBlocks().size()));
    lines.add(
        "  Blocks to be read: %d, with %d cells"
            .formatted(
                segments.stream().mapToInt(segment -> segment.blocks().size()).sum(), cellCount()));
    unbuilt.forEach(
        range ->
            lines.add(
                "  Not built: "
                    + (range.end() == Long.MAX_VALUE
                        ? "from " + TimeRange.format(range.start())
                        : range)));
    return lines;
  }

  private static String describeCuboid(SegmentScan scan) {
    return "  Cuboid %s: %s"
        .formatted(
            scan.segment().definition().cuboids().label(scan.cuboid()),
            scan.segment().schema().key(scan.cuboid()).columns().stream()
                .map(ColumnRef::toString)
                .collect(joining(", ")));
  }

  private List<SegmentScan> withBlocks() {
    return segments.stream().filter(segment -> !segment.blocks().isEmpty()).toList();
  }

  private long cellCount() {
    return segments.stream()
        .flatMap(segment -> segment.blocks().stream())
        .mapToLong(BlockSummary::cells)
        .sum();
  }
}
