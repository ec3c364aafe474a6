package io.kylinmr.spi.source;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Detects changed fact rows, more cheaply than a build would. */
public interface SourceChanges {
  /**
   * Those of the stamps whose facts have changed, or cannot be told not to have. Each comes with a
   * sentence for every table that has lost partitions since.
   */
  Map<SourceStamp, List<String>> changedFacts(Model model, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException;

  /**
   * The rows that a build of each extent would count: the fact rows where the model {@link
   * Model#isPartitionedByFact}, and otherwise the joined ones. The table's own extent is ignored.
   */
  Map<Extent, Long> count(FlatTable table, List<Extent> extents, StepContext context)
      throws IOException, InterruptedException;

  /**
   * The same counts for a model that reads a database, in the order of time and then the undated.
   *
   * @param extents none of which overlap
   * @param checksums whether those of the table's columns are wanted too. Where the fact table has
   *     the partition column, they leave out the lookups
   */
  default List<Tally> tally(FlatTable table, List<Extent> extents, boolean checksums)
      throws IOException, InterruptedException {
    throw new IllegalStateException("This source has no database");
  }

  /** Those of the ranges between whose bounds some undated row's value sorts. */
  List<TimeRange> rangesWithInvalidDates(
      FlatTable table, List<TimeRange> ranges, StepContext context)
      throws IOException, InterruptedException;
}
