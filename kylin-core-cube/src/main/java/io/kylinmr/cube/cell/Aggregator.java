package io.kylinmr.cube.cell;

import java.util.function.Consumer;

/** Groups a stream of cells within a budget, handing on a sorted run whenever that is used up. */
public final class Aggregator {
  /** Small enough to stay near the processor's cache while it is sorted. */
  private static final long BATCH_BYTES = 4 << 20;

  private final long runBytes;
  private final Consumer<Cells> runs;
  private final CellBuffer held = new CellBuffer();
  private long groupedBytes;

  /** Grouping takes about four times {@code runBytes} for a moment. */
  public Aggregator(long runBytes, Consumer<Cells> runs) {
    this.runBytes = runBytes;
    this.runs = runs;
  }

  public void add(Cells cells) {
    held.add(cells);
    // Waiting until the cells have doubled keeps the cost of grouping them again linear.
    if (held.bytes() >= Math.min(runBytes, Math.max(BATCH_BYTES, 3 * groupedBytes))) {
      Cells grouped = takeGrouped();
      if (grouped.memoryBytes() > runBytes * 2 / 3) {
        runs.accept(grouped);
      } else {
        held.add(grouped);
        groupedBytes = held.bytes();
      }
    }
  }

  /** Hands on whatever is held. */
  public void flush() {
    if (held.bytes() > 0) {
      runs.accept(takeGrouped());
    }
  }

  private Cells takeGrouped() {
    groupedBytes = 0;
    return held.drain().aggregate();
  }
}
