package io.kylinmr.query.columnar;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.query.runtime.QueryBudget;
import java.io.Closeable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The threads that help all queries. A query's own thread does every task that no helper has begun,
 * so no query waits behind another's work.
 */
public final class ScanThreads implements Closeable {
  private final int helpers = Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
  private final ExecutorService pool =
      Executors.newFixedThreadPool(
          helpers, new ThreadFactoryBuilder().setNameFormat("scan-%d").setDaemon(true).build());

  private final int batchRows;

  /** {@code batchRows} is the least work that a helper is asked to share. */
  public ScanThreads(int batchRows) {
    this.batchRows = batchRows;
  }

  int batchRows() {
    return batchRows;
  }

  /** How many threads can work for one query. */
  int count() {
    return helpers + 1;
  }

  <T> Iterator<T> inOrder(Iterator<Task<T>> tasks, QueryBudget budget) {
    Deque<FutureTask<T>> started = new ArrayDeque<>();
    return new AbstractIterator<>() {
      private boolean readAhead;

      @Override
      protected @Nullable T computeNext() {
        budget.check();
        while ((started.isEmpty() || (readAhead && started.size() < count() + 2))
            && tasks.hasNext()) {
          Task<T> task = tasks.next();
          readAhead = task.large();
          if (started.isEmpty() && !task.large()) {
            return task.work().get();
          }
          started.add(
              new FutureTask<>(
                  () -> {
                    budget.check();
                    return task.work().get();
                  }));
          if (started.size() > 1) {
            pool.execute(started.getLast());
          }
        }
        if (started.isEmpty()) {
          return endOfData();
        }
        for (Iterator<FutureTask<T>> next = started.iterator();
            next.hasNext() && !started.getFirst().isDone(); ) {
          // It does nothing if a helper has the task.
          next.next().run();
        }
        return await(started.removeFirst(), budget);
      }
    };
  }

  private static <T> T await(Future<T> result, QueryBudget budget) {
    try {
      return result.get(budget.remaining().toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (TimeoutException e) {
      throw budget.outOfTime();
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
