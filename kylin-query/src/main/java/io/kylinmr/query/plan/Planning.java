package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.Join.Kind;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.OpenSegment;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What a query is planned against: one version of each of its project's cubes. */
public record Planning(List<Offer> cubes, ModelFilters filters, CubeInput.Reading reading) {
  /** A cube, and the segments that answer for it: none, if it has some but is {@code disabled}. */
  public record Offer(DeclaredCube cube, List<Segment> ready, boolean disabled) {
    public static Offer of(DeclaredCube cube, Cube state) {
      List<Segment> ready = state.readySegments();
      return new Offer(
          cube, state.enabled() ? ready : List.of(), !state.enabled() && !ready.isEmpty());
    }
  }

  /** The segment that answers for these columns of a lookup table that is queried alone. */
  OpenSegment newestSnapshot(Table table, List<Column> columns) {
    Predicate<Model> snapshots =
        model ->
            model.joins().stream()
                .anyMatch(
                    join ->
                        join.kind() == Kind.LOOKUP
                            && join.table().name().equals(table.name())
                            && columns.stream().allMatch(join.table()::holds));
    return cubes.stream()
        .filter(offer -> snapshots.test(offer.cube().definition().model()))
        .flatMap(
            offer ->
                offer.ready().stream()
                    .map(
                        segment ->
                            Map.entry(segment, offer.cube().definition().nullStrings().isEmpty())))
        // One cube's null strings are not another's, so a snapshot without any comes first.
        .sorted(
            Map.Entry.<Segment, Boolean>comparingByValue()
                .thenComparingLong(entry -> requireNonNull(entry.getKey().contents()).readAt())
                .reversed())
        .map(Map.Entry::getKey)
        .map(reading.store()::open)
        .filter(segment -> snapshots.test(segment.definition().model()))
        .findFirst()
        .orElseThrow(
            () ->
                new UnanswerableException(
                    "No cube can answer this: none has been built with %s as its fact table, or with these columns of it as a lookup."
                        .formatted(table.name())));
  }
}
