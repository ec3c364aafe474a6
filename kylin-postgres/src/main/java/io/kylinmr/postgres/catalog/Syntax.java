package io.kylinmr.postgres.catalog;

import io.kylinmr.postgres.type.PgType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed expression, and the clauses that hold them. {@code at} is an index in the text. */
sealed interface Syntax {
  record Literal(PgType type, @Nullable Object value) implements Syntax {}

  record Parameter(int number, int at) implements Syntax {}

  /** A column, or with {@code star} all columns of the table that the parts name. */
  record Name(List<String> parts, boolean star, int at) implements Syntax {
    String last() {
      return parts.get(parts.size() - 1);
    }
  }

  /** A function, an operator, or under a name in upper case, a form such as AND or CASE. */
  record Call(String name, List<Syntax> arguments, int at) implements Syntax {}

  /** A call with the clauses of an aggregate or a window. It is one of these if it has any. */
  record Invocation(
      Call call,
      boolean distinct,
      List<Order> order,
      @Nullable Syntax filter,
      @Nullable List<Syntax> partition)
      implements Syntax {}

  /** {@code length} cuts text, unless it is negative. */
  record Cast(Syntax value, PgType type, int length, int at) implements Syntax {}

  /** {@code left operator ANY (array)}, or ALL. IN is written so too. */
  record Quantified(String operator, boolean all, Syntax left, Syntax array, int at)
      implements Syntax {}

  record Subquery(Use use, Query query, int at) implements Syntax {}

  /** What a subquery's rows are turned into. */
  enum Use {
    SCALAR,
    EXISTS,
    ARRAY
  }

  record Order(Syntax key, boolean descending, boolean nullsFirst) {}

  record Item(Syntax value, String name) {}

  /** A table's name in a query, and names for its first columns. */
  record Alias(String name, List<String> columns) {}

  /** Whatever has rows. */
  sealed interface Query {}

  /** {@code distinct} is null for ALL, and empty for a DISTINCT without ON. */
  record Select(
      @Nullable List<Syntax> distinct,
      List<Item> items,
      List<From> from,
      @Nullable Syntax where,
      List<Syntax> groupBy,
      @Nullable Syntax having)
      implements Query {
    static Select of(List<Item> items, List<From> from) {
      return new Select(null, items, from, null, List.of(), null);
    }
  }

  /** {@code operator} is union, intersect or except. */
  record SetOperation(String operator, boolean all, List<Query> parts) implements Query {}

  record Ordered(Query query, List<Order> order, @Nullable Syntax limit, @Nullable Syntax offset)
      implements Query {}

  record With(Alias alias, Query definition, boolean recursive, Query rest) implements Query {}

  /** An item of FROM. */
  sealed interface From {}

  record TableItem(Name table, Alias alias) implements From {}

  record QueryItem(Query query, boolean lateral, Alias alias) implements From {}

  record FunctionItem(Call call, boolean ordinality, Alias alias) implements From {}

  /**
   * An outer join keeps every row of {@code first}, or if it is a {@code right} one, of the other.
   */
  record JoinItem(
      From first,
      From second,
      boolean outer,
      boolean right,
      @Nullable Syntax on,
      List<String> using)
      implements From {}
}
