package io.kylinmr.query.columnar;

import com.google.common.collect.Iterators;
import java.util.Iterator;
import java.util.function.BiFunction;

/** A step of a {@link Program}, or one of its inputs. It keeps nothing of a run. */
public interface Operator {
  /**
   * Its rows in order, as tasks that each make a batch. The iterator is for the query's own thread,
   * and may be asked for again.
   */
  Iterator<Task<Batch>> open(Run run);

  /** The same with one more step inside each task. It is not given empty batches. */
  default Operator then(BiFunction<Batch, Run, Batch> step) {
    return run ->
        Iterators.transform(
            open(run),
            task ->
                new Task<>(
                    task.large(),
                    () -> {
                      Batch batch = task.work().get();
                      return batch.size() == 0 ? batch : step.apply(batch, run);
                    }));
  }
}
