package io.kylinmr.advisor.advice;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.Dependencies;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The rules and derived columns that the data itself suggests. Each column is in at most one. */
final class DataSuggestions {
  /** A lookup this small is cheap to read whole, however few values its columns have. */
  private static final double SMALL_LOOKUP = 1000;

  /** How many times more cells a query may have to read for a column that becomes derived. */
  private static final double DERIVED_SLOWDOWN = 20;

  /**
   * The same where the foreign key has yet to join the row key, and so enlarges the base cuboid.
   */
  private static final double NEW_KEY_GROWTH = 2;

  private final CubeDefinition cube;
  private final Design design;
  private final RowSample sample;
  private final Dependencies dependencies;
  private final List<ColumnRef> free;
  private final List<Suggestion> suggestions = new ArrayList<>();

  private DataSuggestions(CubeDraft draft, RowSample sample, Dependencies dependencies) {
    cube = draft.definition();
    design = Design.of(draft);
    this.sample = sample;
    this.dependencies = dependencies;
    free = new ArrayList<>(design.columns());
    free.removeIf(column -> design.groups().stream().noneMatch(group -> group.isFree(column)));
  }

  static List<Suggestion> of(CubeDraft draft, RowSample sample, Dependencies dependencies) {
    DataSuggestions found = new DataSuggestions(draft, sample, dependencies);
    draft.definition().model().joins().forEach(found::derive);
    found.joinOneToOne();
    found.chain();
    found.joinTiny();
    return found.suggestions;
  }

  /** The foreign keys that the sample must have, beside the cube's own columns. */
  static Stream<ColumnRef> foreignKeys(CubeDefinition cube) {
    return cube.model().joins().stream()
        .filter(join -> !derivable(join, cube).isEmpty())
        .flatMap(join -> join.foreignKey().stream());
  }

  private static List<ColumnRef> derivable(Join join, CubeDefinition cube) {
    Set<ColumnRef> pinned = new HashSet<>();
    cube.model().joins().forEach(any -> pinned.addAll(any.foreignKey()));
    cube.measures().stream()
        .filter(measure -> measure.kind() == Measure.Kind.EXTENDED_COLUMN)
        .forEach(measure -> pinned.add(measure.columns().get(0)));
    Optional.ofNullable(cube.shardBy()).ifPresent(pinned::add);
    Optional.ofNullable(cube.model().partitioning())
        .ifPresent(by -> pinned.addAll(by.dateColumns()));
    return cube.rowKeyColumns().stream()
        .filter(
            column ->
                join.kind() == Join.Kind.LOOKUP
                    && column.alias().equals(join.alias())
                    && !pinned.contains(column))
        .toList();
  }

  private void derive(Join join) {
    List<ColumnRef> candidates = derivable(join, cube);
    if (candidates.isEmpty()) {
      return;
    }
    List<ColumnRef> hosts = join.foreignKey();
    double keys = sample.distinct(hosts);
    boolean hasKey = design.columns().containsAll(hosts);
    List<ColumnRef> columns =
        candidates.stream()
            .filter(
                column ->
                    keys <= Math.max(SMALL_LOOKUP, DERIVED_SLOWDOWN * sample.cardinality(column)))
            .toList();
    if (hasKey
        ? !columns.isEmpty()
        : columns.size() > hosts.size() && keys <= NEW_KEY_GROWTH * sample.distinct(columns)) {
      free.removeAll(columns);
      suggestions.add(
          Suggestion.about(
              Advice.Kind.DERIVED,
              columns,
              "Derive %s from the foreign key %s, which has only %s%s. Old rows then have the lookup's latest values, not those that they were built with. The gain"
                  .formatted(
                      Words.list(columns),
                      hosts.size() == 1 ? hosts.get(0) : hosts,
                      Words.count(keys, "value", "values"),
                      hasKey
                          ? " and is in the row key already"
                          : " and takes their place in the row key"),
              any -> any.withDerived(columns, hosts)));
    }
  }

  private void joinOneToOne() {
    for (ColumnRef column : List.copyOf(free)) {
      List<ColumnRef> twins =
          free.stream()
              .filter(
                  other ->
                      other.equals(column)
                          || (dependencies.determines(column, other)
                              && dependencies.determines(other, column)))
              .toList();
      if (free.contains(column) && twins.size() > 1) {
        addJoint(twins, "are one to one");
      }
    }
  }

  /** Suggests hierarchies among the free columns, the longest first. */
  private void chain() {
    for (List<ColumnRef> chain = longestChain(); chain.size() > 1; chain = longestChain()) {
      List<ColumnRef> levels = chain;
      free.removeAll(levels);
      suggestions.add(
          Suggestion.about(
              Advice.Kind.HIERARCHY,
              levels,
              Lists.reverse(levels).stream()
                      .map(ColumnRef::toString)
                      .collect(joining(" determines "))
                  + ", so make them a hierarchy",
              any -> any.withGroups(group -> group.withHierarchy(levels))));
    }
  }

  /** The longest run of free columns in which each determines the one before it. */
  private List<ColumnRef> longestChain() {
    Comparator<List<ColumnRef>> byLength = Comparator.comparingInt(List::size);
    List<List<ColumnRef>> chains = new ArrayList<>();
    for (ColumnRef column :
        free.stream().sorted(Comparator.comparingInt(one -> sample.seen(List.of(one)))).toList()) {
      List<ColumnRef> above =
          chains.stream()
              .filter(chain -> dependencies.determines(column, chain.get(chain.size() - 1)))
              .max(byLength)
              .orElse(List.of());
      chains.add(Design.plus(above, List.of(column)));
    }
    return chains.stream().max(byLength).orElse(List.of());
  }

  private void joinTiny() {
    for (ColumnRef column : List.copyOf(free)) {
      free.stream()
          .filter(
              other ->
                  free.contains(column)
                      && !other.equals(column)
                      && dependencies.areTinyTogether(column, other))
          .map(other -> List.of(column, other))
          .min(Comparator.comparingInt(sample::seen))
          .ifPresent(
              pair -> addJoint(pair, "have only %d combinations".formatted(sample.seen(pair))));
    }
  }

  private void addJoint(List<ColumnRef> columns, String why) {
    free.removeAll(columns);
    suggestions.add(
        Suggestion.about(
            Advice.Kind.JOINT,
            columns,
            "%s %s, so make them joint".formatted(Words.list(columns), why),
            any -> any.withGroups(group -> group.withJoint(columns))));
  }
}
