package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import java.math.RoundingMode;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the operators of one execution share. Safe for many threads. */
public final class Run implements AutoCloseable {
  /** A batch of wide rows is full when it takes what a batch of rows of this size would. */
  private static final int BYTES_PER_ROW = 64;

  private final List<Operator> inputs;
  private final Expressions expressions;
  private final QueryBudget budget;
  private final ScanThreads threads;
  private final int batchRows;
  private final AtomicLong held = new AtomicLong();

  public Run(
      List<Operator> inputs, Expressions expressions, QueryBudget budget, ScanThreads threads) {
    this.inputs = inputs;
    this.expressions = expressions;
    this.budget = budget;
    this.threads = threads;
    batchRows = threads.batchRows();
  }

  Operator input(int number) {
    return inputs.get(number);
  }

  public Expressions expressions() {
    return expressions;
  }

  public QueryBudget budget() {
    return budget;
  }

  void check() {
    budget.check();
  }

  public int threadCount() {
    return threads.count();
  }

  public int batchRows() {
    return batchRows;
  }

  long batchBytes() {
    return (long) BYTES_PER_ROW * batchRows;
  }

  /** The tasks' results. Only a few are worked out ahead of whoever takes them. */
  public <T> Iterator<T> inOrder(Iterator<Task<T>> tasks) {
    return threads.inOrder(tasks, budget);
  }

  /** An operator's batches, none of which is empty. */
  Iterator<Batch> batches(Operator operator) {
    return Iterators.filter(inOrder(operator.open(this)), batch -> batch.size() > 0);
  }

  /** Applies a function to each item, on several threads if the items have many rows together. */
  <T, R> List<R> each(List<T> items, long rows, Function<T, R> function) {
    Iterator<Task<R>> tasks =
        Iterators.transform(
            items.iterator(), item -> new Task<>(rows > batchRows, () -> function.apply(item)));
    return Lists.newArrayList(inOrder(tasks));
  }

  /** Tasks that make {@code rows} rows between them, a batch at a time. */
  Iterator<Task<Batch>> split(int rows, BiFunction<Integer, Integer, Batch> fromTo) {
    return IntStream.range(0, IntMath.divide(rows, batchRows, RoundingMode.CEILING))
        .map(batch -> batch * batchRows)
        .mapToObj(
            from ->
                new Task<>(
                    rows > batchRows,
                    () -> fromTo.apply(from, from + Math.min(batchRows, rows - from))))
        .iterator();
  }

  /** Counts memory until it is released or the run ends, and returns the same number. */
  long reserve(long bytes) {
    budget.countRow();
    held.addAndGet(bytes);
    budget.reserve(bytes);
    return bytes;
  }

  void release(long bytes) {
    held.addAndGet(-bytes);
    budget.release(bytes);
  }

  /** Counts memory while some work is done. */
  <T> T working(long bytes, Supplier<T> work) {
    try {
      budget.reserve(bytes);
      return work.get();
    } finally {
      budget.release(bytes);
    }
  }

  /** The same tasks, after the last of which these bytes are free. */
  Iterator<Task<Batch>> releasing(long bytes, Iterator<Task<Batch>> tasks) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Task<Batch> computeNext() {
        if (tasks.hasNext()) {
          return tasks.next();
        }
        release(bytes);
        return endOfData();
      }
    };
  }

  @Override
  public void close() {
    budget.release(held.getAndSet(0));
  }
}
