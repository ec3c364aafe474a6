package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.Set;

/** Draws the rows that a build of some model would read. */
@FunctionalInterface
public interface Sampler {
  /** The sample has at least these columns. */
  RowSample sample(Model model, Set<ColumnRef> columns) throws IOException, InterruptedException;
}
