package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyRanks;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.cube.tail.TailSegment;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The cuboids of a segment of the live tail. Any set of dimensions is one. Its keys, and each of
 * its measures, are rolled up from the base when a query first reads them, and then lie in the
 * cache, cut into blocks as a stored cuboid is.
 */
record TailCuboids(TailSegment tail, MemoryCache cache) {
  private static final int BLOCK_CELLS = 4096;

  /** {@code groups} has, for each cell of the base, the cell that it goes into. */
  private record Keys(
      IntBuffer groups, int cells, List<BlockSummary> summaries, List<Cells> blocks) {
    long memoryBytes() {
      return (long) Integer.BYTES * groups.capacity()
          + summaries.stream().mapToLong(block -> block.memoryBytes() + block.keyBytes()).sum();
    }
  }

  private record Values(List<MeasureColumn> blocks, long memoryBytes) {}

  /** The most that a cuboid can have. */
  long cellsOf(long cuboid) {
    Cells base = tail.base();
    int bits = Math.min(Integer.SIZE, tail.schema().key(cuboid).layout().bitCount());
    return base == null ? 0 : Math.min(base.size(), 1L << bits);
  }

  List<BlockSummary> summaries(long cuboid) {
    return tail.base() == null ? List.of() : keys(cuboid).summaries();
  }

  /** Each block's keys, and these of its measures. */
  List<Cells> read(long cuboid, List<BlockSummary> blocks, List<Integer> measures) {
    Keys keys = keys(cuboid);
    List<Values> columns = measures.stream().map(m -> values(cuboid, keys, m)).toList();
    return blocks.stream()
        .map(block -> Ints.fromByteArray(block.rowKey()))
        .map(
            number ->
                new Cells(
                    keys.blocks().get(number).keys(),
                    columns.stream().map(column -> column.blocks().get(number)).toList()))
        .toList();
  }

  private Keys keys(long cuboid) {
    return cached(cuboid, -1, Keys.class, () -> rollUpKeys(cuboid), Keys::memoryBytes);
  }

  private Keys rollUpKeys(long cuboid) {
    CellSchema schema = tail.schema();
    Cells projected =
        schema
            .key(schema.definition().cuboids().base())
            .project(new Cells(requireNonNull(tail.base()).keys(), List.of()), schema.key(cuboid));
    int[] groups = new int[projected.size()];
    int count = KeyRanks.rank(projected.keys(), groups, () -> {});
    Cells all = projected.regroup(groups, count);
    List<BlockSummary> summaries = new ArrayList<>();
    List<Cells> blocks = new ArrayList<>();
    for (int from = 0; from < count; from += BLOCK_CELLS) {
      Cells block = all.slice(from, Math.min(count, from + BLOCK_CELLS));
      summaries.add(
          BlockSummary.inMemory(
              Ints.toByteArray(blocks.size()),
              schema.key(cuboid).layout(),
              block,
              schema.definition().measureGroups().size()));
      blocks.add(block);
    }
    return new Keys(IntBuffer.wrap(groups), count, summaries, blocks);
  }

  private Values values(long cuboid, Keys keys, int measure) {
    MemoryCache.Loader<Values> rollUp =
        () -> {
          int count = keys.cells();
          MeasureColumn all =
              requireNonNull(tail.base()).measure(measure).aggregate(keys.groups().array(), count);
          List<MeasureColumn> blocks = new ArrayList<>();
          for (int from = 0; from < count; from += BLOCK_CELLS) {
            blocks.add(
                count <= BLOCK_CELLS ? all : all.slice(from, Math.min(count, from + BLOCK_CELLS)));
          }
          return new Values(blocks, all.memoryBytes(0, count));
        };
    return cached(cuboid, measure, Values.class, rollUp, Values::memoryBytes);
  }

  private <V> V cached(
      long cuboid, int part, Class<V> type, MemoryCache.Loader<V> loader, ToLongFunction<V> bytes) {
    String id = tail.segment().id();
    return OpenSegment.reading(
        tail.segment(), () -> cache.get(List.of(id, cuboid, part), id, type, loader, bytes));
  }
}
