package io.kylinmr.cube.block;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What a query needs to know of a block to decide whether to read it. */
public final class BlockSummary {
  /** Of the object itself and the headers of its arrays. */
  private static final int OBJECT_BYTES = 100;

  private static final int FILTER_BYTES = 40;

  private final byte[] rowKey;
  private final int cells;
  private final long[] partBytes;

  /** Each field's minimum, then its maximum. */
  private final long[] bounds;

  /** One for each field, or none. */
  private final List<IdFilter> filters;

  private final int filterBytes;

  public BlockSummary(byte[] rowKey, byte[] summary) {
    this.rowKey = rowKey;
    ByteReader in = Block.open(summary);
    cells = in.readCount();
    partBytes = readList(in);
    bounds = readList(in);
    filters =
        new ByteReader(summary).readCount() == Block.FILTERED_VERSION
            ? IntStream.range(0, bounds.length / 2).mapToObj(field -> IdFilter.read(in)).toList()
            : List.of();
    filterBytes = filters.stream().mapToInt(IdFilter::bytes).sum();
  }

  private BlockSummary(byte[] rowKey, int cells, long[] partBytes, long[] bounds, int filterBytes) {
    this.rowKey = rowKey;
    this.cells = cells;
    this.partBytes = partBytes;
    this.bounds = bounds;
    filters = List.of();
    this.filterBytes = filterBytes;
  }

  /** Of sorted cells that are never stored. It counts a long of each cell in each measure group. */
  public static BlockSummary inMemory(byte[] rowKey, KeyLayout layout, Cells cells, int groups) {
    long[] bounds = new long[2 * layout.fieldCount()];
    for (int field = 0; field < layout.fieldCount(); field++) {
      System.arraycopy(
          layout.bounds(cells.keys(), field, 0, cells.size()), 0, bounds, 2 * field, 2);
    }
    long[] partBytes = new long[1 + groups];
    Arrays.fill(partBytes, (long) Long.BYTES * cells.size());
    partBytes[0] *= layout.wordCount();
    return new BlockSummary(rowKey, cells.size(), partBytes, bounds, 0);
  }

  static byte[] write(int cells, List<byte[]> parts, long[] bounds, List<IdFilter> filters) {
    boolean filtered = filters.stream().anyMatch(filter -> filter.bytes() > 0);
    ByteWriter out = new ByteWriter();
    out.writeVarint(filtered ? Block.FILTERED_VERSION : Block.VERSION);
    out.writeVarint(cells);
    out.writeVarint(parts.size());
    parts.forEach(part -> out.writeVarint(part.length));
    out.writeVarint(bounds.length);
    Arrays.stream(bounds).forEach(out::writeVarint);
    if (filtered) {
      filters.forEach(filter -> filter.write(out));
    }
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
    return OBJECT_BYTES
        + rowKey.length
        + (long) Long.BYTES * (partBytes.length + bounds.length)
        + (filters.isEmpty() ? 0 : filterBytes + (long) FILTER_BYTES * filters.size());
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

  /** False only if no cell has an id from {@code first} to {@code last} in a field. */
  public boolean mayHave(int field, long first, long last) {
    long from = Math.max(first, min(field));
    long to = Math.min(last, max(field));
    return from <= to && (filters.isEmpty() || filters.get(field).mayHave(from, to, min(field)));
  }

  /** The size of its filters as they are stored, whether or not it still has them. */
  public int filterBytes() {
    return filterBytes;
  }

  public boolean hasLostFilters() {
    return filterBytes > 0 && filters.isEmpty();
  }

  /** A summary that takes less memory, and judges by its bounds alone. */
  public BlockSummary withoutFilters() {
    return new BlockSummary(rowKey, cells, partBytes, bounds, filterBytes);
  }
}
