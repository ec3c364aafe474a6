package io.kylinmr.service.migration;

import org.jspecify.annotations.Nullable;

/**
 * Something of a backup that is not taken over.
 *
 * @param project null if it belongs to none
 * @param reason the cause, then the way out
 */
public record Skipped(String kind, @Nullable String project, String name, String reason) {
  /** For a name that a reason quotes. With a line break, it could imitate a build command. */
  static String oneLine(String name) {
    return name.replace("\n", "\\n");
  }
}
