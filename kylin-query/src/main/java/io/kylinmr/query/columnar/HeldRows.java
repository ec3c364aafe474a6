package io.kylinmr.query.columnar;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Batches that an operator keeps, and that are counted against the query's memory meanwhile. */
final class HeldRows {
  private final Run run;
  private final List<Batch> batches = new ArrayList<>();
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

  void add(Batch batch) {
    batches.add(batch);
    rows += batch.size();
    bytes += run.reserve(batch.memoryBytes());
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
    return result;
  }
}
