package io.kylinmr.query.columnar;

import io.kylinmr.query.columnar.Vector.Coded;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Batches that an operator keeps, and that are counted against the query's memory meanwhile. */
final class HeldRows {
  /** The dictionaries that it keeps without counting them may take this part of the memory. */
  private static final int SHARES_OF_MEMORY = 8;

  private final Run run;
  private final Set<Coding> pinned = new HashSet<>();
  private final List<Batch> batches = new ArrayList<>();
  private long pinnedBytes;
  private long rows;
  private long bytes;

  HeldRows(Run run) {
    this.run = run;
  }

  /** Reads all of an operator. */
  static HeldRows of(Operator input, Run run) {
    HeldRows held = new HeldRows(run);
    run.batches(input).forEachRemaining(held::add);
    return held;
  }

  void add(Batch given) {
    Batch batch = new Batch(given.size(), given.columns().stream().map(this::keep).toList());
    batches.add(batch);
    rows += batch.size();
    bytes += run.reserve(batch.memoryBytes());
  }

  /** A few rows of each segment must not keep every segment's dictionary in memory. */
  private Vector keep(Vector column) {
    if (column instanceof Coded coded && !pinned.contains(coded.coding)) {
      long uncounted = coded.coding.pinnedBytes() - coded.coding.memoryBytes(coded.size());
      if (uncounted > 0) {
        if (pinnedBytes > run.budget().capacity() / SHARES_OF_MEMORY) {
          return Recoding.compact(coded, run);
        }
        pinned.add(coded.coding);
        pinnedBytes += uncounted;
      }
    }
    return column;
  }

  List<Batch> batches() {
    return List.copyOf(batches);
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  void clear() {
    run.release(bytes);
    batches.clear();
    pinned.clear();
    pinnedBytes = 0;
    rows = 0;
    bytes = 0;
  }

  /**
   * Keeps only what a step makes of all the rows together, and returns that. There must be some.
   */
  Batch replace(UnaryOperator<Batch> step) {
    Batch result = run.working(bytes, () -> step.apply(Batch.concat(batches, run)));
    clear();
    add(result);
    return batches.get(0);
  }
}
