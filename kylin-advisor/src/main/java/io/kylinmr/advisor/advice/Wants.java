package io.kylinmr.advisor.advice;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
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
final class Wants {
  private final CubeDefinition cube;
  private final RowSample sample;
  private final List<Ask> asks = new ArrayList<>();
  private final ListMultimap<ColumnRef, Ask> dimensions =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();
  private final Multiset<QueryPart.Wanted> measures = LinkedHashMultiset.create();

  Wants(CubeDefinition cube, RowSample sample, List<QueryPart> refused) {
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
    Ask ask = new Ask(needed, needs.filtered());
    asks.add(ask);
    needed.stream().filter(column -> !has(column)).forEach(column -> dimensions.put(column, ask));
  }

  private boolean has(ColumnRef column) {
    return !Ask.hostsOf(column, cube).isEmpty();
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

  /** What those queries would read of a cube that had it all. */
  List<Ask> asks() {
    return asks;
  }

  /** A new dimension joins no group, and comes with just the cuboids that its queries need. */
  List<Idea> ideas(Function<Design, CubeDefinition> read) {
    List<Idea> ideas = new ArrayList<>();
    Multimaps.asMap(dimensions)
        .forEach(
            (column, wanting) ->
                ideas.add(
                    Idea.about(
                        Advice.Kind.ADD_DIMENSION,
                        List.of(column),
                        "Add the dimension %s, which %s wanted"
                            .formatted(column, queries(wanting.size())),
                        design -> {
                          Design wider = design.withDimensions(List.of(column));
                          CubeDefinition widened = read.apply(wider);
                          return wider.withCuboids(
                              wanting.stream()
                                  .flatMap(ask -> ask.on(widened).stream())
                                  .map(Ask::needed)
                                  .collect(Collectors.toSet()));
                        })));
    measures.forEachEntry(
        (measure, count) ->
            ideas.add(
                new Idea(
                    Advice.Kind.ADD_MEASURE,
                    List.of(MeasureText.of(measure)),
                    "Add the measure %s, which %s wanted"
                        .formatted(MeasureText.of(measure), queries(count)),
                    design -> design.withMeasure(measure))));
    return ideas;
  }

  private static String queries(int count) {
    return Words.count(count, "refused query", "refused queries");
  }
}
