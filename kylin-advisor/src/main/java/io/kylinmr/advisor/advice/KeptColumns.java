package io.kylinmr.advisor.advice;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Chooses what a cube keeps of its rows, for the queries that no cuboid should answer. */
public record KeptColumns(Model model, RowSample sample) {
  /** How many times more values than a lookup's column its key may have, and stand in for it. */
  private static final double KEY_GROWTH = 20;

  private static final int MOST_SORTED = 2;

  /**
   * The columns that are read, and the foreign key of a lookup that gives several with about as
   * many values. Those then come from its snapshot, and take no room in the rows.
   */
  public Set<ColumnRef> toKeep(Set<ColumnRef> read) {
    Set<ColumnRef> kept = new LinkedHashSet<>(read);
    for (Join join : model.joins()) {
      double keys = sample.distinct(join.foreignKey());
      long alike =
          read.stream()
              .filter(column -> column.alias().equals(join.alias()))
              .filter(column -> keys <= KEY_GROWTH * sample.cardinality(column))
              .count();
      if (join.kind() == Join.Kind.LOOKUP && alike > join.foreignKey().size()) {
        kept.addAll(join.foreignKey());
      }
    }
    return kept;
  }

  /** Of the stored columns, those that most queries filter on, so that they skip the most rows. */
  public static List<ColumnRef> order(List<ColumnRef> stored, List<QueryPart.Needs> queries) {
    Multiset<ColumnRef> filters = HashMultiset.create();
    queries.forEach(needs -> filters.addAll(needs.filtered()));
    return stored.stream()
        .filter(filters::contains)
        .sorted(Comparator.comparingInt(column -> -filters.count(column)))
        .limit(MOST_SORTED)
        .toList();
  }

  /** Those of {@code after} that rows with the columns {@code before} do not give. */
  List<ColumnRef> beyond(List<ColumnRef> before, List<ColumnRef> after) {
    return Design.minus(after, before).stream()
        .filter(
            column ->
                !Design.minus(column.inputs(), before).stream()
                    .allMatch(input -> KeptRows.isInSnapshot(input, before, model)))
        .toList();
  }

  /** What an owner must know before a cube keeps these. */
  public String warning(Collection<ColumnRef> columns) {
    List<String> lookups =
        model.joins().stream()
            .filter(join -> KeptRows.isInSnapshot(join.primaryKey().get(0), columns, model))
            .map(Join::alias)
            .toList();
    return "That publishes single rows: whoever may query the project can list their %s%s"
        .formatted(
            Words.list(columns),
            lookups.isEmpty() ? "" : ", with all that is published of " + Words.list(lookups));
  }
}
