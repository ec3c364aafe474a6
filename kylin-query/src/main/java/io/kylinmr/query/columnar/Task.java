package io.kylinmr.query.columnar;

import java.util.function.Supplier;

/**
 * Work that any thread may do, once.
 *
 * @param large whether it is worth handing to another thread, and doing before it is asked for
 */
public record Task<T>(boolean large, Supplier<T> work) {
  static <T> Task<T> done(T result) {
    return new Task<>(false, () -> result);
  }
}
