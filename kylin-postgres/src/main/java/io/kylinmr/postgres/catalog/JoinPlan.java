package io.kylinmr.postgres.catalog;

import io.kylinmr.postgres.catalog.Expr.Cursor;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a FROM and the conditions on them, run as nested loops. The next table is always
 * the one that should give the fewest rows, by an index where a condition allows it.
 */
final class JoinPlan {
  /** What a function, or a subquery that depends on other rows, is taken to give. */
  private static final int GUESSED_ROWS = 10;

  /** An equality of a column with a value that {@code reads} these cursors. */
  record Key(Expr.Field column, Expr value, Set<Cursor> reads) {}

  record Condition(Expr test, Set<Cursor> reads, List<Key> keys) {}

  private sealed interface Source {
    List<Cursor> cursors();

    Set<Cursor> reads();
  }

  /** Its rows are the same each time if it reads no cursor. */
  private record Scan(List<Cursor> cursors, Set<Cursor> reads, Supplier<Rows> rows)
      implements Source {}

  /** The side of an outer join that may have no row, with that join's conditions. */
  private record OptionalSide(List<Cursor> cursors, Set<Cursor> reads, JoinPlan plan)
      implements Source {}

  private record Step(Source source, @Nullable Key key, double rows, List<Expr> tests) {}

  private final Budget budget;
  private final List<Source> sources = new ArrayList<>();
  private final List<Condition> conditions = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<Expr> firstTests = new ArrayList<>();
  private boolean planned;

  JoinPlan(Budget budget) {
    this.budget = budget;
  }

  void add(Cursor cursor, Set<Cursor> reads, Supplier<Rows> rows) {
    sources.add(new Scan(List.of(cursor), reads, rows));
  }

  void add(Condition condition) {
    conditions.add(condition);
  }

  void addOuter(JoinPlan other) {
    Set<Cursor> reads = new HashSet<>();
    other.sources.forEach(source -> reads.addAll(source.reads()));
    other.conditions.forEach(condition -> reads.addAll(condition.reads()));
    other.cursors().forEach(reads::remove);
    sources.add(new OptionalSide(other.cursors(), reads, other));
  }

  List<Cursor> cursors() {
    return sources.stream().flatMap(source -> source.cursors().stream()).toList();
  }

  /** Puts the cursors on each joined row in turn, and says whether there was any. */
  boolean forEach(Runnable action) {
    if (!planned) {
      plan();
      planned = true;
    }
    return hold(firstTests) && loop(0, action);
  }

  private void plan() {
    Set<Cursor> pending = new HashSet<>(cursors());
    List<Source> left = new ArrayList<>(sources);
    List<Condition> untested = new ArrayList<>(conditions);
    takeTests(untested, pending, firstTests);
    while (!left.isEmpty()) {
      Step next =
          left.stream()
              .filter(source -> Collections.disjoint(pending, source.reads()))
              .map(source -> bestStep(source, untested, pending))
              .min(Comparator.comparingDouble(Step::rows))
              .orElseThrow(
                  () ->
                      SqlState.FEATURE_NOT_SUPPORTED.error(
                          "The sides of a RIGHT JOIN refer to each other. Write a LEFT JOIN."));
      left.remove(next.source());
      next.source().cursors().forEach(pending::remove);
      takeTests(untested, pending, next.tests());
      steps.add(next);
    }
  }

  private static void takeTests(List<Condition> untested, Set<Cursor> pending, List<Expr> tests) {
    untested.removeIf(it -> Collections.disjoint(pending, it.reads()) && tests.add(it.test()));
  }

  private Step bestStep(Source source, List<Condition> untested, Set<Cursor> pending) {
    budget.step();
    if (!(source instanceof Scan scan) || !scan.reads().isEmpty()) {
      // An outer join drops no row, so it gains nothing by coming early.
      double rows = source instanceof Scan ? GUESSED_ROWS : Double.MAX_VALUE;
      return new Step(source, null, rows, new ArrayList<>());
    }
    Rows rows = scan.rows().get();
    Step best = new Step(source, null, rows.all().size(), new ArrayList<>());
    for (Key key : untested.stream().flatMap(it -> it.keys().stream()).toList()) {
      if (scan.cursors().contains(key.column().cursor())
          && Collections.disjoint(pending, key.reads())
          && rows.rowsPerValue(key.column().index()) < best.rows()) {
        best = new Step(source, key, rows.rowsPerValue(key.column().index()), best.tests());
      }
    }
    return best;
  }

  private boolean loop(int level, Runnable action) {
    if (level == steps.size()) {
      action.run();
      return true;
    }
    Step step = steps.get(level);
    boolean[] found = {false};
    Runnable inner =
        () -> {
          budget.step();
          found[0] |= hold(step.tests()) && loop(level + 1, action);
        };
    if (step.source() instanceof Scan scan) {
      Rows rows = scan.rows().get();
      Key key = step.key();
      for (@Nullable Object[] row :
          key == null ? rows.all() : rows.with(key.column().index(), key.value().get())) {
        scan.cursors().get(0).row = row;
        inner.run();
      }
    } else if (step.source() instanceof OptionalSide side && !side.plan().forEach(inner)) {
      side.cursors().forEach(cursor -> cursor.row = null);
      inner.run();
    }
    return found[0];
  }

  private static boolean hold(List<Expr> tests) {
    for (Expr test : tests) {
      if (!test.isTrue()) {
        return false;
      }
    }
    return true;
  }
}
