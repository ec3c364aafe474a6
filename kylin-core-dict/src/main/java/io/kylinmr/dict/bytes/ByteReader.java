package io.kylinmr.dict.bytes;

import java.util.Arrays;
import java.util.Objects;

/** Reads what a {@link ByteWriter} wrote, in the same order. */
public final class ByteReader {
  private final byte[] buffer;
  private int position;

  public ByteReader(byte[] buffer) {
    this.buffer = buffer;
  }

  public boolean readFlag() {
    return readVarint() != 0;
  }

  public int readCount() {
    return Math.toIntExact(readVarint());
  }

  public long readVarint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = buffer[position++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public long readSigned() {
    long folded = readVarint();
    return (folded >>> 1) ^ -(folded & 1);
  }

  public byte[] readBytes() {
    int length = readCount();
    Objects.checkFromIndexSize(position, length, buffer.length);
    position += length;
    return Arrays.copyOfRange(buffer, position - length, position);
  }

  /** Reads what follows the count of {@link ByteWriter#writeBytes}. */
  public void readInto(byte[] into, int start, int length) {
    System.arraycopy(buffer, position, into, start, length);
    position += length;
  }

  public long[] readPacked(int count) {
    long[] values = new long[count];
    readPacked(values, count);
    return values;
  }

  public void readPacked(long[] into, int count) {
    for (int start = 0; start < count; start += ByteWriter.PACKED_RUN) {
      unpackRun(into, start, Math.min(count, start + ByteWriter.PACKED_RUN));
    }
  }

  public double[] readDoubles(int count) {
    return Arrays.stream(readPacked(count)).mapToDouble(Double::longBitsToDouble).toArray();
  }

  private void unpackRun(long[] values, int from, int to) {
    long min = readSigned();
    int width = readCount();
    int end = position + ((to - from) * width + 7) / 8;
    Objects.checkFromToIndex(position, end, buffer.length);
    long mask = width == Long.SIZE ? -1 : (1L << width) - 1;
    int next = position;
    long word = 0;
    int available = 0;
    for (int i = from; i < to; i++) {
      long offset = word;
      if (available >= width) {
        word >>>= width;
        available -= width;
      } else {
        long fresh = wordAt(next);
        next += Long.BYTES;
        offset |= fresh << available;
        int taken = width - available;
        word = taken == Long.SIZE ? 0 : fresh >>> taken;
        available = Long.SIZE - taken;
      }
      values[i] = min + (offset & mask);
    }
    position = end;
  }

  private long wordAt(int index) {
    return index + Long.BYTES <= buffer.length
        ? (long) ByteWriter.LONGS.get(buffer, index)
        : (long) ByteWriter.LONGS.get(Arrays.copyOfRange(buffer, index, index + Long.BYTES), 0);
  }
}
