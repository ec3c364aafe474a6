package io.kylinmr.cube.kept;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cell.KeySorter;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns one task's rows into blocks, in as many runs as its memory budget calls for. */
public final class RowWriter {
  /** A run's blocks: takes them in storage order. */
  @FunctionalInterface
  public interface Sink {
    void write(Block block) throws IOException;
  }

  /**
   * How many rows go together, at most. A query of one key decodes a whole group of each run, and a
   * query of all pays for each group.
   */
  public record Sizes(int groupRows, int runRows) {
    public static final Sizes DEFAULT = new Sizes(1 << 14, 1 << 21);
  }

  /** Long texts make smaller groups. */
  private static final int CHUNK_BYTES = 1 << 20;

  /** The keys, and the sorter's arrays. */
  private static final int SORTING_BYTES_PER_ROW = 32;

  /** More bits than these could hardly move a row into another group. */
  private static final int ENOUGH_KEY_BITS = 20;

  private static final int MOST_KEY_BITS = 33;

  private final int[] places;
  private final int[] sortedBy;
  private final List<Boolean> mayFilter;
  private final List<ColumnBuffer> buffers;
  private final int task;
  private final long budgetBytes;
  private final Sizes sizes;
  private final Sink out;
  private final @Nullable DistinctValues[] numbered;
  private final List<RowRun> runs = new ArrayList<>();
  private int rows;

  /**
   * @param cube one that keeps rows
   * @param given the columns of the batches, which include the kept ones
   * @param task differs from that of every other writer of the segment
   */
  public RowWriter(
      CubeDefinition cube,
      List<ColumnRef> given,
      int task,
      long budgetBytes,
      Sizes sizes,
      Sink out) {
    this.task = task;
    this.budgetBytes = budgetBytes;
    this.sizes = sizes;
    this.out = out;
    KeptRows kept = requireNonNull(cube.keptRows());
    places = kept.columns().stream().mapToInt(given::indexOf).toArray();
    sortedBy = kept.sortedBy().stream().mapToInt(kept.columns()::indexOf).toArray();
    numbered = new DistinctValues[places.length];
    long[] scratch = new long[RowBatch.CAPACITY];
    buffers = kept.columns().stream().map(it -> new ColumnBuffer(it.type(), scratch)).toList();
    // Bounds find the first column's values, and nobody looks up an amount.
    Set<ColumnRef> unfiltered = new HashSet<>(kept.sortedBy().stream().limit(1).toList());
    cube.measures().stream()
        .filter(measure -> measure.kind() == Measure.Kind.SUM)
        .forEach(measure -> unfiltered.addAll(measure.columns()));
    mayFilter = kept.columns().stream().map(column -> !unfiltered.contains(column)).toList();
  }

  /** Saves hashing a column again, where {@code values} is given each batch of it first. */
  public void reuse(int givenColumn, DistinctValues values) {
    int column = Ints.indexOf(places, givenColumn);
    if (column >= 0 && values.hasNumbers()) {
      numbered[column] = values;
    }
  }

  public void add(RowBatch batch) throws IOException {
    if (batch.size() == 0) {
      return;
    }
    rows += batch.size();
    long bytes = (long) SORTING_BYTES_PER_ROW * rows;
    for (int column = 0; column < places.length; column++) {
      buffers.get(column).add(batch.column(places[column]), batch.size(), numbered[column]);
      bytes += buffers.get(column).memoryBytes();
    }
    if (bytes > budgetBytes || rows >= sizes.runRows()) {
      writeRun();
    }
  }

  /** Writes the last rows, and returns all the runs. */
  public List<RowRun> finish() throws IOException {
    if (rows > 0) {
      writeRun();
    }
    return runs;
  }

  private void writeRun() throws IOException {
    long widest = buffers.stream().mapToLong(ColumnBuffer::textBytes).max().orElseThrow();
    int groupRows =
        (int) Math.min(sizes.groupRows(), 1 + (long) CHUNK_BYTES * rows / Math.max(1, widest));
    RowRun run = new RowRun(RowRun.idOf(task, runs.size()), rows, Math.min(rows, groupRows), 0);
    List<RunColumn> columns = buffers.stream().map(ColumnBuffer::drain).toList();
    int[] order = KeySorter.order(new long[][] {sortKeys(columns)}, () -> {});
    long bytes = 0;
    for (int place = 0; place < columns.size(); place++) {
      List<byte[]> contents = encode(columns.get(place), mayFilter.get(place), run, order);
      for (int slot = 0; slot < contents.size(); slot++) {
        Block block = Block.ofContent(run.rowKey(place, slot), contents.get(slot));
        bytes += block.byteCount();
        out.write(block);
      }
    }
    runs.add(new RowRun(run.id(), rows, run.groupRows(), bytes));
    rows = 0;
  }

  /**
   * The order only helps queries to skip, so it need not be exact. Ties stay as the source had
   * them, which tends to compress well.
   */
  private long[] sortKeys(List<RunColumn> columns) {
    long[] keys = new long[rows];
    int bits = 0;
    for (int i = 0; i < sortedBy.length && bits < ENOUGH_KEY_BITS; i++) {
      bits +=
          columns.get(sortedBy[i]).appendTo(keys, i == 0 ? Long.SIZE - 1 : MOST_KEY_BITS - bits);
    }
    return keys;
  }

  private static List<byte[]> encode(RunColumn column, boolean filtered, RowRun run, int[] order) {
    ColumnEncoder encoder = new ColumnEncoder(column, run.groupRows(), filtered);
    int[] rows = new int[run.groupRows()];
    for (int group = 0; group < run.groups(); group++) {
      System.arraycopy(order, group * run.groupRows(), rows, 0, run.rowsIn(group));
      encoder.addGroup(rows, run.rowsIn(group));
    }
    return encoder.finish();
  }
}
