package io.kylinmr.service.query;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Map;

/**
 * A table as one caller sees it, with what its definition and the models say of it.
 *
 * @param comments by the column's name, and the table's own under the empty name
 * @param keys those that builds hold to be unique, since a model uses the table as a lookup
 * @param foreignKeys the models' joins to lookups. A row need not have a match
 */
public record TableOutline(
    Table table,
    Map<String, String> comments,
    List<List<String>> keys,
    List<ForeignKey> foreignKeys) {
  /** {@code key} is one of the lookup's keys, and in the same order as {@code columns}. */
  public record ForeignKey(List<String> columns, TableName lookup, List<String> key) {}
}
