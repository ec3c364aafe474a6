package io.kylinmr.postgres.catalog;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.postgres.catalog.Expr.Cursor;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a SELECT does with its joined rows: groups, windows, functions that give sets, and then its
 * own columns, in order. Each of the first three puts its results under a cursor of its own.
 */
final class SelectPlan {
  record SortKey(Expr value, Syntax.Order direction) {}

  private record Aggregate(
      Routine.Match function, boolean distinct, List<SortKey> order, Expr filter) {}

  private record Window(boolean rank, List<Expr> partition, List<SortKey> order) {}

  /** Some values, with those that they are sorted by. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Sortable(@Nullable Object[] values, @Nullable Object[] keys) {}

  /** Where all the cursors were. */
  private record Place(List<@Nullable Object @Nullable []> rows) {}

  private final Budget budget;
  private final JoinPlan from;
  private final List<Cursor> cursors;
  private final Cursor totals = new Cursor();
  private final Cursor ranks = new Cursor();
  private final Cursor members = new Cursor();
  private final List<Aggregate> aggregates = new ArrayList<>();
  private final List<Window> windows = new ArrayList<>();
  private final List<Routine.Match> sets = new ArrayList<>();
  private List<Expr> groupBy = List.of();
  private @Nullable Expr having;

  SelectPlan(Budget budget, JoinPlan from) {
    this.budget = budget;
    this.from = from;
    cursors = new ArrayList<>(from.cursors());
    cursors.add(totals);
  }

  Expr addAggregate(Routine.Match function, boolean distinct, List<SortKey> order, Expr filter) {
    aggregates.add(new Aggregate(function, distinct, order, filter));
    return new Expr.Field(function.type(), totals, aggregates.size() - 1);
  }

  Expr addWindow(boolean rank, List<Expr> partition, List<SortKey> order) {
    windows.add(new Window(rank, partition, order));
    return new Expr.Field(PgType.INT8, ranks, windows.size() - 1);
  }

  Expr addSet(Routine.Match function) {
    sets.add(function);
    return new Expr.Field(function.type(), members, sets.size() - 1);
  }

  void group(List<Expr> keys, @Nullable Expr condition) {
    groupBy = keys;
    having = condition;
  }

  /** Of the rows that are equal in {@code distinct}, if that has anything, the first is kept. */
  List<@Nullable Object[]> rows(List<Expr> columns, List<SortKey> order, List<Expr> distinct) {
    List<Expr> all = Stream.concat(columns.stream(), distinct.stream()).toList();
    List<Sortable> rows = new ArrayList<>();
    Runnable output = () -> forEachMember(() -> rows.add(sortable(all, order)));
    if (windows.isEmpty()) {
      forEachGroup(columns, output);
    } else {
      forEachRanked(columns, output);
    }
    rows.sort(comparator(order));
    Set<@Nullable Object> seen = new HashSet<>();
    List<@Nullable Object[]> kept = new ArrayList<>();
    for (Sortable row : rows) {
      if (distinct.isEmpty()) {
        kept.add(row.values());
      } else if (seen.add(
          Values.key(Arrays.copyOfRange(row.values(), columns.size(), all.size())))) {
        kept.add(Arrays.copyOf(row.values(), columns.size()));
      }
    }
    return kept;
  }

  private void forEachGroup(List<Expr> columns, Runnable action) {
    if (groupBy.isEmpty() && aggregates.isEmpty() && having == null) {
      from.forEach(action);
      return;
    }
    Map<@Nullable Object, List<Place>> groups = new LinkedHashMap<>();
    if (groupBy.isEmpty()) {
      groups.put(keyOf(groupBy), new ArrayList<>());
    }
    from.forEach(
        () -> groups.computeIfAbsent(keyOf(groupBy), key -> new ArrayList<>()).add(here()));
    for (List<Place> group : groups.values()) {
      cursors.forEach(cursor -> cursor.row = null);
      @Nullable Object[] results = aggregates.stream().map(it -> total(it, group)).toArray();
      totals.row = budget.keep(results);
      if (having == null || having.isTrue()) {
        checkOneValueEach(columns, group, results);
        action.run();
      }
    }
  }

  /** PostgreSQL allows the columns that a key decides, which this finds out from the rows. */
  private void checkOneValueEach(
      List<Expr> columns, List<Place> group, @Nullable Object[] results) {
    Set<@Nullable Object> versions = new HashSet<>();
    for (Place place : group) {
      goTo(place);
      totals.row = results;
      if (versions.add(Values.key(Expr.valuesOf(columns))) && versions.size() > 1) {
        throw SqlState.GROUPING_ERROR.error(
            "A selected column is neither a key of GROUP BY nor in an aggregate. Group by it.");
      }
    }
  }

