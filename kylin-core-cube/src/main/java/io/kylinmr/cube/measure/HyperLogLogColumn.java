package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;

/**
 * Each cell's registers that are not zero, in order. Most cells stand for few rows, so whole arrays
 * of registers would be nearly all zeros.
 *
 * <pre>
 * stored = packed register counts, then for each register a varint: registers skipped &lt;&lt; 6 | rank
 * </pre>
 */
final class HyperLogLogColumn implements MeasureColumn {
  private static final int RANK_BITS = 6;
  private static final int RANK_MASK = (1 << RANK_BITS) - 1;

  private final int precision;
  private final IntLists lists;

  HyperLogLogColumn(int precision, IntLists lists) {
    this.precision = precision;
    this.lists = lists;
  }

  static int entry(int register, int rank) {
    return register << RANK_BITS | rank;
  }

  static HyperLogLogColumn read(int precision, ByteReader in, int cells) {
    int[] offsets = Offsets.read(in, cells);
    int[] entries = new int[offsets[cells]];
    for (int cell = 0; cell < cells; cell++) {
      int next = 0;
      for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
        entries[i] = next + in.readCount();
        next = (entries[i] | RANK_MASK) + 1;
      }
    }
    return new HyperLogLogColumn(precision, new IntLists(offsets, entries));
  }

  @Override
  public void write(int from, int to, ByteWriter out) {
    int[] offsets = lists.offsets();
    int[] entries = lists.entries();
    Offsets.write(offsets, from, to, out);
    for (int cell = from; cell < to; cell++) {
      int next = 0;
      for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
        out.writeVarint(entries[i] - next);
        next = (entries[i] | RANK_MASK) + 1;
      }
    }
  }

  @Override
  public MeasureColumn aggregate(int[] groups, int groupCount) {
    int mostSorted = (1 << precision) / 16;
    byte[] registers = new byte[lists.entries().length > mostSorted ? 1 << precision : 0];
    return new HyperLogLogColumn(
        precision,
        lists.aggregate(
            groups,
            groupCount,
            (pooled, from, to, start) ->
                to - from <= mostSorted
                    ? keepHighestBySorting(pooled, from, to, start)
                    : keepHighestInRegisters(pooled, from, to, start, registers)));
  }

  private static int keepHighestBySorting(int[] pooled, int from, int to, int start) {
    Arrays.sort(pooled, from, to);
    int end = start;
    for (int i = from; i < to; i++) {
      if (i + 1 == to || pooled[i] >>> RANK_BITS != pooled[i + 1] >>> RANK_BITS) {
        pooled[end++] = pooled[i];
      }
    }
    return end;
  }

  private static int keepHighestInRegisters(
      int[] pooled, int from, int to, int start, byte[] registers) {
    for (int i = from; i < to; i++) {
      int register = pooled[i] >>> RANK_BITS;
      registers[register] = (byte) Math.max(registers[register], pooled[i] & RANK_MASK);
    }
    int end = start;
    for (int register = 0; register < registers.length; register++) {
      if (registers[register] != 0) {
        pooled[end++] = entry(register, registers[register]);
        registers[register] = 0;
      }
    }
    return end;
  }

  @Override
  public MeasureColumn slice(int from, int to) {
    return new HyperLogLogColumn(precision, lists.slice(from, to));
  }

  @Override
  public MeasureColumn select(int[] cells) {
    return new HyperLogLogColumn(precision, lists.select(cells));
  }

  @Override
  public MeasureColumn concat(List<MeasureColumn> parts) {
    return new HyperLogLogColumn(
        precision,
        IntLists.concat(parts.stream().map(part -> ((HyperLogLogColumn) part).lists).toList()));
  }

  @Override
  public long memoryBytes(int from, int to) {
    return lists.memoryBytes(from, to);
  }

  @Override
  public boolean agrees(int cell, MeasureColumn other, int otherCell) {
    return lists.matches(cell, ((HyperLogLogColumn) other).lists, otherCell);
  }

  @Override
  public Object state(int cell) {
    return new State(new CellPool(slice(cell, cell + 1)));
  }

  @Override
  public Long get(int cell) {
    int[] offsets = lists.offsets();
    int[] entries = lists.entries();
    int[] byRank = new int[HyperLogLog.RANKS];
    byRank[0] = (1 << precision) - lists.sizeOf(cell);
    for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
      byRank[entries[i] & RANK_MASK]++;
    }
    return HyperLogLog.estimate(byRank, 1 << precision);
  }

  private record State(CellPool pool) implements MeasureState.Distinct {
    @Override
    public MeasureState copy() {
      return new State(pool.copy());
    }

    @Override
    public void add(MeasureState other) {
      pool.add(((State) other).pool);
    }

    @Override
    public long memoryBytes() {
      return pool.memoryBytes();
    }

    @Override
    public long count() {
      return ((HyperLogLogColumn) pool.merged()).get(0);
    }
  }
}
