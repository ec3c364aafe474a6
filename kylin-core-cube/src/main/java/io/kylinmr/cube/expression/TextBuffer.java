package io.kylinmr.cube.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.type.ColumnVector;

/** Holds the texts that a kernel makes for one batch. */
final class TextBuffer {
  private static final int SMALLEST = 1 << 12;
  private static final int LARGEST = 1 << 22;

  private final ColumnVector out;
  private byte[] bytes = {};
  private int used;
  private int row;

  TextBuffer(ColumnVector out) {
    this.out = out;
  }

  void clear() {
    used = 0;
  }

  /** Starts a row's text, which may grow to {@code most} bytes. */
  void begin(int next, int most) {
    if (most > bytes.length - used) {
      // Earlier rows keep the old array.
      bytes = new byte[Math.max(most, Math.min(LARGEST, 2 * bytes.length + SMALLEST))];
      used = 0;
    }
    row = next;
    out.bytes()[row] = bytes;
    out.start()[row] = used;
    out.length()[row] = 0;
  }

  void add(int character) {
    bytes[used++] = (byte) character;
    out.length()[row]++;
  }

  void add(byte[] text, int start, int end) {
    System.arraycopy(text, start, bytes, used, end - start);
    used += end - start;
    out.length()[row] += end - start;
  }

  /** Gives a row a text that lies elsewhere. It returns true, as a kernel does that succeeds. */
  boolean share(int next, byte[] text, int start, int end) {
    out.bytes()[next] = text;
    out.start()[next] = start;
    out.length()[next] = end - start;
    return true;
  }

  boolean share(int next, String text) {
    byte[] encoded = text.getBytes(UTF_8);
    return share(next, encoded, 0, encoded.length);
  }
}