  private @Nullable Object total(Aggregate aggregate, List<Place> group) {
    Routine.Match function = aggregate.function();
    List<Sortable> rows = new ArrayList<>();
    Set<@Nullable Object> seen = new HashSet<>();
    for (Place place : group) {
      goTo(place);
      Sortable row =
          aggregate.filter().isTrue() ? sortable(function.arguments(), aggregate.order()) : null;
      if (row != null
          && !(function.routine().strict() && Arrays.asList(row.values()).contains(null))
          && (!aggregate.distinct() || seen.add(Values.key(row.values())))) {
        rows.add(row);
      }
    }
    if (aggregate.distinct()) {
      rows.sort((one, other) -> Values.compare(one.values()[0], other.values()[0]));
    }
    rows.sort(comparator(aggregate.order()));
    List<@Nullable Object> arguments = new ArrayList<>();
    for (int i = 0; i < function.arguments().size(); i++) {
      int argument = i;
      arguments.add(Values.Array.of(rows.stream().map(row -> row.values()[argument])));
    }
    return function.apply(arguments);
  }

  private void forEachRanked(List<Expr> columns, Runnable action) {
    List<Place> places = new ArrayList<>();
    forEachGroup(columns, () -> places.add(here()));
    budget.hold(32L * places.size() * windows.size());
    Object[][] numbers = new Object[places.size()][windows.size()];
    for (int column = 0; column < windows.size(); column++) {
      Window window = windows.get(column);
      Map<@Nullable Object, List<Sortable>> partitions = new HashMap<>();
      for (int row = 0; row < places.size(); row++) {
        goTo(places.get(row));
        partitions
            .computeIfAbsent(keyOf(window.partition()), key -> new ArrayList<>())
            .add(new Sortable(numbers[row], sortable(List.of(), window.order()).keys()));
      }
      Comparator<Sortable> order = comparator(window.order());
      for (List<Sortable> rows : partitions.values()) {
        rows.sort(order);
        for (int i = 0; i < rows.size(); i++) {
          boolean tied = window.rank() && i > 0 && order.compare(rows.get(i - 1), rows.get(i)) == 0;
          rows.get(i).values()[column] =
              tied ? rows.get(i - 1).values()[column] : (Object) (i + 1L);
        }
      }
    }
    for (int row = 0; row < places.size(); row++) {
      goTo(places.get(row));
      ranks.row = numbers[row];
      action.run();
    }
    ranks.row = null;
  }

  /** Sets go side by side, and the shorter ones are filled up with NULLs. */
  private void forEachMember(Runnable action) {
    List<List<@Nullable Object>> lists = sets.stream().map(Routine.Match::rows).toList();
    int longest = lists.stream().mapToInt(List::size).max().orElse(1);
    for (int i = 0; i < longest; i++) {
      int member = i;
      members.row = lists.stream().map(list -> Iterables.get(list, member, null)).toArray();
      action.run();
    }
    members.row = null;
  }

  private Sortable sortable(List<Expr> values, List<SortKey> order) {
    return new Sortable(
        budget.keep(Expr.valuesOf(values)),
        budget.keep(Expr.valuesOf(Lists.transform(order, SortKey::value))));
  }

  private Comparator<Sortable> comparator(List<SortKey> order) {
    return (one, other) -> {
      for (int i = 0; i < order.size(); i++) {
        budget.step();
        Syntax.Order direction = order.get(i).direction();
        boolean hasNull = one.keys()[i] == null || other.keys()[i] == null;
        int result = Values.compare(one.keys()[i], other.keys()[i]);
        if (result != 0) {
          return (hasNull ? direction.nullsFirst() : direction.descending()) ? -result : result;
        }
      }
      return 0;
    };
  }

  private @Nullable Object keyOf(List<Expr> values) {
    return Values.key(budget.keep(Expr.valuesOf(values)));
  }

  private Place here() {
    budget.hold(64 + 4L * cursors.size());
    return new Place(cursors.stream().map(cursor -> cursor.row).toList());
  }

  private void goTo(Place place) {
    budget.step();
    for (int i = 0; i < cursors.size(); i++) {
      cursors.get(i).row = place.rows().get(i);
    }
  }
}
