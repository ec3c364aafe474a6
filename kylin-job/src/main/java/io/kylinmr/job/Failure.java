package io.kylinmr.job;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.FullDisk;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import java.util.Objects;
import java.util.Optional;

/**
 * Why something failed, in words for the user.
 *
 * @param blamesInput whether the input must be read again once it has been mended
 */
public record Failure(String message, boolean blamesInput) {
  private static final int MAX_LINE = 1000;

  /** Uses the message of a {@link UserException} as it is, however deeply a library wrapped it. */
  public static Failure of(Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof UserException) {
        return new Failure(
            String.valueOf(cause.getMessage()), cause instanceof InvalidInputException);
      }
    }
    Optional<String> full = FullDisk.explain(thrown);
    if (full.isPresent()) {
      return new Failure(full.get(), false);
    }
    if (Throwables.getRootCause(thrown) instanceof OutOfMemoryError exhausted) {
      return new Failure(
          "The server ran out of memory (%s). Look for a vast field or line in the source, or give it a larger heap, as with KYLIN_JVM_SETTINGS=-Xmx8g."
              .formatted(lineOf(exhausted)),
          false);
    }
    String outer = lineOf(thrown);
    String root = lineOf(Throwables.getRootCause(thrown));
    String both = outer.contains(root) ? outer : outer + " Caused by " + root;
    return new Failure(both, false);
  }

  /** Whether a retry may succeed without anyone fixing anything. */
  static boolean isTransient(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .noneMatch(cause -> cause instanceof UserException || cause instanceof Error);
  }

  private static String lineOf(Throwable thrown) {
    String name = thrown.getClass().getSimpleName();
    String message =
        Objects.toString(thrown.getMessage(), "").strip().lines().findFirst().orElse("");
    return message.isEmpty() ? name : name + ": " + Ascii.truncate(message, MAX_LINE, "...");
  }
}
