package io.kylinmr.hive.files;

import java.util.List;

/**
 * The values of one column in a partition or a file, as Hive prints them.
 *
 * @param ends the lowest and the highest; none where every value is NULL
 */
public record Bounds(List<String> ends, boolean nulls) {
  static final Bounds ONLY_NULLS = new Bounds(List.of(), true);
}
