package io.kylinmr.spi.source;

import io.kylinmr.cube.definition.Measure;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Totals all of a model's rows, by a way that shares nothing with how builds choose theirs. */
public interface SourceTotals {
  /**
   * Gives the joined and filtered rows of all time, grouped by their partition values. The table's
   * extent only gives the variables of a filter their values.
   *
   * @param measures counts of rows, and COUNT, SUM, MIN or MAX of exact numbers
   */
  void read(FlatTable table, List<Measure> measures, Consumer<RowGroup> groups)
      throws IOException, InterruptedException;
}
