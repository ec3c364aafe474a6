package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import java.util.List;

/**
 * Approximate COUNT DISTINCT, with 2^precision registers in each cell. A row with a NULL in any of
 * the columns is not counted.
 *
 * @param columns places in the flat table
 */
record HyperLogLogType(List<Integer> columns, int precision) implements MeasureType {
  private static final int RANK_BITS = 6;
  private static final int RANK_MASK = (1 << RANK_BITS) - 1;

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    int count = rows.size();
    long[] hashes = new long[count];
    long[] fingerprints = new long[count];
    boolean[] skipped = new boolean[count];
    for (int index : columns) {
      ColumnVector column = rows.column(index);
      Fingerprints.of(column, count, fingerprints);
      for (int row = 0; row < count; row++) {
        hashes[row] = Fingerprints.mix(hashes[row] + fingerprints[row]);
        skipped[row] |= column.nulls()[row];
      }
    }
    int[] offsets = new int[count + 1];
    int[] entries = new int[count];
    int next = 0;
    for (int row = 0; row < count; row++) {
      if (!skipped[row]) {
        int register = (int) (hashes[row] >>> (Long.SIZE - precision));
        int rank = Long.numberOfLeadingZeros(hashes[row] << precision | 1L << (precision - 1)) + 1;
        entries[next++] = entry(register, rank);
      }
      offsets[row + 1] = next;
    }
    return new HyperLogLogColumn(offsets, Arrays.copyOf(entries, next));
  }

  private static int entry(int register, int rank) {
    return register << RANK_BITS | rank;
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    int[] offsets = Offsets.read(in, cells);
    int[] entries = new int[offsets[cells]];
    for (int cell = 0; cell < cells; cell++) {
      int next = 0;
      for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
        entries[i] = next + in.readCount();
        next = (entries[i] | RANK_MASK) + 1;
      }
    }
    return new HyperLogLogColumn(offsets, entries);
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return Math.min(2.5 * rowsPerCell, 1 << precision);
  }

  /**
   * Each cell's registers that are not zero, in order. Most cells stand for few rows, so whole
   * arrays of registers would be nearly all zeros.
   *
   * <pre>
   * stored = packed register counts, then for each register a varint: registers skipped &lt;&lt; 6 | rank
   * </pre>
   */
  private final class HyperLogLogColumn extends IntListColumn {

    HyperLogLogColumn(int[] offsets, int[] entries) {
      super(offsets, entries);
    }

    @Override
    IntListColumn with(int[] otherOffsets, int[] otherEntries) {
      return new HyperLogLogColumn(otherOffsets, otherEntries);
    }

    @Override
    public void write(int from, int to, ByteWriter out) {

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
    Compactor compactor() {
      int maxSorted = (1 << precision) / 256;
      byte[] registers = new byte[entries.length > maxSorted ? 1 << precision : 0];
      long[] used = new long[(registers.length + Long.SIZE - 1) / Long.SIZE];
      return (pooled, from, to, start) ->
          to - from <= maxSorted
              ? keepHighestBySorting(pooled, from, to, start)
              : keepHighestInRegisters(pooled, from, to, start, registers, used);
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
        int[] pooled, int from, int to, int start, byte[] registers, long[] used) {
      for (int i = from; i < to; i++) {
        int register = pooled[i] >>> RANK_BITS;
        registers[register] = (byte) Math.max(registers[register], pooled[i] & RANK_MASK);
        used[register >>> 6] |= 1L << register;
      }
      int end = start;
      for (int word = 0; word < used.length; word++) {
        for (long bits = used[word]; bits != 0; bits &= bits - 1) {
          int register = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
          pooled[end++] = entry(register, registers[register]);
          registers[register] = 0;
        }
        used[word] = 0;
      }
      return end;
    }

    @Override
    public Object state(int cell) {
      return new State(slice(cell, cell + 1));
    }

    @Override
    public Long get(int cell) {

      int[] byRank = new int[HyperLogLog.RANKS];
      byRank[0] = (1 << precision) - sizeOf(cell);
      for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
        byRank[entries[i] & RANK_MASK]++;
      }
      return HyperLogLog.estimate(byRank, 1 << precision);
    }
  }

  private static final class State extends CellPool implements MeasureState.Distinct {
    State(MeasureColumn cell) {
      super(cell);
    }

    @Override
    public State copy() {
      return new State(merged());
    }

    @Override
    public long count() {
      return ((HyperLogLogColumn) merged()).get(0);
    }
  }
}
