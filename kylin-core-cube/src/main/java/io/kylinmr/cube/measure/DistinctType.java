package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.cell.Recoder;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;

/** Exact COUNT DISTINCT. Cells hold the values' places in the segment's own dictionary. */
record DistinctType(Argument argument, DictionaryCodec codec) implements MeasureType {
  /** A bitmap beats sorting for a cell with more than one in this many of the dictionary's ids. */
  private static final int SPARSEST_FOR_BITMAP = 2048;

  /** Ids are packed this many at a time, so a huge cell is never copied as longs. */
  private static final int CHUNK = 32 * ByteWriter.PACKED_RUN;

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    long[] places = codec.placesOf(argument.values().apply(rows), rows.size());
    int[] offsets = new int[places.length + 1];
    int[] ids = new int[places.length];
    int next = 0;
    for (int row = 0; row < places.length; row++) {
      if (places[row] != ValueSet.ABSENT) {
        ids[next++] = (int) places[row];
      }
      offsets[row + 1] = next;
    }
    return new DistinctColumn(codec, offsets, Arrays.copyOf(ids, next));
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    int[] offsets = Offsets.read(in, cells);
    int[] entries = new int[offsets[cells]];
    for (int start = 0; start < entries.length; start += CHUNK) {
      long[] skips = in.readPacked(Math.min(CHUNK, entries.length - start));
      for (int i = 0; i < skips.length; i++) {
        entries[start + i] = (int) skips[i];
      }
    }
    for (int cell = 0; cell < cells; cell++) {
      for (int i = offsets[cell] + 1; i < offsets[cell + 1]; i++) {
        entries[i] += entries[i - 1] + 1;
      }
    }
    return new DistinctColumn(codec, offsets, entries);
  }

  @Override
  public MeasureColumn adopt(MeasureColumn stored, Recoder recoder) {
    DistinctColumn old = (DistinctColumn) stored;
    return new DistinctColumn(codec, old.offsets, recoder.places(old.entries, old.codec, codec));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    double values = codec.domain().max() + 1.0;
    double ids = Math.min(rowsPerCell, values);
    return ids * Math.log(4 * values / ids) / Math.log(256);
  }

  /**
   * Each cell's dictionary ids, in ascending order.
   *
   * <pre>
   * stored = packed id counts, then packed, for each id, how many were skipped since its cell's last
   * </pre>
   */
  static final class DistinctColumn extends IntListColumn {

    private final DictionaryCodec codec;

    DistinctColumn(DictionaryCodec codec, int[] offsets, int[] ids) {
      super(offsets, ids);
      this.codec = codec;
    }

    @Override
    IntListColumn with(int[] otherOffsets, int[] otherEntries) {
      return new DistinctColumn(codec, otherOffsets, otherEntries);
    }

    @Override
    public void write(int from, int to, ByteWriter out) {

      Offsets.write(offsets, from, to, out);
      long[] skips = new long[Math.min(CHUNK, offsets[to] - offsets[from])];
      int held = 0;
      for (int cell = from; cell < to; cell++) {
        int next = 0;
        for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
          skips[held++] = (long) entries[i] - next;
          next = entries[i] + 1;
          if (held == CHUNK) {
            out.writePacked(skips, 0, held);
            held = 0;
          }
        }
      }
      out.writePacked(skips, 0, held);
    }

    @Override
    Compactor compactor() {
      long maxSorted = 1 + codec.domain().max() / SPARSEST_FOR_BITMAP;
      long[] seen =
          new long[entries.length > maxSorted ? (int) (codec.domain().max() / Long.SIZE) + 1 : 0];
      return (pooled, from, to, start) ->
          to - from <= maxSorted
              ? keepOnceBySorting(pooled, from, to, start)
              : keepOnceInBitmap(pooled, from, to, start, seen);
    }

    private static int keepOnceBySorting(int[] pooled, int from, int to, int start) {
      Arrays.sort(pooled, from, to);
      int end = start;
      for (int i = from; i < to; i++) {
        if (end == start || pooled[end - 1] != pooled[i]) {
          pooled[end++] = pooled[i];
        }
      }
      return end;
    }

    private static int keepOnceInBitmap(int[] pooled, int from, int to, int start, long[] seen) {
      for (int i = from; i < to; i++) {
        seen[pooled[i] >>> 6] |= 1L << pooled[i];
      }
      int end = start;
      for (int word = 0; word < seen.length; word++) {
        for (long bits = seen[word]; bits != 0; bits &= bits - 1) {
          pooled[end++] = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
        }
      }
      Arrays.fill(seen, 0);
      return end;
    }

    /** The count. */
    @Override
    public Object get(int cell) {
      return (long) sizeOf(cell);
    }

    @Override
    public Object state(int cell) {
      DistinctState state = new DistinctState();
      state.put(codec, slice(cell, cell + 1).entries);
      return state;
    }
  }
}
