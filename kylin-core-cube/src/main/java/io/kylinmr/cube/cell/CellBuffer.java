package io.kylinmr.cube.cell;

import java.util.ArrayList;
import java.util.List;

/** Collects runs of cells, and counts their memory. */
public final class CellBuffer {
  private final List<Cells> parts = new ArrayList<>();
  private int size;
  private long bytes;

  public void add(Cells cells) {
    parts.add(cells);
    size += cells.size();
    bytes += cells.memoryBytes();
  }

  public int size() {
    return size;
  }

  public long bytes() {
    return bytes;
  }

  /** Returns all the cells end to end, and empties the buffer. There must be some. */
  public Cells drain() {
    Cells all = Cells.concat(parts);
    parts.clear();
    size = 0;
    bytes = 0;
    return all;
  }
}
