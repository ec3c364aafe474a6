package io.kylinmr.cube.block;

import com.google.common.math.IntMath;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Which of the ids between its bounds one field of a block may have. Ids that lie close together
 * have a bit each. Others set three bits of one word of a Bloom filter, which has four to eight
 * bits for each cell, and so passes about one in six of the ids that are not there.
 *
 * <pre>
 * stored = twice the count of words, plus 1 for a Bloom filter; the packed words
 * bit    = of an id, its distance from the smallest
 * hash   = {@link Fingerprints#mix} of an id. Its low three runs of six bits choose the bits, and
 *          its high half, modulo the count of words, the word
 * </pre>
 */
final class IdFilter {
  /** Passes every id. */
  static final IdFilter NONE = new IdFilter(new long[0], false);

  private static final int BITS_PER_CELL = 4;

  /** A smaller block is read as cheaply as its filters. */
  private static final int FEWEST_CELLS = 32;

  /** Bounds that span less than this part of a field's ids skip enough by themselves. */
  private static final int NARROW = 32;

  private static final int MOST_IDS_TRIED = 32;
  private static final double FULLEST_BITMAP = 0.75;
  private static final double FULLEST_FOLDED = 0.4;

  private final long[] words;
  private final boolean hashed;

  private IdFilter(long[] words, boolean hashed) {
    this.words = words;
    this.hashed = hashed;
  }

  /** {@link #NONE} where a filter would add little to the field's {@code bounds}. */
  static IdFilter of(KeyLayout layout, long[][] keys, int field, int from, int to, long[] bounds) {
    long span = bounds[1] - bounds[0];
    if (field == 0
        || to - from < FEWEST_CELLS
        || span < 2
        || span < layout.largestOf(field) / NARROW) {
      return NONE;
    }
    return span < (long) BITS_PER_CELL * (to - from)
        ? bitmap(layout.reader(keys, field), from, to, bounds[0], (int) span + 1)
        : bloom(layout.reader(keys, field), from, to);
  }

  private static IdFilter bitmap(IntToLongFunction ids, int from, int to, long min, int span) {
    long[] words = new long[(span + Long.SIZE - 1) / Long.SIZE];
    // One word costs so little that any gap is worth it.
    double fullest = words.length == 1 ? span - 1 : FULLEST_BITMAP * span;
    // Most fields have nearly all their ids in each block, which a few cells spread over it show.
    int stride = Math.max(1, (to - from) / (2 * span)) | 1;
    for (int first = from; first < from + stride; first++) {
      for (int cell = first; cell < to; cell += stride) {
        int bit = (int) (ids.applyAsLong(cell) - min);
        words[bit >>> 6] |= 1L << bit;
      }
      if (bitsSet(words) > fullest) {
        return NONE;
      }
    }
    return new IdFilter(words, false);
  }

  private static IdFilter bloom(IntToLongFunction ids, int from, int to) {
    long[] words = new long[IntMath.ceilingPowerOfTwo((to - from) * BITS_PER_CELL / Long.SIZE)];
    for (int cell = from; cell < to; cell++) {
      long hash = Fingerprints.mix(ids.applyAsLong(cell));
      words[wordOf(hash, words)] |= bitsOf(hash);
    }
    // Where ids repeat, half the words will do.
    while (words.length > 1) {
      long[] half = Arrays.copyOf(words, words.length / 2);
      for (int word = 0; word < half.length; word++) {
        half[word] |= words[half.length + word];
      }
      if (bitsSet(half) > FULLEST_FOLDED * Long.SIZE * half.length) {
        break;
      }
      words = half;
    }
    return new IdFilter(words, true);
  }

  private static int wordOf(long hash, long[] words) {
    return (int) (hash >>> Integer.SIZE) & (words.length - 1);
  }

  private static long bitsOf(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }

  private static int bitsSet(long[] words) {
    int count = 0;
    for (long word : words) {
      count += Long.bitCount(word);
    }
    return count;
  }

  static IdFilter read(ByteReader in) {
    int header = in.readCount();
    return header == 0 ? NONE : new IdFilter(in.readPacked(header / 2), header % 2 == 1);
  }

  void write(ByteWriter out) {
    out.writeVarint(2L * words.length + (hashed ? 1 : 0));
    out.writePacked(words, 0, words.length);
  }

  int bytes() {
    return Long.BYTES * words.length;
  }

  /**
   * False only if the block has no id from {@code first} to {@code last}, both within its bounds.
   */
  boolean mayHave(long first, long last, long min) {
    if (words.length == 0 || (hashed && last - first >= MOST_IDS_TRIED)) {
      return true;
    } else if (hashed) {
      for (long step = 0; step <= last - first; step++) {
        long hash = Fingerprints.mix(first + step);
        if ((~words[wordOf(hash, words)] & bitsOf(hash)) == 0) {
          return true;
        }
      }
      return false;
    }
    for (int bit = (int) (first - min); bit <= last - min; bit = (bit | Long.SIZE - 1) + 1) {
      long rest = words[bit >>> 6] >>> bit;
      if (rest != 0) {
        return bit + Long.numberOfTrailingZeros(rest) <= last - min;
      }
    }
    return false;
  }
}
