package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.scan.CubeLookups;
import java.util.List;
import java.util.stream.Stream;

/**
 * A cube as one query sees it.
 *
 * @param cube what all those segments hold
 * @param star the query's tables that the cube's model joins
 * @param premises tell of the segments that can have rows for the query
 */
record CubeView(CubeDefinition cube, StarJoin star, Premises premises, CubeLookups lookups) {
  /** A cube that is taken to have no segments, and so to lack nothing that its definition has. */
  static CubeView unbuilt(PlanContext context, CubeDefinition cube, StarJoin star) {
    return new CubeView(
        cube, star, new Premises(context, List.of()), context.cache().lookups(List.of()));
  }

  Stream<Measure> measures(Measure.Kind kind) {
    return cube.measures().stream().filter(measure -> measure.kind() == kind);
  }

  boolean hasNulls(ColumnRef column) {
    return premises.anySegment(segment -> segment.hasNulls(column));
  }
}
