package io.kylinmr.advisor.advice;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multiset;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What refused queries lacked in one cube. */
final class RefusedQueries {
  private final CubeDefinition cube;
  private final RowSample sample;
  private final List<QueryShape> shapes = new ArrayList<>();
  private final ListMultimap<ColumnRef, QueryShape> dimensions =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();
  private final Multiset<QueryPart.Wanted> measures = LinkedHashMultiset.create();

  RefusedQueries(CubeDefinition cube, RowSample sample, List<QueryPart> refused) {
    this.cube = cube;
    this.sample = sample;
    refused.forEach(part -> part.needs(cube.model(), sample).ifPresent(this::add));
  }

  private void add(QueryPart.Needs needs) {
    Set<ColumnRef> needed = new LinkedHashSet<>(needs.dimensions());
    for (QueryPart.Wanted measure : needs.measures()) {
      if (isStored(measure, needs)) {
        continue;
      }
      if (MeasureText.followsFromDimension(measure)
          && (needed.contains(measure.column()) || has(measure.column()))) {
        needed.add(measure.column());
      } else {
        measures.add(measure);
      }
    }
    QueryShape shape = new QueryShape(needed, needs.filtered());
    shapes.add(shape);
    needed.stream().filter(column -> !has(column)).forEach(column -> dimensions.put(column, shape));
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

  /** A new dimension joins no group, and comes with just the cuboids that its queries need. */
  List<Suggestion> suggestions(Function<Design, CubeDefinition> read) {
    List<Suggestion> suggestions = new ArrayList<>();
    for (ColumnRef column : dimensions.keySet()) {
      List<QueryShape> wanting = dimensions.get(column);
      suggestions.add(
          Suggestion.about(
              Advice.Kind.ADD_DIMENSION,
              List.of(column),
              "Add the dimension %s, which %s wanted".formatted(column, queries(wanting.size())),
              design -> {
                Design wider = design.withDimensions(List.of(column));
                return wider.withCuboids(
                    QueryShape.allOn(read.apply(wider), wanting)
                        .map(QueryShape::needed)
                        .collect(Collectors.toSet()));
              }));
    }
    for (QueryPart.Wanted measure : measures.elementSet()) {
      String text = MeasureText.of(measure);
      suggestions.add(
          new Suggestion(
              Advice.Kind.ADD_MEASURE,
              List.of(text),
              "Add the measure %s, which %s wanted"
                  .formatted(text, queries(measures.count(measure))),
              design -> design.withMeasure(measure)));
    }
    return suggestions;
  }

  private static String queries(int count) {
    return Words.count(count, "refused query", "refused queries");
  }
}
