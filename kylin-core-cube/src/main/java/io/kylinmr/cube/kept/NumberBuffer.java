package io.kylinmr.cube.kept;

import io.kylinmr.metadata.type.RowBatch;

/** A growing list of longs, in as few bytes each as their range needs, to be read in any order. */
final class NumberBuffer {
  private Numbers numbers = new Numbers(0, Byte.SIZE, 0);
  private long base;
  private int bits = Byte.SIZE;
  private int capacity;
  private int size;
  private Span span = new Span(0, 0);

  /** Adds one or more. */
  void add(long[] values, int count) {
    Span more = Span.of(values, count);
    span =
        size == 0
            ? more
            : new Span(Math.min(span.min(), more.min()), Math.max(span.max(), more.max()));
    long first = span.min() - base;
    long last = span.max() - base;
    if (size + count > capacity
        || Span.bitsOf(last) > bits
        || (bits < Long.SIZE && Long.compareUnsigned(first, last) > 0)) {
      move(size + count > capacity ? 2 * (size + count) : capacity);
    }
    numbers.put(size, values, count);
    size += count;
  }

  /** Leaves as much room below the numbers as above them, so that it seldom has to move again. */
  private void move(int room) {
    bits = Byte.SIZE * Numbers.bytesFor(span.bits());
    base = bits == Long.SIZE ? 0 : span.min() - ((1L << bits) - 1 - (span.max() - span.min())) / 2;
    capacity = room;
    Numbers moved = new Numbers(base, bits, capacity);
    long[] piece = new long[RowBatch.CAPACITY];
    for (int start = 0; start < size; start += piece.length) {
      int count = Math.min(piece.length, size - start);
      numbers.copyTo(start, count, piece);
      moved.put(start, piece, count);
    }
    numbers = moved;
  }

  /** They hold until the next change. */
  Numbers numbers() {
    return numbers;
  }

  Span span() {
    return span;
  }

  /** It keeps its room. */
  void clear() {
    size = 0;
  }

  /** Twice what it holds, since it grows by doubling. */
  long memoryBytes() {
    return 2L * size * (bits / Byte.SIZE);
  }
}
