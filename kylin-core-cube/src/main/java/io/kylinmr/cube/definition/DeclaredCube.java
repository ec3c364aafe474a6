package io.kylinmr.cube.definition;

import io.kylinmr.metadata.settings.Settings;
import java.util.Map;
import java.util.Set;

/**
 * A cube as its project declares it: the definition, and the settings and rules of its jobs.
 *
 * @param firstStart where the first segment starts, in UTC milliseconds
 * @param firstOffsets the same for a stream, by partition; empty for its earliest
 * @param addedParents the cuboids that Kylin adds only to compute others from. The definition has
 *     them only if the cube asks
 * @param settings the server's, under the project's and the cube's overrides
 */
public record DeclaredCube(
    String project,
    CubeDefinition definition,
    Set<Long> addedParents,
    long firstStart,
    Map<Integer, Long> firstOffsets,
    Upkeep upkeep,
    Settings settings) {
  public DeclaredCube with(CubeDefinition other) {
    return new DeclaredCube(
        project, other, addedParents, firstStart, firstOffsets, upkeep, settings);
  }
}
