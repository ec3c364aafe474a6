package io.kylinmr.query;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.runtime.QueryBudget;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.calcite.runtime.CalciteException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sorts whatever ended a query into the user's mistakes, a stop, a fault of storage, and faults of
 * ours.
 */
final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  static RuntimeException explain(Throwable failure) throws IOException, InterruptedException {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    if (Thread.interrupted()
        || chain.stream()
            .anyMatch(
                cause ->
                    cause instanceof CancellationException
                        || cause instanceof InterruptedIOException)) {
      throw new InterruptedException("The query was cancelled");
    }
    for (Throwable cause : chain) {
      if (cause instanceof UserException refusal) {
        return refusal;
      } else if (cause instanceof UncheckedIOException unread) {
        throw unread.getCause();
      } else if (cause instanceof StackOverflowError) {
        return new QueryLimitException("The query is nested too deeply. Split it.");
      } else if (cause instanceof OutOfMemoryError) {
        return QueryBudget.outOfMemory();
      }
    }
    Throwable root = Throwables.getRootCause(failure);
    String cause = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    if (cause.contains("grows beyond 64 KB")) {
      return new QueryLimitException(
          "One step of the query is too large to compile. Select fewer columns, or split it.");
    }
    if (root instanceof ArithmeticException
        || root instanceof NumberFormatException
        || root instanceof CalciteException) {
      return new InvalidInputException(
          "The query failed on a value: %s. Guard against it with CASE, or cast to a wider type."
              .formatted(cause),
          failure);
    }
    LOG.warn("A query could not be run", failure);
    return new InvalidInputException(
        "The query could not be run (%s). Try writing it another way; the server's log has the details."
            .formatted(Ascii.truncate(cause, 300, "...")),
        failure);
  }
}
