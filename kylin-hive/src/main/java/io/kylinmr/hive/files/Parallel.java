package io.kylinmr.hive.files;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Lists many folders or opens many files at once, since each call waits for a server. */
public final class Parallel {
  private static final int MOST_THREADS = 8;
  private static final int ITEMS_AT_A_TIME = 32;

  /** A call to a file system. */
  @FunctionalInterface
  public interface Call<T, R> {
    R apply(T item) throws IOException;
  }

  private Parallel() {}

  /** The results in order. The first failure in that order is thrown, and stops the rest. */
  public static <T, R> List<R> map(List<T> items, Call<T, R> call)
      throws IOException, InterruptedException {
    if (items.size() <= ITEMS_AT_A_TIME) {
      return inTurn(items, call);
    }
    ExecutorService threads = Executors.newFixedThreadPool(MOST_THREADS);
    try {
      List<Future<List<R>>> begun = new ArrayList<>();
      for (List<T> some : Lists.partition(items, ITEMS_AT_A_TIME)) {
        begun.add(threads.submit(() -> inTurn(some, call)));
      }
      List<R> results = new ArrayList<>();
      for (Future<List<R>> some : begun) {
        results.addAll(some.get());
      }
      return results;
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    } finally {
      threads.shutdownNow();
    }
  }

  private static <T, R> List<R> inTurn(List<T> items, Call<T, R> call)
      throws IOException, InterruptedException {
    List<R> results = new ArrayList<>();
    for (T item : items) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      results.add(call.apply(item));
    }
    return results;
  }
}
