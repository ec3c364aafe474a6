package io.kylinmr.cube.definition;

import io.kylinmr.metadata.settings.Settings;

/**
 * A cube as its project declares it: the definition, and the settings and rules of its jobs.
 *
 * @param firstStart where the first segment starts, in UTC milliseconds
 * @param settings the server's, under the project's and the cube's overrides
 */
public record DeclaredCube(
    String project, CubeDefinition definition, long firstStart, Upkeep upkeep, Settings settings) {}
