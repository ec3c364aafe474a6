package io.kylinmr.cube.cell;

import java.util.Arrays;

/** Sorts cells by their keys, one word at a time, by radix. */
public final class KeySorter {
  private static final int SHORTEST_FOR_RADIX = 32;
  private static final int WIDEST_DIGIT = 11;

  private final long[][] keys;
  private final Runnable check;
  private final int[] order;
  private final int[] spareOrder;
  private final long[] words;
  private final long[] spareWords;
  private final int[] counts = new int[1 << WIDEST_DIGIT];

  private KeySorter(long[][] keys, Runnable check) {
    this.check = check;
    this.keys = keys;
    int size = keys[0].length;
    order = new int[size];
    Arrays.setAll(order, cell -> cell);
    spareOrder = new int[size];
    words = new long[size];
    spareWords = new long[size];
  }

  /** The cells in ascending order of key; ties keep theirs. {@code check} may throw, to stop it. */
  public static int[] order(long[][] keys, Runnable check) {
    KeySorter sorter = new KeySorter(keys, check);
    sorter.sort(0, keys[0].length, 0);
    return sorter.order;
  }

  private void sort(int from, int to, int word) {
    long[] column = keys[word];
    long differing = 0;
    for (int i = from; i < to; i++) {
      words[i] = column[order[i]];
      differing |= words[i] ^ words[from];
    }
    if (to - from < SHORTEST_FOR_RADIX) {
      insertionSort(from, to);
    } else if (differing != 0) {
      radixSort(from, to, Long.SIZE - Long.numberOfLeadingZeros(differing));
    }
    if (word + 1 == keys.length) {
      return;
    }
    int start = from;
    while (start < to) {
      int end = start + 1;
      while (end < to && words[end] == words[start]) {
        end++;
      }
      if (end - start > 1) {
        sort(start, end, word + 1);
      }
      start = end;
    }
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int cell = order[i];
      int place = i;
      for (; place > from && words[place - 1] > word; place--) {
        words[place] = words[place - 1];
        order[place] = order[place - 1];
      }
      words[place] = word;
      order[place] = cell;
    }
  }

  private void radixSort(int from, int to, int bits) {
    int widest = Math.min(WIDEST_DIGIT, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int passes = (bits + widest - 1) / widest;
    int digitBits = (bits + passes - 1) / passes;
    for (int pass = 0; pass < passes; pass++) {
      check.run();
      if (pass % 2 == 0) {
        scatter(words, order, spareWords, spareOrder, from, to, pass * digitBits, digitBits);
      } else {
        scatter(spareWords, spareOrder, words, order, from, to, pass * digitBits, digitBits);
      }
    }
    if (passes % 2 == 1) {
      System.arraycopy(spareWords, from, words, from, to - from);
      System.arraycopy(spareOrder, from, order, from, to - from);
    }
  }

  private void scatter(
      long[] inWords,
      int[] inOrder,
      long[] outWords,
      int[] outOrder,
      int from,
      int to,
      int shift,
      int digitBits) {
    int mask = (1 << digitBits) - 1;
    Arrays.fill(counts, 0, mask + 1, 0);
    for (int i = from; i < to; i++) {
      counts[(int) (inWords[i] >>> shift) & mask]++;
    }
    int next = from;
    for (int digit = 0; digit <= mask; digit++) {
      int count = counts[digit];
      counts[digit] = next;
      next += count;
    }
    for (int i = from; i < to; i++) {
      int place = counts[(int) (inWords[i] >>> shift) & mask]++;
      outWords[place] = inWords[i];
      outOrder[place] = inOrder[i];
    }
  }
}
