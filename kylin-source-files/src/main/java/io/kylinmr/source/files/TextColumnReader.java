package io.kylinmr.source.files;

import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;

/** Reads some fields of the lines that begin within a split, as Hive's LazySimpleSerDe does. */
final class TextColumnReader implements ColumnReader {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7F * EACH_BYTE;
  private static final int FULL_BYTES = 4 << 20;

  private final LineRecordReader lines = new LineRecordReader();
  private final byte separator;
  private final BooleanSupplier sampled;
  private final Map<Integer, TextColumn> columns;

  /** For each field up to the last that is wanted, where it starts in each line; -1 if nowhere. */
  private final int[][] starts;

  private byte[] buffer = new byte[1 << 17];

  /** {@code columns} are by their positions in a line. Only sampled lines are parsed. */
  TextColumnReader(
      FileSplit split,
      byte separator,
      Map<Integer, TextColumn> columns,
      BooleanSupplier sampled,
      TaskAttemptContext task)
      throws IOException {
    this.sampled = sampled;
    this.separator = separator;
    this.columns = columns;
    int fields = columns.keySet().stream().mapToInt(position -> position + 1).max().orElse(0);
    // One more, since a field ends just before the next would start.
    starts = new int[fields + 1][RowBatch.CAPACITY];
    lines.initialize(split, task);
  }

  @Override
  public int next() throws IOException {
    int rows = 0;
    int size = 0;
    while (rows < RowBatch.CAPACITY && size < FULL_BYTES && lines.nextKeyValue()) {
      if (!sampled.getAsBoolean()) {
        continue;
      }
      Text line = lines.getCurrentValue();
      int end = size + line.getLength();
      buffer = ByteArrays.grow(buffer, Math.addExact(end, 1 + Long.BYTES), size);
      System.arraycopy(line.getBytes(), 0, buffer, size, line.getLength());
      buffer[end] = separator;
      split(rows++, size, end);
      size = end + 1;
    }
    for (Map.Entry<Integer, TextColumn> column : columns.entrySet()) {
      int position = column.getKey();
      column.getValue().parse(buffer, starts[position], starts[position + 1], rows);
    }
    return rows;
  }

  /** Finds the separators eight bytes at a time. There is one at {@code end}. */
  private void split(int row, int start, int end) {
    long pattern = (separator & 0xFF) * EACH_BYTE;
    starts[0][row] = start;
    int field = 1;
    for (int at = start; at <= end && field < starts.length; at += Long.BYTES) {
      long differing = (long) LONGS.get(buffer, at) ^ pattern;
      long hits = ~(((differing & LOW_BITS) + LOW_BITS) | differing | LOW_BITS);
      for (; hits != 0 && field < starts.length; hits &= hits - 1) {
        int found = at + (Long.numberOfTrailingZeros(hits) >>> 3);
        if (found <= end) {
          starts[field++][row] = found + 1;
        }
      }
    }
    while (field < starts.length) {
      starts[field++][row] = -1;
    }
  }

  @Override
  public float progress() throws IOException {
    return lines.getProgress();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
