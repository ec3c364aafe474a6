package io.kylinmr.metadata.model;

import io.kylinmr.metadata.table.Table;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * A table joined into a model.
 *
 * @param primaryKey columns of this table
 * @param foreignKey the columns that they equal, all of one table that is joined earlier
 */
public record Join(
    String alias,
    Table table,
    Kind kind,
    Type type,
    List<ColumnRef> primaryKey,
    List<ColumnRef> foreignKey) {
  /** A lookup has unique keys and is snapshotted; a fact table is only joined. */
  public enum Kind {
    LOOKUP,
    FACT
  }

  /** What happens to a row without a match: it is dropped, or kept with NULLs. */
  public enum Type {
    INNER,
    LEFT
  }

  public Join {
    primaryKey = List.copyOf(primaryKey);
    foreignKey = List.copyOf(foreignKey);
  }

  public Join to(Table other) {
    return new Join(alias, other, kind, type, primaryKey, foreignKey);
  }

  /**
   * Whether this join matches the same rows as {@code stored}, even if its table has new columns.
   */
  public boolean joinsAs(Join stored) {
    return table.name().equals(stored.table.name())
        && kind == stored.kind
        && type == stored.type
        && primaryKey.size() == stored.primaryKey.size()
        && IntStream.range(0, primaryKey.size()).allMatch(i -> isKeyOf(i, stored));
  }

  private boolean isKeyOf(int key, Join stored) {
    BiPredicate<ColumnRef, ColumnRef> same =
        (now, old) -> now.isNamedAs(old) && now.type().subsumes(old.type());
    return IntStream.range(0, primaryKey.size())
        .anyMatch(
            i ->
                same.test(primaryKey.get(key), stored.primaryKey.get(i))
                    && same.test(foreignKey.get(key), stored.foreignKey.get(i)));
  }
}
