package io.kylinmr.cube.kept;

import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;

/**
 * A Bloom filter of a chunk's values. It passes about one in fifty of those that are not there.
 *
 * <pre>
 * stored = the count of words, then the packed words; none where the chunk has no filter
 * hash   = {@link Fingerprints#mix} of a value's fingerprint. Its low five runs of six bits choose
 *          the bits of one word, and its high half, as a fraction of the count, that word
 * </pre>
 */
public final class ValueFilter {
  /** Passes every value. */
  static final ValueFilter NONE = new ValueFilter(new long[0]);

  private static final int BITS_PER_VALUE = 10;

  private final long[] words;

  private ValueFilter(long[] words) {
    this.words = words;
  }

  static ValueFilter of(long[] fingerprints, int count) {
    int changes = 1;
    for (int i = 1; i < count; i++) {
      changes += fingerprints[i] == fingerprints[i - 1] ? 0 : 1;
    }
    ValueFilter filter = new ValueFilter(new long[changes * BITS_PER_VALUE / Long.SIZE + 1]);
    for (int i = 0; i < count; i++) {
      long hash = Fingerprints.mix(fingerprints[i]);
      filter.words[filter.wordOf(hash)] |= bitsOf(hash);
    }
    return filter;
  }

  static ValueFilter read(ByteReader in) {
    return new ValueFilter(in.readPacked(in.readCount()));
  }

  void write(ByteWriter out) {
    out.writeVarint(words.length);
    out.writePacked(words, 0, words.length);
  }

  /** False only if no row has a value with this one of the {@link Fingerprints}. */
  public boolean mayHave(long fingerprint) {
    long hash = Fingerprints.mix(fingerprint);
    return words.length == 0 || (~words[wordOf(hash)] & bitsOf(hash)) == 0;
  }

  public int memoryBytes() {
    return Long.BYTES * words.length;
  }

  private int wordOf(long hash) {
    return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
  }

  private static long bitsOf(long hash) {
    return 1L << hash
        | 1L << (hash >>> 6)
        | 1L << (hash >>> 12)
        | 1L << (hash >>> 18)
        | 1L << (hash >>> 24);
  }
}
