package io.kylinmr.dict.bytes;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing buffer, read back by {@link ByteReader}. */
public final class ByteWriter {
  /** Packing a multiple of this many values at a time gives the same bytes as packing all. */
  public static final int PACKED_RUN = 128;

  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int LONGEST_VARINT = 10;

  private byte[] buffer = new byte[256];
  private int size;

  public int size() {
    return size;
  }

  /** Returns what was written, and starts again. */
  public byte[] drain() {
    byte[] written = Arrays.copyOf(buffer, size);
    size = 0;
    return written;
  }

  public void writeFlag(boolean flag) {
    writeVarint(flag ? 1 : 0);
  }

  public void writeVarint(long value) {
    reserve(LONGEST_VARINT);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      buffer[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    buffer[size++] = (byte) rest;
  }

  public void writeSigned(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  public void writeBytes(byte[] bytes) {
    writeBytes(bytes, 0, bytes.length);
  }

  public void writeBytes(byte[] bytes, int start, int length) {
    writeVarint(length);
    reserve(length);
    System.arraycopy(bytes, start, buffer, size, length);
    size += length;
  }

  public void writePacked(long[] values, int from, int to) {
    for (int start = from; start < to; start += PACKED_RUN) {
      packRun(values, start, Math.min(to, start + PACKED_RUN));
    }
  }

  /** Packs the bits of each value. */
  public void writeDoubles(double[] values, int from, int to) {
    writePacked(
        Arrays.stream(values, from, to).mapToLong(Double::doubleToLongBits).toArray(),
        0,
        to - from);
  }

  private void packRun(long[] values, int from, int to) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    int width = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    writeSigned(min);
    writeVarint(width);
    reserve((PACKED_RUN + 1) * Long.BYTES);
    byte[] out = buffer;
    int position = size;
    long word = 0;
    int used = 0;
    for (int i = from; i < to; i++) {
      long offset = values[i] - min;
      word |= offset << used;
      used += width;
      if (used >= Long.SIZE) {
        LONGS.set(out, position, word);
        position += Long.BYTES;
        used -= Long.SIZE;
        word = used == 0 ? 0 : offset >>> (width - used);
      }
    }
    LONGS.set(out, position, word);
    size = position + (used + 7) / 8;
  }

  private void reserve(int more) {
    if (more > buffer.length - size) {
      buffer = ByteArrays.grow(buffer, Math.addExact(size, more), size);
    }
  }
}
