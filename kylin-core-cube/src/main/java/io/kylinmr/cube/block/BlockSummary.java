package io.kylinmr.cube.block;

import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;

/** What a query needs to know of a block to decide whether to read it. */
public final class BlockSummary {
  /** Of the object itself and the headers of its arrays. */
  private static final int OBJECT_BYTES = 90;

  private final byte[] rowKey;
  private final int cells;
  private final long[] partBytes;

  /** Each field's minimum, then its maximum. */
  private final long[] bounds;

  public BlockSummary(byte[] rowKey, byte[] summary) {
    this.rowKey = rowKey;
    ByteReader in = Block.open(summary);
    cells = in.readCount();
    partBytes = readList(in);
    bounds = readList(in);
  }

  static byte[] write(int cells, List<byte[]> parts, long[] bounds) {
    ByteWriter out = new ByteWriter();
    out.writeVarint(Block.VERSION);
    out.writeVarint(cells);
    out.writeVarint(parts.size());
    parts.forEach(part -> out.writeVarint(part.length));
    out.writeVarint(bounds.length);
    Arrays.stream(bounds).forEach(out::writeVarint);
    return out.drain();
  }

  private static long[] readList(ByteReader in) {
    long[] values = new long[in.readCount()];
    Arrays.setAll(values, i -> in.readVarint());
    return values;
  }

  public byte[] rowKey() {
    return rowKey;
  }

  public long memoryBytes() {
    return OBJECT_BYTES + rowKey.length + (long) Long.BYTES * (partBytes.length + bounds.length);
  }

  public int cells() {
    return cells;
  }

  public long keyBytes() {
    return partBytes[0];
  }

  public long groupBytes(int group) {
    return partBytes[1 + group];
  }

  public long min(int field) {
    return bounds[2 * field];
  }

  public long max(int field) {
    return bounds[2 * field + 1];
  }
}
