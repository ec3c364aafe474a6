package io.kylinmr.spi.source;

import io.kylinmr.cube.stored.Tally;
import io.kylinmr.metadata.model.Extent;
import java.util.List;
import java.util.stream.IntStream;

/** Adds up a {@link Tally} for each of some extents. */
public final class Tallies {
  private final List<Extent> extents;
  private final long[] rows;
  private final long[] checksums;
  private final long[] dates;

  public Tallies(List<Extent> extents) {
    this.extents = extents;
    rows = new long[extents.size()];
    checksums = new long[extents.size()];
    dates = new long[extents.size()];
  }

  /** An index of -1 is for rows of none of the extents. Checksums wrap round. */
  public void add(int index, long count, long checksum, long ofDates) {
    if (index >= 0) {
      rows[index] += count;
      checksums[index] += checksum;
      dates[index] += ofDates;
    }
  }

  public List<Tally> toList() {
    return IntStream.range(0, rows.length)
        .mapToObj(i -> new Tally(extents.get(i), rows[i], checksums[i], dates[i]))
        .toList();
  }
}
