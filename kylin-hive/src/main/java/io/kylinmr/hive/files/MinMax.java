package io.kylinmr.hive.files;

import java.util.List;
import java.util.Set;

/**
 * The values of one column in a partition or a file, as Hive prints them.
 *
 * @param ends the lowest and the highest; none where every value is NULL
 */
public record MinMax(List<String> ends, boolean nulls) {
  static final MinMax ONLY_NULLS = new MinMax(List.of(), true);

  public boolean isOneValue() {
    return Set.copyOf(ends).size() == 1;
  }
}
