package io.kylinmr.postgres.catalog;

import com.google.common.base.Suppliers;
import io.kylinmr.postgres.catalog.Expr.Cursor;
import io.kylinmr.postgres.sql.Session;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the parts of one statement share while it is bound and run, on one thread. */
final class Execution {
  /** Something bound, with the cursors from outside it that it reads. */
  record Tracked<T>(T value, Set<Cursor> reads) {}

  final Definitions definitions;
  final Session session;
  final Budget budget;
  final Casts casts = new Casts(this);
  final ObjectNames names = new ObjectNames(this);
  final Patterns patterns;
  final Instant start = Instant.now();

  private final Supplier<SystemTables> tables;
  private final Map<Cursor, Integer> numbers = new HashMap<>();
  private Set<Cursor> reads = new HashSet<>();

  Execution(
      Definitions definitions,
      Session session,
      Budget budget,
      Function<Execution, SystemTables> tables) {
    this.definitions = definitions;
    this.session = session;
    this.budget = budget;
    this.tables = Suppliers.memoize(() -> tables.apply(this));
    patterns = new Patterns(budget);
  }

  SystemTables tables() {
    return tables.get();
  }

  Cursor newCursor() {
    Cursor cursor = new Cursor();
    numbers.put(cursor, numbers.size());
    return cursor;
  }

  void read(Cursor cursor) {
    reads.add(cursor);
  }

  <T> Tracked<T> track(Supplier<T> binding) {
    Set<Cursor> outer = reads;
    int first = numbers.size();
    Set<Cursor> own = new HashSet<>();
    reads = own;
    T value = binding.get();
    own.removeIf(cursor -> numbers.getOrDefault(cursor, 0) >= first);
    outer.addAll(own);
    reads = outer;
    return new Tracked<>(value, own);
  }
}
