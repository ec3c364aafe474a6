package io.kylinmr.source.files.parquet;

import java.util.Arrays;
import java.util.Objects;

/** Decodes the mix of repeated and bit-packed runs that holds levels and dictionary ids. */
final class RunDecoder {
  private final Page page;
  private final int bits;
  private int left;
  private boolean packed;
  private int repeated;
  private long nextBit;

  RunDecoder(Page page, int bits) {
    this.page = page;
    this.bits = Objects.checkIndex(bits, Integer.SIZE + 1);
  }

  /** For the levels of early writers: one run with no header, from each byte's highest bit down. */
  static RunDecoder ofBitPacked(Page page, int count) {
    int start = page.take((count + Byte.SIZE - 1) / Byte.SIZE);
    byte[] bytes = page.bytes();
    for (int at = start; at < page.position(); at++) {
      bytes[at] = (byte) (Integer.reverse(bytes[at]) >>> (Integer.SIZE - Byte.SIZE));
    }
    RunDecoder run = new RunDecoder(page, 1);
    run.packed = true;
    run.left = count;
    run.nextBit = (long) start * Byte.SIZE;
    return run;
  }

  void read(int[] to, int count) {
    for (int done = 0; done < count; ) {
      startRun();
      int taken = Math.min(left, count - done);
      if (packed) {
        unpack(to, done, done + taken);
      } else {
        Arrays.fill(to, done, done + taken, repeated);
      }
      left -= taken;
      done += taken;
    }
  }

  /** Passes over the next values if one run says that they all are {@code value}. */
  boolean skipIfAll(int value, int count) {
    startRun();
    boolean all = !packed && repeated == value && left >= count;
    left -= all ? count : 0;
    return all;
  }

  private void unpack(int[] to, int from, int end) {
    byte[] bytes = page.bytes();
    long mask = (1L << bits) - 1;
    long bit = nextBit;
    for (int i = from; i < end; i++, bit += bits) {
      to[i] = (int) ((LittleEndian.longAt(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask);
    }
    nextBit = bit;
  }

  private void startRun() {
    while (left == 0) {
      int header = page.nextVarint();
      packed = (header & 1) == 1 && bits > 0;
      left = (header & 1) == 1 ? Math.multiplyExact(header >>> 1, Byte.SIZE) : header >>> 1;
      if (packed) {
        // Some writers leave out the padding of the last run.
        int size = (int) Math.min((long) (header >>> 1) * bits, page.remaining());
        left = (int) Math.min(left, (long) size * Byte.SIZE / bits);
        nextBit = (long) page.take(size) * Byte.SIZE;
      } else {
        repeated = 0;
        for (int shift = 0; shift < bits; shift += Byte.SIZE) {
          repeated |= page.nextByte() << shift;
        }
      }
    }
  }
}
