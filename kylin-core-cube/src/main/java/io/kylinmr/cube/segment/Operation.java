package io.kylinmr.cube.segment;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a cube's history.
 *
 * @param id counts up from 1
 * @param undoes for a rollback, the operations that it undid
 * @param project for a drop, where the cube was
 */
public record Operation(
    long id,
    Kind kind,
    String user,
    long at,
    List<Segment.Ref> added,
    List<Segment.Ref> retired,
    List<Long> undoes,
    @Nullable String project) {

  /** The first five are also the types of jobs. */
  public enum Kind {
    BUILD,
    REFRESH,
    MERGE,
    OPTIMIZE,
    REFRESH_LOOKUP,
    RETENTION,
    DELETE,
    PURGE,
    DROP,
    ROLLBACK,
    ENABLE,
    DISABLE,
    CLONE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public boolean changedSegments() {
    return !added.isEmpty() || !retired.isEmpty();
  }

  @Override
  public String toString() {
    return "operation %d (%s)".formatted(id, kind.label());
  }
}
