package io.kylinmr.catalog;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A project's tables as one {@link Audience} sees them.
 *
 * @param tables each with only its visible columns
 * @param redactor keeps the rest out of text that was written for everyone
 * @param restrictions for each of the tables from which rules take rows or columns
 */
public record VisibleTables(
    List<Table> tables, Redactor redactor, Map<TableName, Restriction> restrictions) {
  public VisibleTables {
    tables = List.copyOf(tables);
    restrictions = Map.copyOf(restrictions);
  }

  VisibleTables(List<Table> tables, Redactor redactor) {
    this(tables, redactor, Map.of());
  }

  public Optional<Table> table(TableName name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }
}
