package io.kylinmr.catalog;

import io.kylinmr.metadata.model.ComputedColumn;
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
 * @param computed the visible computed columns, whose inputs may be hidden
 */
public record VisibleTables(
    List<Table> tables,
    Redactor redactor,
    Map<TableName, Restriction> restrictions,
    List<ComputedColumn> computed) {
  public VisibleTables {
    tables = List.copyOf(tables);
    restrictions = Map.copyOf(restrictions);
  }

  VisibleTables(List<Table> tables, Redactor redactor, List<ComputedColumn> computed) {
    this(tables, redactor, Map.of(), computed);
  }

  /** The tables as queries see them, with the computed columns. */
  public List<Table> queried() {
    return computed.isEmpty() ? tables : ComputedColumn.addTo(tables, computed);
  }

  public Optional<Table> table(TableName name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }
}
