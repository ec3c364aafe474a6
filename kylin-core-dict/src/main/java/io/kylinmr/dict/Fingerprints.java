package io.kylinmr.dict;

import io.kylinmr.metadata.type.ColumnVector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * A long for each value, the same in every segment. Stored sketches depend on it, so it is part of
 * the block format.
 *
 * <pre>
 * one long         the long
 * two longs        mix(mix(high) + low), with the top byte set to 0xFF
 * up to 7 bytes    the length in the top byte, and the bytes, big-endian, at the bottom
 * more bytes       their XXH64 with seed 0, with the top byte set to 0xFF
 * </pre>
 */
public final class Fingerprints {
  private static final long HASHED = 0xFFL << 56;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final XXHash64 XXH64 = XXHashFactory.fastestJavaInstance().hash64();

  private Fingerprints() {}

  /** Fills {@code out} for every row; what it holds for a NULL means nothing. */
  public static void of(ColumnVector column, int rows, long[] out) {
    switch (column.type().layout()) {
      case LONG -> System.arraycopy(column.low(), 0, out, 0, rows);
      case WIDE -> {
        for (int row = 0; row < rows; row++) {
          out[row] = mix(mix(column.high()[row]) + column.low()[row]) | HASHED;
        }
      }
      case BYTES -> ofBytes(column, rows, out);
    }
  }

  /** SplitMix64's step: every input bit reaches every output bit, and no two inputs collide. */
  public static long mix(long value) {
    long bits = value + 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  /** Whether a fingerprint that equals this one proves that the values are equal. */
  static boolean isExact(long fingerprint) {
    return (fingerprint & HASHED) != HASHED;
  }

  private static void ofBytes(ColumnVector column, int rows, long[] out) {
    boolean[] nulls = column.nulls();
    byte[][] arrays = column.bytes();
    int[] starts = column.start();
    int[] lengths = column.length();
    for (int row = 0; row < rows; row++) {
      if (!nulls[row]) {
        out[row] = ofBytes(arrays[row], starts[row], lengths[row]);
      }
    }
  }

  private static long ofBytes(byte[] bytes, int start, int length) {
    if (length >= Long.BYTES) {
      return XXH64.hash(bytes, start, length, 0) | HASHED;
    }
    if (length > 0 && start + Long.BYTES <= bytes.length) {
      long word = (long) LONGS.get(bytes, start);
      return word >>> (Byte.SIZE * (Long.BYTES - length)) | (long) length << 56;
    }
    long packed = 0;
    for (int i = 0; i < length; i++) {
      packed = packed << 8 | (bytes[start + i] & 0xFF);
    }
    return packed | (long) length << 56;
  }
}
