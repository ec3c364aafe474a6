package io.kylinmr.build.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Counts what a check compares and finds, and keeps the first differences. */
final class Findings {
  private static final int KEPT = 20;

  private final List<String> differences = new ArrayList<>();
  private long differenceCount;
  private long cuboids;
  private long cells;

  void differ(Supplier<String> description) {
    if (differenceCount++ < KEPT) {
      differences.add(description.get());
    }
  }

  void countCuboids(long count) {
    cuboids += count;
  }

  void countCell() {
    cells++;
  }

  Verification result() {
    return new Verification(cuboids, cells, differenceCount, List.copyOf(differences));
  }
}
