package io.kylinmr.advisor.advice;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What one cube lacked for the queries that it refused, or often had to answer from kept rows. */
final class RefusedQueries {
  /** A cuboid is proposed for a kind of query that read rows at least so many times. */
  private static final int OFTEN = 3;

  /** What would answer a query from a cuboid: all its dimensions, and the measures to add. */
  private record Cuboid(Set<ColumnRef> dimensions, Set<QueryPart.Wanted> measures) {}

  /** A query that wants something, and whether it was refused or read rows. */
  private record Wish(QueryShape shape, boolean refused) {}

  private final CubeDefinition cube;
  private final Design design;
  private final RowSample sample;
  private final Function<Design, CubeDefinition> read;
  private final List<QueryShape> shapes = new ArrayList<>();
  private final ListMultimap<ColumnRef, Wish> dimensions = wishes();
  private final ListMultimap<QueryPart.Wanted, Wish> measures = wishes();
  private final Set<ColumnRef> rowColumns = new LinkedHashSet<>();
  private int wantingRows;

  /** {@code read} reads a variant of the draft. */
  RefusedQueries(
      CubeDraft draft, RowSample sample, Evidence evidence, Function<Design, CubeDefinition> read) {
    cube = draft.definition();
    design = Design.of(draft);
    this.sample = sample;
    this.read = read;
    Map<QueryPart, Optional<Cuboid>> cures = new HashMap<>();
    for (QueryPart part : new LinkedHashSet<>(evidence.refused())) {
      int times = Collections.frequency(evidence.refused(), part);
      cuboidFor(part)
          .ifPresentOrElse(
              cure -> IntStream.range(0, times).forEach(time -> want(cure, part, true)),
              () -> wantRows(part, times));
    }
    ListMultimap<Cuboid, QueryPart> slow = wishes();
    for (QueryPart part : evidence.fromRows()) {
      cures.computeIfAbsent(part, this::cuboidFor).ifPresent(cure -> slow.put(cure, part));
    }
    slow.forEach(
        (cure, part) -> {
          if (slow.get(cure).size() >= OFTEN) {
            want(cure, part, false);
          }
        });
  }

  private static <K, V> ListMultimap<K, V> wishes() {
    return MultimapBuilder.linkedHashKeys().arrayListValues().build();
  }

  private QueryPart.Needs needs(QueryPart part) {
    return part.needs(cube.model(), sample).orElseThrow();
  }

  /** Empty if no cuboid would answer it, or only a new one with nearly a cell for each row. */
  private Optional<Cuboid> cuboidFor(QueryPart part) {
    QueryPart.Needs needs = needs(part);
    Set<ColumnRef> needed = new LinkedHashSet<>(needs.dimensions());
    Set<QueryPart.Wanted> lacking = new LinkedHashSet<>();
    for (QueryPart.Wanted measure : needs.measures()) {
      if (!sample.computes(measure.column())) {
        return Optional.empty();
      } else if (isStored(measure, needs)) {
        continue;
      }
      if (MeasureText.followsFromDimension(measure)
          && (needed.contains(measure.column()) || has(measure.column()))) {
        needed.add(measure.column());
      } else {
        lacking.add(measure);
      }
    }
    List<ColumnRef> added = needed.stream().filter(column -> !has(column)).toList();
    Design cured = design.withDimensions(added);
    for (QueryPart.Wanted measure : lacking) {
      cured = cured.withMeasure(measure);
    }
    boolean sensible =
        added.isEmpty() || (!needs.singleRows() && new CuboidWorth(sample).isWorthwhile(needed));
    return sensible && answers(cured, part)
        ? Optional.of(new Cuboid(needed, lacking))
        : Optional.empty();
  }

  /** Only what would cure a refusal is proposed. */
  private boolean answers(Design changed, QueryPart part) {
    try {
      part.dimensionsRead(read.apply(changed));
      return true;
    } catch (InvalidInputException stillRefused) {
      return false;
    }
  }

