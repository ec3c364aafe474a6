package io.kylinmr.cube.cell;

/** Numbers the distinct keys in ascending order. */
public final class KeyRanks {
  /** A bitmap beats sorting while it has no more than this many words for each key. */
  private static final int BITMAP_WORDS_PER_KEY = 2;

  private KeyRanks() {}

  /** Fills in each cell's rank, and returns the number of distinct keys. */
  static int rank(long[][] keys, int[] ranks) {
    return rank(keys, ranks, () -> {});
  }

  /** The same for work that can be stopped: {@code check} is called between passes of a sort. */
  public static int rank(long[][] keys, int[] ranks, Runnable check) {
    if (ranks.length == 0) {
      return 0;
    }
    if (keys.length > 1) {
      return bySorting(keys, ranks, check);
    }
    long[] words = keys[0];
    long min = words[0];
    long max = words[0];
    long descents = 0;
    for (int cell = 1; cell < words.length; cell++) {
      min = Math.min(min, words[cell]);
      max = Math.max(max, words[cell]);
      descents |= words[cell] - words[cell - 1];
    }
    if (descents >= 0) {
      return inOrder(words, ranks);
    }
    long bitmapWords = (max - min) / Long.SIZE + 1;
    return bitmapWords <= (long) BITMAP_WORDS_PER_KEY * words.length
        ? byBitmap(words, min, (int) bitmapWords, ranks)
        : bySorting(keys, ranks, check);
  }

  private static int inOrder(long[] words, int[] ranks) {
    int rank = 0;
    for (int cell = 1; cell < words.length; cell++) {
      rank += (int) ((words[cell - 1] - words[cell]) >>> 63);
      ranks[cell] = rank;
    }
    return rank + 1;
  }

  /** A key's rank is the number of set bits before its own. */
  private static int byBitmap(long[] words, long min, int bitmapWords, int[] ranks) {
    long[] bitmap = new long[bitmapWords];
    for (long word : words) {
      bitmap[(int) ((word - min) >>> 6)] |= 1L << (word - min);
    }
    int[] before = new int[bitmapWords];
    int count = 0;
    for (int i = 0; i < bitmapWords; i++) {
      before[i] = count;
      count += Long.bitCount(bitmap[i]);
    }
    for (int cell = 0; cell < words.length; cell++) {
      long bit = words[cell] - min;
      int index = (int) (bit >>> 6);
      ranks[cell] = before[index] + Long.bitCount(bitmap[index] & ((1L << bit) - 1));
    }
    return count;
  }

  private static int bySorting(long[][] keys, int[] ranks, Runnable check) {
    int[] order = KeySorter.order(keys, check);
    int rank = 0;
    for (int i = 1; i < order.length; i++) {
      long difference = 0;
      for (long[] words : keys) {
        difference |= words[order[i]] ^ words[order[i - 1]];
      }
      rank += (int) (-difference >>> 63);
      ranks[order[i]] = rank;
    }
    return rank + 1;
  }
}
