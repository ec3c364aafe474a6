package io.kylinmr.dict;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/**
 * Sorts values by radix, seven bytes at a time. Comparing them in place would miss the processor's
 * cache at nearly every step.
 */
final class ValueSorter {
  static final int PIECE_BYTES = 7;
  private static final int DIGITS = 1 << Byte.SIZE;
  private static final int SHORTEST_FOR_RADIX = 16;

  /** Values that share this many bytes are compared instead, which bounds the recursion. */
  private static final int LONGEST_PREFIX = 512;

  private final ValueList values;
  private final int[] order;
  private final long[] pieces;
  private final int[] spareOrder;
  private final long[] sparePieces;
  private final int[] places = new int[DIGITS];

  private ValueSorter(ValueList values) {
    this.values = values;
    order = new int[values.size()];
    Arrays.setAll(order, index -> index);
    pieces = new long[order.length];
    spareOrder = new int[order.length];
    sparePieces = new long[order.length];
  }

  /** The indexes of the values, in ascending order of value. */
  static int[] order(ValueList values) {
    ValueSorter sorter = new ValueSorter(values);
    sorter.sort(0, values.size(), 0);
    return sorter.order;
  }

  private void sort(int from, int to, int shared) {
    if (to - from < SHORTEST_FOR_RADIX || shared > LONGEST_PREFIX) {
      IntArrays.quickSort(order, from, to, (left, right) -> values.compare(left, values, right));
      return;
    }
    // Keys share much, so only the bytes that differ are sorted by, the lowest first.
    for (long differing = readPieces(from, to, shared); differing != 0; ) {
      int shift = Long.numberOfTrailingZeros(differing);
      sortByDigit(from, to, shift);
      differing &= ~((DIGITS - 1L) << shift);
    }
    int start = from;
    while (start < to) {
      int end = start + 1;
      while (end < to && pieces[end] == pieces[start]) {
        end++;
      }
      if (end - start > 1) {
        sort(start, end, shared + PIECE_BYTES);
      }
      start = end;
    }
  }

  /** Returns the bits in which they differ. */
  private long readPieces(int from, int to, int shared) {
    long differing = 0;
    for (int i = from; i < to; i++) {
      pieces[i] = values.pieceOf(order[i], shared);
      differing |= pieces[i] ^ pieces[from];
    }
    return differing;
  }

  private void sortByDigit(int from, int to, int shift) {
    Arrays.fill(places, 0);
    for (int i = from; i < to; i++) {
      places[(int) (pieces[i] >>> shift) & (DIGITS - 1)]++;
    }
    int next = from;
    for (int digit = 0; digit < DIGITS; digit++) {
      next += places[digit];
      places[digit] = next - places[digit];
    }
    for (int i = from; i < to; i++) {
      int place = places[(int) (pieces[i] >>> shift) & (DIGITS - 1)]++;
      sparePieces[place] = pieces[i];
      spareOrder[place] = order[i];
    }
    System.arraycopy(sparePieces, from, pieces, from, to - from);
    System.arraycopy(spareOrder, from, order, from, to - from);
  }
}
