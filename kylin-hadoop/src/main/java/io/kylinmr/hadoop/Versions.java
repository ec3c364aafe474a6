package io.kylinmr.hadoop;

import io.kylinmr.metadata.error.ConflictException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The versions of a service that work. docs/dev/rules/cluster.md has the same table.
 *
 * @param tested the release lines that have been run, as {@code 2.6}
 */
public record Versions(String product, int oldestMajor, List<String> tested) {
  private static final Pattern LINE = Pattern.compile("(\\d{1,9})\\.\\d+");

  /** Refuses a version that is too old, and otherwise gives a sentence on it. */
  public String judge(String version) {
    Matcher line = LINE.matcher(version);
    boolean readable = line.lookingAt();
    if (readable && Integer.parseInt(line.group(1)) < oldestMajor) {
      throw new ConflictException(
          "%s %s is too old: Kylin MR needs %d.0 or later. Upgrade it, or use another cluster."
              .formatted(product, version, oldestMajor));
    }
    return readable && tested.contains(line.group())
        ? "Version %s, which is supported.".formatted(version)
        : "Version %s, which should work, but only %s has been tested."
            .formatted(version, String.join(" or ", tested));
  }
}
