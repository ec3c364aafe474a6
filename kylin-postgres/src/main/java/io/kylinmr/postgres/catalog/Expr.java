package io.kylinmr.postgres.catalog;

import io.kylinmr.postgres.type.PgType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bound expression. It reads the rows that its query's cursors are on. */
sealed interface Expr {
  PgType type();

  @Nullable Object get();

  default boolean isTrue() {
    return Boolean.TRUE.equals(get());
  }

  /** The row that one table of a query is on. It is null where an outer join found none. */
  final class Cursor {
    @Nullable Object @Nullable [] row;
  }

  record Constant(PgType type, @Nullable Object get) implements Expr {}

  record Field(PgType type, Cursor cursor, int index) implements Expr {
    @Override
    public @Nullable Object get() {
      return cursor.row == null ? null : cursor.row[index];
    }
  }

  record Computed(PgType type, Supplier<@Nullable Object> value) implements Expr {
    @Override
    public @Nullable Object get() {
      return value.get();
    }
  }

  /** A parameter of a statement that is only described. It tells which type it is used as. */
  record Untyped(Consumer<PgType> usedAs) implements Expr {
    @Override
    public PgType type() {
      return PgType.UNKNOWN;
    }

    @Override
    public @Nullable Object get() {
      return null;
    }
  }

  static @Nullable Object[] valuesOf(List<Expr> expressions) {
    @Nullable Object[] values = new Object[expressions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = expressions.get(i).get();
    }
    return values;
  }
}
