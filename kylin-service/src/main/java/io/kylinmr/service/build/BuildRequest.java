package io.kylinmr.service.build;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request for work on a range of a cube.
 *
 * @param start a time as {@link Times} reads it; null for the default, such as the last segment's
 *     end
 * @param end likewise; null for the default, such as today
 * @param settings overrides for this job alone
 * @param dryRun whether the jobs are only worked out, and not queued
 */
public record BuildRequest(
    String cube,
    @Nullable String start,
    @Nullable String end,
    boolean force,
    Map<String, String> settings,
    String submitter,
    boolean dryRun) {
  public BuildRequest {
    settings = Map.copyOf(settings);
  }

  /** A request whose jobs are queued. */
  public BuildRequest(
      String cube,
      @Nullable String start,
      @Nullable String end,
      boolean force,
      Map<String, String> settings,
      String submitter) {
    this(cube, start, end, force, settings, submitter, false);
  }
}
