package io.kylinmr.cube.measure;

import com.google.common.primitives.Ints;
import io.kylinmr.cube.cell.MeasureColumn;
import java.util.Arrays;
import java.util.List;

/**
 * A column with a list of ints in each cell. The lists lie end to end, as {@link Offsets}
 * describes.
 */
abstract class IntListColumn implements MeasureColumn {
  /** Reduces one group's pooled entries. */
  @FunctionalInterface
  interface Compactor {
    /** Moves what it keeps down to {@code start}, and returns where that ends. */
    int compact(int[] pooled, int from, int to, int start);
  }

  final int[] offsets;
  final int[] entries;

  IntListColumn(int[] offsets, int[] entries) {
    this.offsets = offsets;
    this.entries = entries;
  }

  /** A column of the same measure with other lists. */
  abstract IntListColumn with(int[] otherOffsets, int[] otherEntries);

  /** A compactor for one call of {@link #aggregate}. */
  abstract Compactor compactor();

  int sizeOf(int cell) {
    return offsets[cell + 1] - offsets[cell];
  }

  /** Pools the lists of each group's cells, then compacts them. */
  @Override
  public MeasureColumn aggregate(int[] groups, int groupCount) {
    Compactor compactor = compactor();
    int[] starts = Offsets.regroup(offsets, groups, groupCount);
    int[] ends = starts.clone();
    int[] pooled = new int[entries.length];
    for (int cell = 0; cell < groups.length; cell++) {
      System.arraycopy(entries, offsets[cell], pooled, ends[groups[cell]], sizeOf(cell));
      ends[groups[cell]] += sizeOf(cell);
    }
    int size = 0;
    for (int group = 0; group < groupCount; group++) {
      int from = starts[group];
      starts[group] = size;
      size = compactor.compact(pooled, from, ends[group], size);
    }
    starts[groupCount] = size;
    return with(starts, size == pooled.length ? pooled : Arrays.copyOf(pooled, size));
  }

  @Override
  public IntListColumn slice(int from, int to) {
    return with(
        Offsets.slice(offsets, from, to), Arrays.copyOfRange(entries, offsets[from], offsets[to]));
  }

  @Override
  public MeasureColumn select(int[] cells) {
    int[] starts = Offsets.select(offsets, cells);
    int[] selected = new int[starts[cells.length]];
    for (int i = 0; i < cells.length; i++) {
      System.arraycopy(entries, offsets[cells[i]], selected, starts[i], sizeOf(cells[i]));
    }
    return with(starts, selected);
  }

  @Override
  public MeasureColumn concat(List<MeasureColumn> parts) {
    List<IntListColumn> columns = parts.stream().map(IntListColumn.class::cast).toList();
    return with(
        Offsets.concat(columns.stream().map(column -> column.offsets).toList()),
        Ints.concat(columns.stream().map(column -> column.entries).toArray(int[][]::new)));
  }

  @Override
  public long memoryBytes(int from, int to) {
    return Integer.BYTES * ((long) to - from + offsets[to] - offsets[from]);
  }

  @Override
  public boolean agrees(int cell, MeasureColumn column, int otherCell) {
    IntListColumn other = (IntListColumn) column;
    return Arrays.equals(
        entries,
        offsets[cell],
        offsets[cell + 1],
        other.entries,
        other.offsets[otherCell],
        other.offsets[otherCell + 1]);
  }
}
