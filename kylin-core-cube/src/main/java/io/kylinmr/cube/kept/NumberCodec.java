package io.kylinmr.cube.kept;

import com.google.common.math.IntMath;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.Arrays;

/**
 * Stores a chunk's longs. The first bytes of all the numbers are compressed together, then the
 * second ones, and so on, since each of these planes has a distribution of its own.
 *
 * <pre>
 * numbers    = the form, then its fields
 * 0, plain   = the smallest, the bits of the largest distance from it, the distances' planes
 * 1, steps   = the first, then numbers: the zigzag difference of each from the one before
 * 2, listed  = a count, numbers: the distinct values, numbers: each row's place among them
 * 3, decimal = a scale, then numbers: doubles times ten to that power
 * plane      = {@link Compression compressed} bytes, the lowest plane first. The highest packs 2, 4
 *              or 8 numbers into a byte where they fit, from its lowest bit on
 * </pre>
 */
final class NumberCodec {
  private static final int PLAIN = 0;
  private static final int STEPS = 1;
  private static final int LISTED = 2;
  private static final int DECIMAL = 3;

  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
  private static final double LARGEST_SCALED = 1e15;

  /** Steps are chosen by a sample of one number in so many. */
  private static final int SAMPLE_STRIDE = 17;

  private static final int SAMPLED_FOR_REPEATS = 256;

  /** What a list of the distinct values must save for each row. */
  private static final int LEAST_BITS_SAVED = 4;

  private NumberCodec() {}

  /** Writes the sortable bits of doubles. It may change {@code values}. */
  static void writeDoubles(long[] values, int count, ByteWriter out) {
    int scale = 0;
    while (scale < POWERS_OF_TEN.length && !areDecimals(values, count, POWERS_OF_TEN[scale])) {
      scale++;
    }
    if (scale < POWERS_OF_TEN.length) {
      out.writeVarint(DECIMAL);
      out.writeVarint(scale);
      for (int i = 0; i < count; i++) {
        values[i] = Math.round(ColumnVector.fromSortableBits(values[i]) * POWERS_OF_TEN[scale]);
      }
    }
    write(values, count, Span.of(values, count), out);
  }

  private static boolean areDecimals(long[] values, int count, double power) {
    for (int i = 0; i < count; i++) {
      double scaled = ColumnVector.fromSortableBits(values[i]) * power;
      if (Math.abs(scaled) > LARGEST_SCALED
          || ColumnVector.sortableBits((double) Math.round(scaled) / power) != values[i]) {
        return false;
      }
    }
    return true;
  }

  /** Writes one or more numbers, which all lie in {@code span}. It may change {@code values}. */
  static void write(long[] values, int count, Span span, ByteWriter out) {
    if (span.bits() > Byte.SIZE + LEAST_BITS_SAVED
        && mayRepeat(values, count)
        && writeListed(values, count, span, out)) {
      return;
    }
    writeUnlisted(values, count, span, out);
  }

  private static void writeUnlisted(long[] values, int count, Span span, ByteWriter out) {
    if (!haveShortSteps(values, count, span)) {
      writePlain(values, count, span, out);
      return;
    }
    long previous = values[0];
    out.writeVarint(STEPS);
    out.writeSigned(previous);
    for (int i = 0; i < count; i++) {
      long step = values[i] - previous;
      previous = values[i];
      values[i] = zigzag(step);
    }
    writePlain(values, count, Span.of(values, count), out);
  }

  private static long zigzag(long step) {
    return (step << 1) ^ (step >> 63);
  }

  private static boolean haveShortSteps(long[] values, int count, Span span) {
    int saved = 0;
    for (int i = 1; i < count && span.bits() > Byte.SIZE; i += SAMPLE_STRIDE) {
      // A step must save two bits, since its length varies more.
      saved +=
          Span.bitsOf(values[i] - span.min()) - Span.bitsOf(zigzag(values[i] - values[i - 1])) - 2;
    }
    return saved > 0;
  }

  /** A few values have repeats among them, if all are worth a list. */
  private static boolean mayRepeat(long[] values, int count) {
    long[] sample = new long[Math.min(count, SAMPLED_FOR_REPEATS)];
    for (int i = 0; i < sample.length; i++) {
      sample[i] = values[i * (count / sample.length)];
    }
    return new LongOpenHashSet(sample).size() < sample.length - 2;
  }

