package io.kylinmr.build.verify;

import java.util.List;
import java.util.stream.Stream;

/**
 * What checking a segment found.
 *
 * @param cells the stored cells that were compared
 * @param differences the first few, in words
 */
public record Verification(
    long cuboids, long cells, long differenceCount, List<String> differences) {
  static final Verification NONE = new Verification(0, 0, 0, List.of());

  Verification with(List<String> more) {
    return new Verification(
        cuboids,
        cells,
        differenceCount + more.size(),
        Stream.concat(differences.stream(), more.stream()).toList());
  }
}
