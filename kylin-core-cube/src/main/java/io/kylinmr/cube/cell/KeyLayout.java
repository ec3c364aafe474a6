package io.kylinmr.cube.cell;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Where each field of a key lies in its words. Fields fill a word from the top, use at most 63 of
 * its bits and never straddle two, so keys sort as their words do.
 */
public final class KeyLayout {
  private static final int WORD_BITS = 63;
  private static final int BITS_OF_A_SHIFT = 6;

  private final int[] bits;
  private final int[] word;
  private final int[] shift;
  private final int[] wordBits;

  public KeyLayout(int[] fieldBits) {
    bits = fieldBits.clone();
    word = new int[bits.length];
    shift = new int[bits.length];
    int[] used = new int[bits.length + 1];
    int current = 0;
    for (int field = 0; field < bits.length; field++) {
      if (used[current] + bits[field] > WORD_BITS) {
        current++;
      }
      word[field] = current;
      used[current] += bits[field];
      shift[field] = -used[current];
    }
    wordBits = Arrays.copyOf(used, current + 1);
    for (int field = 0; field < bits.length; field++) {
      shift[field] += wordBits[word[field]];
    }
  }

  public int fieldCount() {
    return bits.length;
  }

  public int wordCount() {
    return wordBits.length;
  }

  public int bitCount() {
    return Arrays.stream(wordBits).sum();
  }

  public long field(long[][] keys, int field, int cell) {
    return keys[word[field]][cell] >>> shift[field] & mask(bits[field]);
  }

  /** Gives one field of a cell's key. */
  public IntToLongFunction reader(long[][] keys, int field) {
    long[] words = keys[word[field]];
    int right = shift[field];
    long mask = largestOf(field);
    return cell -> words[cell] >>> right & mask;
  }

  /** The largest id that a field has room for. */
  public long largestOf(int field) {
    return mask(bits[field]);
  }

  /** One field of every key. */
  public long[] unpack(long[][] keys, int field) {
    long[] ids = new long[keys[0].length];
    move(keys[word[field]], shift[field], mask(bits[field]), ids, 0);
    return ids;
  }

  /** Keys from an array for each field. */
  public long[][] pack(List<long[]> fields, int count) {
    long[][] keys = new long[wordCount()][count];
    for (int field = 0; field < bits.length; field++) {
      move(fields.get(field), 0, -1, keys[word[field]], shift[field]);
    }
    return keys;
  }

  /** Keys in this layout, made of the {@code kept} fields of keys in the {@code source} layout. */
  public long[][] project(KeyLayout source, long[][] sourceKeys, int[] kept) {
    long[][] keys = new long[wordCount()][sourceKeys[0].length];
    int width = 0;
    for (int field = 0; field < kept.length; field++) {
      int from = kept[field];
      width += bits[field];
      // Fields that are neighbours on both sides move as one.
      boolean joinsNext =
          field + 1 < kept.length
              && kept[field + 1] == from + 1
              && word[field + 1] == word[field]
              && source.word[from + 1] == source.word[from];
      if (!joinsNext) {
        move(
            sourceKeys[source.word[from]],
            source.shift[from],
            mask(width),
            keys[word[field]],
            shift[field]);
        width = 0;
      }
    }
    return keys;
  }

  /** Keys that have their first {@code fields}, and 0 for every other. */
  public long[][] keepLeading(long[][] keys, int fields) {
    long[][] kept = new long[wordCount()][keys[0].length];
    for (int field = 0; field < fields; field++) {
      move(keys[word[field]], shift[field], mask(bits[field]), kept[word[field]], shift[field]);
    }
    return kept;
  }

  /** Among some sorted keys, the first that starts with the same {@code fields} as the last. */
  public int startOfLast(long[][] keys, int from, int to, int fields) {
    int low = from;
    int high = to - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (IntStream.range(0, fields)
          .allMatch(field -> field(keys, field, middle) == field(keys, field, to - 1))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** The smallest and the largest value of a field in some cells. */
  public long[] bounds(long[][] keys, int field, int from, int to) {
    long[] words = keys[word[field]];
    if (bits[field] <= BITS_OF_A_SHIFT) {
      long seen = idsAsBits(words, from, to, shift[field], mask(bits[field]));
      return new long[] {
        Long.numberOfTrailingZeros(seen), Long.SIZE - 1 - Long.numberOfLeadingZeros(seen)
      };
    }
    long mask = mask(bits[field]) << shift[field];
    long min = Long.MAX_VALUE;
    long max = 0;
    for (int cell = from; cell < to; cell++) {
      min = Math.min(min, words[cell] & mask);
      max = Math.max(max, words[cell] & mask);
    }
    return new long[] {min >>> shift[field], max >>> shift[field]};
  }

  private static long idsAsBits(long[] words, int from, int to, int shift, long mask) {
    long seen = 0;
    for (int cell = from; cell < to; cell++) {
      seen |= 1L << (words[cell] >>> shift & mask);
    }
    return seen;
  }

  /** One key as bytes that sort as it does: each word, big-endian, in as few bytes as hold it. */
  public byte[] toBytes(long[][] keys, int cell) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int w = 0; w < wordBits.length; w++) {
      for (int b = (wordBits[w] + 7) / 8 - 1; b >= 0; b--) {
        bytes.write((int) (keys[w][cell] >>> (b * Byte.SIZE)));
      }
    }
    return bytes.toByteArray();
  }

  /** Reads into one of {@code keys} what {@link #toBytes} wrote. */
  public void fromBytes(byte[] bytes, int start, long[][] keys, int cell) {
    int position = start;
    for (int w = 0; w < wordBits.length; w++) {
      long value = 0;
      for (int b = (wordBits[w] + 7) / 8; b > 0; b--) {
        value = (value << Byte.SIZE) | (bytes[position++] & 0xFF);
      }
      keys[w][cell] = value;
    }
  }

  private static long mask(int width) {
    return (1L << width) - 1;
  }

  private static void move(long[] from, int fromShift, long mask, long[] to, int toShift) {
    for (int cell = 0; cell < to.length; cell++) {
      to[cell] |= (from[cell] >>> fromShift & mask) << toShift;
    }
  }
}
