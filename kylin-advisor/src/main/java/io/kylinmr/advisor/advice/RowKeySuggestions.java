package io.kylinmr.advisor.advice;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Partitioning;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The order of the row key, and its shard-by column. */
record RowKeySuggestions(RowSample sample, List<QueryShape> seen) {
  private static final double MANY_VALUES = 1000;

  /** A value with more of the rows than this would make its shard much larger than the others. */
  private static final double SKEWED = 0.01;

  /**
   * Filtered columns first, then those with more values. Columns that are about alike keep their
   * order.
   */
  Comparator<ColumnRef> order(CubeDefinition cube) {
    Multiset<ColumnRef> filters = filters(cube);
    return Comparator.<ColumnRef>comparingInt(column -> -magnitude(filters.count(column)))
        .thenComparingInt(column -> -magnitude(sample.cardinality(column)));
  }

  private static int magnitude(double count) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.round(count));
  }

  /** Without queries to go by, the partition column is taken to be filtered. */
  private Multiset<ColumnRef> filters(CubeDefinition cube) {
    return seen.isEmpty()
        ? HashMultiset.create(partitionColumns(cube))
        : QueryShape.allOn(cube, seen)
            .flatMap(shape -> shape.filtered().stream())
            .collect(ImmutableMultiset.toImmutableMultiset());
  }

  /** The same queries with that filter, where the row key has the column. */
  static List<QueryShape> byDate(CubeDefinition cube, List<QueryShape> shapes) {
    Set<ColumnRef> dates = new HashSet<>(partitionColumns(cube));
    dates.retainAll(cube.rowKeyColumns());
    return shapes.stream()
        .map(
            one ->
                new QueryShape(Sets.union(one.needed(), dates), Sets.union(one.filtered(), dates)))
        .toList();
  }

  private static List<ColumnRef> partitionColumns(CubeDefinition cube) {
    Partitioning partitioning = cube.model().partitioning();
    return partitioning == null ? List.of() : partitioning.dateColumns();
  }

  Suggestion reorder(CubeDefinition cube, Function<Design, CubeDefinition> read) {
    ColumnRef first = Collections.min(cube.rowKeyColumns(), order(cube));
    String why =
        filters(cube).isEmpty()
            ? "the columns with the most values first"
            : (seen.isEmpty() ? "the partition column" : "the most filtered columns")
                + " first, then those with the most values";
    return Suggestion.about(
        Advice.Kind.ROW_KEY,
        List.of(),
        "Order the row key from %s on, with %s, so that filters skip more blocks"
            .formatted(first, why),
        design -> design.withOrder(order(read.apply(design))));
  }

  /** Dates are left out, as queries ask for ranges of them, and so is what none filters on. */
  Optional<ColumnRef> shardBy(CubeDefinition cube, List<ColumnRef> staying) {
    return staying.stream()
        .filter(column -> cube.shardBy() == null && !partitionColumns(cube).contains(column))
        .filter(column -> seen.isEmpty() || filters(cube).contains(column))
        .filter(column -> column.type().isInteger() || column.type().isText())
        .filter(
            column ->
                sample.cardinality(column) >= MANY_VALUES
                    && sample.column(column).commonest() <= SKEWED)
        .min(order(cube));
  }

  Suggestion shard(ColumnRef column, int regions) {
    return Suggestion.about(
        Advice.Kind.SHARD_BY,
        List.of(column),
        "Shard by %s, which has %s evenly spread values, so that a query for one of them reads one of up to %d shards"
            .formatted(column, Words.count(sample.cardinality(column)), regions),
        design -> design.withShardBy(column));
  }
}
