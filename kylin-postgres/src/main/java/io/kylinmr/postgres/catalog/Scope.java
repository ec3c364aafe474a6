package io.kylinmr.postgres.catalog;

import io.kylinmr.postgres.type.SqlState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a part of a query can name.
 *
 * @param columns in the order of {@code *}
 * @param outer the scope of the query around this one
 */
record Scope(List<Scope.Entry> columns, @Nullable Scope outer) {
  /** One that USING has {@code merged} into another needs its table's name. */
  record Entry(String table, String name, Expr.Field field, boolean merged) {}

  /** For a star, any number. Otherwise one, or none if the name is unknown. */
  List<Entry> find(Syntax.Name name) {
    List<String> parts = name.parts();
    int tableAt = parts.size() - (name.star() ? 1 : 2);
    List<Entry> found =
        columns.stream()
            .filter(it -> name.star() || it.name().equals(name.last()))
            .filter(it -> tableAt < 0 ? !it.merged() : it.table().equals(parts.get(tableAt)))
            .toList();
    if (found.size() > 1 && !name.star()) {
      throw SqlState.AMBIGUOUS_COLUMN
          .error("The column %s is ambiguous. Name its table.", String.join(".", parts))
          .at(name.at());
    }
    return found.isEmpty() && outer != null && !name.star() ? outer.find(name) : found;
  }

  List<Entry> resolve(Syntax.Name name) {
    List<Entry> found = find(name);
    if (found.isEmpty()) {
      throw SqlState.UNDEFINED_COLUMN
          .error(
              "The catalog query's tables have no column %s. Check the name.",
              String.join(".", name.parts()) + (name.star() ? ".*" : ""))
          .at(name.at());
    }
    return found;
  }
}
