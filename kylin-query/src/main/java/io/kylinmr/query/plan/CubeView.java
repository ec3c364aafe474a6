package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.OpenSegment;
import java.util.List;
import java.util.stream.Stream;

/**
 * A cube as one query sees it.
 *
 * @param cube what all of {@code segments} hold
 * @param star the query's tables that the cube's model joins
 * @param segments those that can have rows for the query
 */
record CubeView(
    CubeDefinition cube, StarJoin star, List<OpenSegment> segments, CubeLookups lookups) {
  Stream<Measure> measures(Measure.Kind kind) {
    return cube.measures().stream().filter(measure -> measure.kind() == kind);
  }

  boolean hasNulls(ColumnRef column) {
    return segments.stream().anyMatch(segment -> segment.hasNulls(column));
  }
}