  private void want(Cuboid cure, QueryPart part, boolean refused) {
    Wish wish = new Wish(new QueryShape(cure.dimensions(), needs(part).filtered()), refused);
    shapes.add(wish.shape());
    cure.measures().forEach(measure -> measures.put(measure, wish));
    cure.dimensions().stream()
        .filter(column -> !has(column))
        .forEach(column -> dimensions.put(column, wish));
  }

  private void wantRows(QueryPart part, int times) {
    Set<ColumnRef> columns = needs(part).columns();
    if (!answers(design, part) && answers(design.withRows(columns), part)) {
      rowColumns.addAll(columns);
      wantingRows += times;
    }
  }

  private boolean has(ColumnRef column) {
    return !QueryShape.hostsOf(column, cube).isEmpty();
  }

  private boolean isStored(QueryPart.Wanted wanted, QueryPart.Needs needs) {
    ColumnRef column = wanted.column();
    // The count of rows serves for a column that the build reads and finds no NULL in.
    if (wanted.kind() == Measure.Kind.COUNT
        && !sample.hasNulls(column)
        && (cube.flatColumns().contains(column)
            || needs.measures().contains(new QueryPart.Wanted(Measure.Kind.SUM, column)))) {
      return true;
    }
    return cube.measures().stream()
        .filter(measure -> measure.columns().equals(List.of(column)))
        .anyMatch(
            measure ->
                measure.kind() == wanted.kind()
                    || (measure.kind() == Measure.Kind.APPROXIMATE_COUNT_DISTINCT
                        && wanted.kind() == Measure.Kind.EXACT_COUNT_DISTINCT));
  }

  /** The reads that those queries would make, if the cube had all that they need. */
  List<QueryShape> shapes() {
    return shapes;
  }

  List<Suggestion> suggestions() {
    List<Suggestion> suggestions = new ArrayList<>();
    for (ColumnRef column : dimensions.keySet()) {
      List<Wish> wishes = dimensions.get(column);
      suggestions.add(
          Suggestion.about(
              Advice.Kind.ADD_DIMENSION,
              List.of(column),
              "Add the dimension %s, which %s wanted".formatted(column, queries(wishes)),
              any -> withCuboids(any.withDimensions(List.of(column)), wishes)));
    }
    for (QueryPart.Wanted measure : measures.keySet()) {
      String text = MeasureText.of(measure);
      suggestions.add(
          new Suggestion(
              Advice.Kind.ADD_MEASURE,
              List.of(text),
              "Add the measure %s, which %s wanted".formatted(text, queries(measures.get(measure))),
              any -> any.withMeasure(measure)));
    }
    if (wantingRows > 0) {
      KeptColumns rows = new KeptColumns(cube.model(), sample);
      Set<ColumnRef> kept = rows.toKeep(rowColumns);
      suggestions.add(
          Suggestion.about(
              Advice.Kind.KEEP_ROWS,
              List.of(),
              "Keep the rows, to answer %s that no small cuboid could. %s"
                  .formatted(
                      Words.count(wantingRows, "refused query", "refused queries"),
                      rows.warning(Design.plus(List.copyOf(kept), design.columns()))),
              any -> any.withRows(kept)));
    }
    return suggestions;
  }

  /** A new dimension joins no group, and comes with just the cuboids that its queries need. */
  private Design withCuboids(Design wider, List<Wish> wishes) {
    return wider.withCuboids(
        QueryShape.allOn(read.apply(wider), Lists.transform(wishes, Wish::shape))
            .map(QueryShape::needed)
            .collect(Collectors.toSet()));
  }

  private static String queries(List<Wish> wishes) {
    long refused = wishes.stream().filter(Wish::refused).count();
    List<String> kinds = new ArrayList<>();
    if (refused > 0) {
      kinds.add(Words.count((double) refused, "refused query", "refused queries"));
    }
    if (refused < wishes.size()) {
      kinds.add(Words.count((double) wishes.size() - refused) + " queries that read kept rows");
    }
    return Words.list(kinds);
  }
}
