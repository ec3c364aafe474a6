package io.kylinmr.source.files.parquet;

import java.util.Objects;

/** A page's unpacked bytes, and how many of them have been read. */
final class Page {
  /** Past the end, so that the last packed values too can be read as a long. */
  static final int SLACK = Long.BYTES;

  private final byte[] bytes;
  private final int end;
  private int position;

  Page(int size) {
    this(new byte[Math.addExact(size, SLACK)], 0, size);
  }

  private Page(byte[] bytes, int position, int end) {
    this.bytes = bytes;
    this.position = position;
    this.end = end;
  }

  byte[] bytes() {
    return bytes;
  }

  int position() {
    return position;
  }

  int remaining() {
    return end - position;
  }

  /** Passes over some bytes, which must be there, and returns where they begin. */
  int take(int count) {
    position = Objects.checkFromIndexSize(position, count, end) + count;
    return position - count;
  }

  int nextByte() {
    return bytes[take(1)] & 0xFF;
  }

  int nextVarint() {
    int value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = nextByte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  /** The rest as a page of its own, to look ahead in. */
  Page rest() {
    return new Page(bytes, position, end);
  }

  int nextInt() {
    return LittleEndian.intAt(bytes, take(Integer.BYTES));
  }

  /** The next bytes as a page of their own. */
  Page slice(int count) {
    int start = take(count);
    return new Page(bytes, start, start + count);
  }
}