  /** Gives up as soon as it has met too many values. */
  private static boolean writeListed(long[] values, int count, Span span, ByteWriter out) {
    long most = Math.min(count / 4, 1L << Math.min(Integer.SIZE, span.bits() - LEAST_BITS_SAVED));
    Long2IntOpenHashMap places = new Long2IntOpenHashMap((int) most + 1, 0.5f);
    for (int i = 0; i < count; i++) {
      places.put(values[i], 0);
      if (places.size() > most) {
        return false;
      }
    }
    long[] distinct = places.keySet().toLongArray();
    Arrays.sort(distinct);
    for (int place = 0; place < distinct.length; place++) {
      places.put(distinct[place], place);
    }
    for (int i = 0; i < count; i++) {
      values[i] = places.get(values[i]);
    }
    out.writeVarint(LISTED);
    out.writeVarint(distinct.length);
    writeUnlisted(distinct, distinct.length, span, out);
    writeUnlisted(values, count, new Span(0, distinct.length - 1L), out);
    return true;
  }

  private static void writePlain(long[] values, int count, Span span, ByteWriter out) {
    long min = span.min();
    int bits = span.bits();
    out.writeVarint(PLAIN);
    out.writeSigned(min);
    out.writeVarint(bits);
    byte[] plane = new byte[count];
    for (int shift = 0; shift < bits; shift += Byte.SIZE) {
      for (int i = 0; i < count; i++) {
        plane[i] = (byte) ((values[i] - min) >>> shift);
      }
      int length = count;
      for (int width = widthOf(bits - shift); width < Byte.SIZE; width *= 2) {
        length = packPairs(plane, length, width);
      }
      Compression.write(plane, length, out);
    }
  }

  /** The bits that each number takes in a plane, where so many of its bits are left. */
  private static int widthOf(int bitsLeft) {
    return IntMath.ceilingPowerOfTwo(Math.min(Byte.SIZE, bitsLeft));
  }

  /** Halves a plane in place, and returns its new length. */
  private static int packPairs(byte[] plane, int length, int width) {
    for (int i = 0; i < length / 2; i++) {
      plane[i] = (byte) (plane[2 * i] | (plane[2 * i + 1] << width));
    }
    if (length % 2 == 1) {
      plane[length / 2] = plane[length - 1];
    }
    return (length + 1) / 2;
  }

  /** Reads {@code count} numbers into the start of an array. */
  static void read(ByteReader in, int count, long[] into) {
    int form = in.readCount();
    switch (form) {
      case PLAIN -> readPlain(in, count, into);
      case STEPS -> {
        long value = in.readSigned();
        read(in, count, into);
        for (int i = 0; i < count; i++) {
          value += (into[i] >>> 1) ^ -(into[i] & 1);
          into[i] = value;
        }
      }
      case LISTED -> {
        long[] distinct = new long[in.readCount()];
        read(in, distinct.length, distinct);
        read(in, count, into);
        for (int i = 0; i < count; i++) {
          into[i] = distinct[(int) into[i]];
        }
      }
      case DECIMAL -> {
        double power = POWERS_OF_TEN[in.readCount()];
        read(in, count, into);
        for (int i = 0; i < count; i++) {
          into[i] = ColumnVector.sortableBits((double) into[i] / power);
        }
      }
      default -> throw new IllegalStateException("Kept rows have numbers of the form " + form);
    }
  }

  private static void readPlain(ByteReader in, int count, long[] into) {
    Arrays.fill(into, 0, count, in.readSigned());
    int bits = in.readCount();
    for (int shift = 0; shift < bits; shift += Byte.SIZE) {
      byte[] plane = Compression.read(in);
      int width = widthOf(bits - shift);
      if (width == Byte.SIZE) {
        for (int i = 0; i < count; i++) {
          into[i] += (plane[i] & 0xFFL) << shift;
        }
        continue;
      }
      long mask = (1L << width) - 1;
      for (int i = 0, bit = 0; i < count; i++, bit += width) {
        into[i] += ((plane[bit >>> 3] >>> (bit & 7)) & mask) << shift;
      }
    }
  }
}
