package io.kylinmr.catalog;

import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.table.Table;
import java.util.List;

/**
 * What the rules ask of one table's rows.
 *
 * @param table with the columns that are hidden, but that joins and conditions may need
 * @param computed those that the conditions name
 * @param conditions a row must pass one of each list
 * @param links a row must also find a visible row through each of these
 */
public record Restriction(
    Table table, List<ComputedColumn> computed, List<List<String>> conditions, List<Link> links) {
  /**
   * A model's join to a table whose rows are limited.
   *
   * @param unique whether the target is a lookup, so that no row finds two
   */
  public record Link(
      List<String> foreignKey, List<String> primaryKey, boolean unique, Restriction target) {}

  /** False for a table that only has hidden columns. */
  public boolean limitsRows() {
    return !conditions.isEmpty() || !links.isEmpty();
  }
}
