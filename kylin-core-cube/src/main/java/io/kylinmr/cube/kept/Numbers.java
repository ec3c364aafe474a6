package io.kylinmr.cube.kept;

import com.google.common.math.IntMath;

/** Longs that are held in as few bytes each as their range needs. They never change. */
public final class Numbers {
  private final long base;

  // Only one of these has any elements. Each is an unsigned distance from the base.
  private final byte[] bytes;
  private final char[] chars;
  private final int[] ints;
  private final long[] longs;

  /** With room for numbers that lie within so many bits above {@code base}. */
  Numbers(long base, int bits, int count) {
    this.base = base;
    int width = bytesFor(bits);
    bytes = new byte[width == Byte.BYTES ? count : 0];
    chars = new char[width == Character.BYTES ? count : 0];
    ints = new int[width == Integer.BYTES ? count : 0];
    longs = new long[width == Long.BYTES ? count : 0];
  }

  /** The first {@code count} of these, which must be at least one. */
  static Numbers of(long[] values, int count) {
    Span span = Span.of(values, count);
    Numbers made = new Numbers(span.min(), span.bits(), count);
    made.put(0, values, count);
    return made;
  }

  /** Only for whoever made it, and has not handed it on. The numbers must fit. */
  void put(int at, long[] values, int count) {
    if (bytes.length > 0) {
      for (int i = 0; i < count; i++) {
        bytes[at + i] = (byte) (values[i] - base);
      }
    } else if (chars.length > 0) {
      for (int i = 0; i < count; i++) {
        chars[at + i] = (char) (values[i] - base);
      }
    } else if (ints.length > 0) {
      for (int i = 0; i < count; i++) {
        ints[at + i] = (int) (values[i] - base);
      }
    } else {
      for (int i = 0; i < count; i++) {
        longs[at + i] = values[i] - base;
      }
    }
  }

  static int bytesFor(int bits) {
    return bits <= Byte.SIZE ? 1 : IntMath.ceilingPowerOfTwo((bits + 7) / Byte.SIZE);
  }

  public long get(int row) {
    if (bytes.length > 0) {
      return base + (bytes[row] & 0xFF);
    } else if (chars.length > 0) {
      return base + chars[row];
    }
    return base + (ints.length > 0 ? ints[row] & 0xFFFFFFFFL : longs[row]);
  }

  /** Puts consecutive rows at the start of an array. */
  public void copyTo(int from, int count, long[] into) {
    if (bytes.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + (bytes[from + i] & 0xFF);
      }
    } else if (chars.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + chars[from + i];
      }
    } else if (ints.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + (ints[from + i] & 0xFFFFFFFFL);
      }
    } else {
      for (int i = 0; i < count; i++) {
        into[i] = base + longs[from + i];
      }
    }
  }

  /** Puts the first {@code count} of these rows at the start of an array. */
  public void gather(int[] rows, int count, long[] into) {
    if (bytes.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + (bytes[rows[i]] & 0xFF);
      }
    } else if (chars.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + chars[rows[i]];
      }
    } else if (ints.length > 0) {
      for (int i = 0; i < count; i++) {
        into[i] = base + (ints[rows[i]] & 0xFFFFFFFFL);
      }
    } else {
      for (int i = 0; i < count; i++) {
        into[i] = base + longs[rows[i]];
      }
    }
  }

  long memoryBytes() {
    return bytes.length
        + (long) Character.BYTES * chars.length
        + (long) Integer.BYTES * ints.length
        + (long) Long.BYTES * longs.length;
  }
}
