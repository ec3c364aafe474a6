package io.kylinmr.query;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryLimitException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.runtime.SqlFunctions;

/**
 * Turns whatever ended a query into the exception that its caller should see: the user's mistake, a
 * cancellation, a fault of storage, or a fault of ours.
 */
final class Failures {
  private static final Set<String> FUNCTIONS =
      Set.of(SqlFunctions.class.getName(), DateTimeUtils.class.getName(), Random.class.getName());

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
        return new QueryLimitException(
            "The query needs more memory than the server has free. Group by fewer columns, narrow it, or give the server a larger heap.");
      }
    }
    Throwable root = Throwables.getRootCause(failure);
    String cause = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    if (cause.contains("grows beyond 64 KB")) {
      return new QueryLimitException(
          "One step of the query is too large to compile. Select fewer columns, or split it.");
    }
    if (cause.contains("more than one value in agg")) {
      return new InvalidQueryException(
          Kind.SEVERAL_ROWS,
          "A subquery that stands for one value has several rows. Aggregate them, or add LIMIT 1.",
          failure);
    }
    // BigDecimal gives an index out of bounds as the cause, for text that ends too soon.
    if (root instanceof IndexOutOfBoundsException
        && chain.stream().anyMatch(NumberFormatException.class::isInstance)) {
      return onValue(Kind.BAD_CAST, "text that is no number", failure);
    }
    return blamesValue(root)
        ? onValue(kindOf(root, cause), cause, failure)
        : new QueryFailedException(failure);
  }

  /** Whether a running plan met a value that it cannot take, as opposed to a limit or a fault. */
  static boolean isOnValue(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    return blamesValue(root)
        || (root instanceof InvalidInputException && !(root instanceof QueryLimitException));
  }

  /** Java and Calcite tell most of these apart only by their words. */
  private static Kind kindOf(Throwable root, String message) {
    String words = Ascii.toLowerCase(message);
    if (root instanceof ArithmeticException) {
      return words.contains("zero") || words.contains("undefined")
          ? Kind.DIVISION_BY_ZERO
          : Kind.OUT_OF_RANGE;
    } else if (root instanceof DateTimeException
        || words.matches("invalid (date|time).*|value of \\w+ field .*")) {
      return Kind.BAD_TIME;
    } else if (words.startsWith("value out of range")) {
      return Kind.OUT_OF_RANGE;
    }
    return root instanceof NumberFormatException || words.startsWith("invalid character for cast")
        ? Kind.BAD_CAST
        : Kind.BAD_VALUE;
  }

  private static InvalidInputException onValue(Kind kind, String cause, Throwable failure) {
    return new InvalidQueryException(
        kind,
        "The query failed on a value: %s. %s"
            .formatted(
                Ascii.truncate(cause, 300, "..."),
                switch (kind) {
                  case BAD_TIME ->
                      "Write a time as 2024-01-31 or 2024-01-31 16:00:00, read other forms with TO_DATE and a template, or guard against it with CASE.";
                  case DIVISION_BY_ZERO -> "Guard against it with NULLIF or CASE.";
                  default -> "Guard against it with CASE, or cast to a wider type.";
                }),
        failure);
  }

  /**
   * Whether a bad value caused it. Calcite's functions throw plain exceptions for a bad date, so
   * those are known by the class that threw them.
   */
  private static boolean blamesValue(Throwable root) {
    return root instanceof ArithmeticException
        || root instanceof NumberFormatException
        || root instanceof DateTimeException
        || (root instanceof CalciteException
            && !String.valueOf(root.getMessage()).startsWith("Cannot convert null"))
        || ((root instanceof IllegalArgumentException || root.getClass() == RuntimeException.class)
            && Stream.of(root.getStackTrace())
                .limit(1)
                .anyMatch(frame -> FUNCTIONS.contains(frame.getClassName())));
  }
}
