package io.kylinmr.cube.kept;

/** The smallest and the largest of some numbers. */
record Span(long min, long max) {
  /** Of the first {@code count}, which must be at least one. */
  static Span of(long[] values, int count) {
    long min = values[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    return new Span(min, max);
  }

  /** The bits of the largest distance from the smallest. */
  int bits() {
    return bitsOf(max - min);
  }

  static int bitsOf(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }
}
