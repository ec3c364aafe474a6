package io.kylinmr.query.scan;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;

/** A definition that segments were built with. Most of a cube's segments share one. */
final class StoredDefinition {
  private static final long BYTES_PER_CUBOID = 150;
  private static final long BYTES_PER_COLUMN = 500;

  record Compatibility(boolean upToDate, boolean sameRows) {}

  private final CubeDefinition definition;

  /** For each definition that the cube has had since this one was read. */
  private final Cache<CubeDefinition, Compatibility> compatibilities =
      CacheBuilder.newBuilder().weakKeys().build();

  StoredDefinition(CubeDefinition definition) {
    this.definition = definition;
  }

  CubeDefinition definition() {
    return definition;
  }

  long memoryBytes() {
    return BYTES_PER_CUBOID * definition.cuboids().ids().size()
        + BYTES_PER_COLUMN * definition.flatColumns().size();
  }

  Compatibility compatibilityWith(CubeDefinition wanted) {
    return compatibilities
        .asMap()
        .computeIfAbsent(
            wanted,
            same ->
                new Compatibility(
                    ContentChanges.between(definition, wanted).isEmpty(),
                    ContentChanges.ofRows(definition, wanted).isEmpty()));
  }
}
