package io.kylinmr.cube.stored;

import io.kylinmr.metadata.model.Extent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the source's files were just before an extent was read.
 *
 * @param tables by alias; a table whose files could not be seen is missing
 * @param mayHoldUndated whether release 0.1.0 read it, which also took the values that are no dates
 *     but sort between two
 * @param timeZone the source's; null from the releases up to 0.2.0, which set it to UTC
 * @param tallies of the extent's parts, in the state that was read; none unless a database has a
 *     say in them
 */
public record SourceStamp(
    Extent extent,
    Map<String, OfTable> tables,
    boolean mayHoldUndated,
    @Nullable String timeZone,
    List<Tally> tallies) {
  public SourceStamp(
      Extent extent,
      Map<String, OfTable> tables,
      boolean mayHoldUndated,
      @Nullable String timeZone) {
    this(extent, tables, mayHoldUndated, timeZone, List.of());
  }

  public SourceStamp(Extent extent, Map<String, OfTable> tables) {
    this(extent, tables, false, null);
  }

  public SourceStamp with(List<Tally> others) {
    return new SourceStamp(extent, tables, mayHoldUndated, timeZone, others);
  }

  /**
   * One table's files, or those behind a view.
   *
   * @param files a hash of the names, lengths and times of those that may hold rows of the extent
   * @param content a hash of their bytes; null unless it is a small lookup
   * @param partitions the names of the Hive partitions that they are in, by table
   */
  public record OfTable(
      String files, @Nullable String content, Map<String, List<String>> partitions) {}
}
