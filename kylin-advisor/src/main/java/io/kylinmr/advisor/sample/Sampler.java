package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** What the advisor asks of a source: samples, and the facts that no sample can prove. */
public interface Sampler {
  /** Draws from the rows that a build would read. The sample has at least these columns. */
  RowSample sample(Model model, Set<ColumnRef> columns) throws IOException, InterruptedException;

  /** Whether no two of all the model's rows have the same key, unless it has a NULL. */
  boolean isUnique(Model table, List<ColumnRef> key) throws IOException, InterruptedException;
}
