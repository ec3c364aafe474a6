package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.scan.SnapshotInput;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;

/** What a query is planned against: one version of each of its project's cubes. */
public record Planning(List<Offer> cubes, ModelFilters filters, CubeInput.Reading reading) {
  /** A cube, and the segments that answer for it: none, if it has some but is {@code disabled}. */
  public record Offer(DeclaredCube cube, Cube state, List<Segment> ready, boolean disabled) {
    public static Offer of(DeclaredCube cube, Cube state) {
      List<Segment> ready = state.isBuilt() ? state.readySegments() : List.of();
      return new Offer(
          cube, state, state.enabled() ? ready : List.of(), !state.enabled() && !ready.isEmpty());
    }
  }

  CubeLookups lookupsOf(Offer offer) {
    return reading.store().lookups(offer.ready());
  }

  /** These columns of a lookup table that is queried alone, from the newest of the snapshots. */
  SnapshotInput newestSnapshot(Table table, List<Column> columns, List<RelDataType> types) {
    record Found(CubeDefinition cube, LatestLookup lookup) {}
    Predicate<Table> hasColumns =
        held -> held.name().equals(table.name()) && columns.stream().allMatch(held::holds);
    return cubes.stream()
        .filter(
            offer ->
                offer.cube().definition().model().lookups().keySet().stream().anyMatch(hasColumns))
        .flatMap(
            offer ->
                lookupsOf(offer)
                    .of(table.name())
                    .filter(lookup -> hasColumns.test(lookup.table()))
                    .map(lookup -> new Found(offer.cube().definition(), lookup))
                    .stream())
        // One cube's null strings are not another's, so a snapshot without any comes first.
        .max(
            Comparator.comparing((Found found) -> found.cube().nullStrings().isEmpty())
                .thenComparingLong(found -> CubeSnapshots.readAt(found.lookup().segment())))
        .map(
            found ->
                new SnapshotInput(
                    found.cube().name(),
                    found.lookup(),
                    columns.stream().map(Column::name).toList(),
                    types))
        .orElseThrow(
            () ->
                new UnanswerableException(
                    "No cube can answer this: none has been built with %s as its fact table, or with these columns of it as a lookup."
                        .formatted(table.name())));
  }
}
