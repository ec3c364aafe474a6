package io.kylinmr.query.plan;

import com.google.common.collect.Sets;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.IncompleteTopNException;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.scan.SnapshotInput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;

/**
 * What a query is planned against: one version of each of its project's cubes.
 *
 * @param budget limits the planning itself; the plan keeps no hold of it
 * @param failedTopN the TOP_N measures that an earlier plan found incomplete, as {@link
 *     IncompleteTopNException#measure} names them
 */
public record PlanContext(
    List<Candidate> cubes,
    ModelFilters filters,
    CubeCache cache,
    Expressions expressions,
    QueryBudget budget,
    boolean pruning,
    Set<String> failedTopN) {
  /** A cube, and the segments that answer for it: none, if it has some but is {@code disabled}. */
  public record Candidate(DeclaredCube cube, Cube state, List<Segment> ready, boolean disabled) {
    public static Candidate of(DeclaredCube cube, Cube state) {
      List<Segment> ready = state.isBuilt() ? state.readySegments() : List.of();
      return new Candidate(
          cube, state, state.enabled() ? ready : List.of(), !state.enabled() && !ready.isEmpty());
    }
  }

  public PlanContext without(String topN) {
    Set<String> failed = Set.copyOf(Sets.union(failedTopN, Set.of(topN)));
    return new PlanContext(cubes, filters, cache, expressions, budget, pruning, failed);
  }

  boolean acceptsApproximateTopN(String name) {
    return cubes.stream()
        .map(Candidate::cube)
        .filter(cube -> cube.definition().name().equals(name))
        .anyMatch(cube -> cube.settings().get(QuerySettings.APPROXIMATE_TOP_N));
  }

  CubeLookups lookupsOf(Candidate candidate) {
    return cache.lookups(candidate.ready());
  }

  /** These columns of a lookup table that is queried alone, from the newest of the snapshots. */
  SnapshotInput newestSnapshot(Table table, List<Column> columns, List<RelDataType> types) {
    record Found(CubeDefinition cube, LatestLookup lookup) {}
    Predicate<Table> hasColumns =
        held -> held.name().equals(table.name()) && columns.stream().allMatch(held::holds);
    List<Found> all = new ArrayList<>();
    for (Candidate candidate : cubes) {
      CubeDefinition cube = candidate.cube().definition();
      if (cube.model().lookups().keySet().stream().anyMatch(hasColumns)) {
        lookupsOf(candidate)
            .of(table.name())
            .filter(lookup -> hasColumns.test(lookup.table()))
            .ifPresent(lookup -> all.add(new Found(cube, lookup)));
      }
    }
    if (all.isEmpty()) {
      throw new UnanswerableException(
          "No cube can answer this: none has been built with %s as its fact table, or with these columns of it as a lookup."
              .formatted(table.name()));
    }
    // A cube's null strings change its snapshot's values, so a cube without any comes first.
    Found best =
        Collections.max(
            all,
            Comparator.comparing((Found found) -> found.cube().nullStrings().isEmpty())
                .thenComparingLong(found -> CubeSnapshots.readAt(found.lookup().segment())));
    List<String> names = columns.stream().map(Column::name).toList();
    return new SnapshotInput(best.cube().name(), best.lookup(), names, types);
  }
}
