package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** What the advisor asks of a source: samples, and the facts that no sample can prove. */
public interface Sampler {
  /** A model of just this table. */
  static Model alone(Table table) {
    String alias = table.name().name();
    return new Model(alias, alias, table, List.of(), "", false, null);
  }

  /** A column of that model. */
  static ColumnRef column(Table table, String name) {
    return new ColumnRef(table.name().name(), name, table.column(name).orElseThrow().type());
  }

  /** Draws from the rows that a build would read. The sample has at least these columns. */
  RowSample sample(Model model, Set<ColumnRef> columns) throws IOException, InterruptedException;

  /** Whether no two of all the model's rows have the same key, unless it has a NULL. */
  boolean isUnique(Model table, List<ColumnRef> key) throws IOException, InterruptedException;
}
