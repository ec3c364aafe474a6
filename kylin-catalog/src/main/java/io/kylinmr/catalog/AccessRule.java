package io.kylinmr.catalog;

import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Locale;

/**
 * What someone may not read of one table.
 *
 * @param columns those that it hides, or that its condition reads, in order of name
 * @param condition in the SQL of queries; empty unless it limits rows
 * @param reach the tables that it applied to when it was made: its own, if that was there, and
 *     those whose rows it limited through the models' joins
 */
public record AccessRule(
    Kind kind, TableName table, List<String> columns, String condition, List<TableName> reach) {
  /** What it takes away: the table, some columns, or the rows that fail the condition. */
  public enum Kind {
    DENY,
    HIDE,
    ROWS;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public AccessRule {
    columns = List.copyOf(columns);
    reach = List.copyOf(reach);
  }

  public AccessRule reaching(List<TableName> tables) {
    return new AccessRule(kind, table, columns, condition, tables);
  }
}
