package io.kylinmr.catalog;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * A project's tables as one {@link Audience} sees them.
 *
 * @param tables each with only its visible columns
 * @param redactor keeps the rest out of text that was written for everyone
 */
public record VisibleTables(List<Table> tables, Redactor redactor) {
  public VisibleTables {
    tables = List.copyOf(tables);
  }

  public Optional<Table> table(TableName name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }
}
