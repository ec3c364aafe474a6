package io.kylinmr.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies of estimate and advise. A {@code budget} is in bytes. */
public interface DesignRequests {
  /** An unsaved cube and its options. The calls on a saved cube read only the options. */
  record DraftBody(
      @Nullable String project,
      @Nullable String cubeDescData,
      @Nullable String modelDescData,
      @Nullable String start,
      @Nullable String end,
      boolean reuse,
      @Nullable Long budget,
      @Nullable List<String> only) {}

  /** Queries to design cubes for. */
  record SqlBody(
      @Nullable String project,
      @Nullable List<String> queries,
      @Nullable String name,
      @Nullable Long budget) {}
}
