package io.kylinmr.catalog;

import io.kylinmr.cube.definition.DeclaredCube;
import java.util.List;

/** A project's tables as one audience sees them, and its cubes, at one moment. */
public record ProjectView(VisibleTables visible, List<DeclaredCube> cubes) {}
