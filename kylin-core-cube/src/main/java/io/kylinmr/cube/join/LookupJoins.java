package io.kylinmr.cube.join;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.expression.Evaluator;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins batches of fact rows to their lookups' snapshots and filters them, giving the flat table's
 * rows.
 */
public final class LookupJoins {
  /** The counter of the rows that came in. */
  public static final String FACT_ROWS = "In range";

  private final RowBatch facts;
  private final List<List<String>> nullStrings;
  private final List<Joined> joins = new ArrayList<>();
  private final List<Supplied> supplied = new ArrayList<>();
  private final Map<ColumnRef, Supplied> filtered = new HashMap<>();
  private final @Nullable Evaluator filter;
  private final RowBatch flat;
  private final int[] kept = new int[RowBatch.CAPACITY];

  /** For each row that is left, its place among the facts as they came. */
  private final int[] places = new int[RowBatch.CAPACITY];

  /** A join, and for each row of the batch the snapshot's row that it found, or -1. */
  private record Joined(JoinPlan.Lookup lookup, List<Supplied> key, IntBuffer found) {
    int[] rows() {
      return found.array();
    }
  }

  /** A vector of a column: the fact batch's own, or one to fill from a join's rows. */
  private record Supplied(ColumnVector vector, @Nullable Joined from, int position) {
    ColumnVector filled(int rows) {
      if (from != null) {
        from.lookup().snapshot().copyTo(position, from.rows(), rows, vector);
      }
      return vector;
    }
  }

  /** {@code facts} is the batch that a reader fills again and again, with these columns. */
  public LookupJoins(JoinPlan plan, List<String> factColumns, RowBatch facts) {
    this.facts = facts;
    nullStrings = factColumns.stream().map(plan::nullStringsOf).toList();
    for (JoinPlan.Lookup lookup : plan.lookups()) {
      List<Supplied> key =
          lookup.join().foreignKey().stream().map(column -> supply(column, factColumns)).toList();
      joins.add(new Joined(lookup, key, IntBuffer.allocate(RowBatch.CAPACITY)));
    }
    plan.flatColumns().forEach(column -> supplied.add(supply(column, factColumns)));
    filter =
        plan.filter(
            column ->
                filtered.computeIfAbsent(column, same -> supply(column, factColumns)).vector());
    flat = RowBatch.of(supplied.stream().map(Supplied::vector).toList());
  }

  /**
   * The counter of an inner join, by its place in the model, since Hadoop cuts long names short.
   */
  public static String droppedBy(int join) {
    return "Dropped by join " + (join + 1);
  }

  private Supplied supply(ColumnRef column, List<String> factColumns) {
    Joined from =
        joins.stream()
            .filter(joined -> joined.lookup().join().alias().equals(column.alias()))
            .findFirst()
            .orElse(null);
    if (from == null) {
      return new Supplied(facts.column(factColumns.indexOf(column.name())), null, 0);
    }

    return new Supplied(
        new ColumnVector(column.type(), RowBatch.CAPACITY),
        from,
        from.lookup().snapshot().positionOf(column.name()));
  }

  /** It has the flat columns, and is filled again by each {@link #join}. */
  public RowBatch flat() {
    return flat;
  }

  /** Joins the facts' present rows, and adds to the counters named here. */
  public void join(ObjLongConsumer<String> counters) {
    counters.accept(FACT_ROWS, facts.size());
    findLookups(counters);
    applyFilter();
    fill();
  }

  /**
   * The same for messages, and then works out their computed columns. A row on which one of those
   * or the filter fails is dropped, and is in no counter.
   *
   * @param failed takes the reason, and the row's place among the facts as they came
   */
  public RowBatch join(
      ObjLongConsumer<String> counters, ComputedColumns computed, ObjIntConsumer<String> failed) {
    int good = facts.size();
    Arrays.setAll(places, row -> row);
    findLookups(counters);
    try {
      applyFilter();
    } catch (InvalidInputException someRow) {
      Evaluator test = requireNonNull(filter);
      good -= drop(row -> test.failsOn(row) ? "The model's filter" : null, failed);
      applyFilter();
    }
    RowBatch rows;
    try {
      rows = computed.of(fill());
    } catch (InvalidInputException someRow) {
      good -=
          drop(
              row ->
                  computed
                      .failingOn(row)
                      .map(column -> "The computed column " + column)
                      .orElse(null),
              failed);
      rows = computed.of(fill());
    }
    counters.accept(FACT_ROWS, good);
    return rows;
  }

  /** Drops the rows for which {@code culprit} names a formula, and says how many they are. */
  private int drop(IntFunction<@Nullable String> culprit, ObjIntConsumer<String> failed) {
    int before = facts.size();
    int count = 0;
    for (int row = 0; row < before; row++) {
      String formula = culprit.apply(row);
      if (formula == null) {
        kept[count++] = row;
      } else {
        failed.accept(
            formula + " fails on it, as by an overflow, a division by zero or a bad cast.",
            places[row]);
      }
    }
    keep(count, joins);
    return before - count;
  }

  private void findLookups(ObjLongConsumer<String> counters) {
    for (int column = 0; column < nullStrings.size(); column++) {
      facts.column(column).nullify(nullStrings.get(column), facts.size());
    }
    for (int place = 0; place < joins.size(); place++) {
      Joined joined = joins.get(place);
      int rows = facts.size();
      List<ColumnVector> keys = joined.key().stream().map(key -> key.filled(rows)).toList();
      joined.lookup().index().find(keys, rows, joined.rows());
      if (joined.lookup().join().type() == Join.Type.INNER) {
        keepMatches(place);
        counters.accept(droppedBy(place), (long) rows - facts.size());
      }
    }
  }

  private void applyFilter() {
    if (filter != null) {
      filtered.values().forEach(column -> column.filled(facts.size()));
      keep(filter.select(facts.size(), kept), joins);
    }
  }

  private RowBatch fill() {
    supplied.forEach(column -> column.filled(facts.size()));
    flat.setSize(facts.size());
    return flat;
  }

  private void keepMatches(int place) {
    int[] found = joins.get(place).rows();
    int count = 0;
    for (int row = 0; row < facts.size(); row++) {
      if (found[row] >= 0) {
        kept[count++] = row;
      }
    }
    keep(count, joins.subList(0, place + 1));
  }

  /** Keeps the first {@code count} of the rows in {@link #kept}. */
  private void keep(int count, List<Joined> done) {
    if (count < facts.size()) {
      facts.keep(kept, count);
      for (int row = 0; row < count; row++) {
        places[row] = places[kept[row]];
      }
      for (Joined earlier : done) {
        for (int row = 0; row < count; row++) {
          earlier.rows()[row] = earlier.rows()[kept[row]];
        }
      }
    }
  }
}
