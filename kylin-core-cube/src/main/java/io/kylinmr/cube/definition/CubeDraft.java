package io.kylinmr.cube.definition;

import io.kylinmr.cube.cuboid.CuboidRules;

/**
 * A cube_desc that is valid, except that it may have too many cuboids to be applied.
 *
 * @param cube where there are {@code tooMany}, its definition has only the base cuboid
 */
public record CubeDraft(DeclaredCube cube, CuboidRules rules, boolean tooMany) {
  public CubeDefinition definition() {
    return cube.definition();
  }
}
