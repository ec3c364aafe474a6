package io.kylinmr.advisor.advice;

import io.kylinmr.advisor.estimate.Lattice;
import io.kylinmr.advisor.estimate.Sizes;
import io.kylinmr.advisor.estimate.UnitCosts;
import io.kylinmr.cube.cuboid.AggregationGroup;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Estimates how many cells queries would scan in one design. */
final class ScanCosts {
  /** Among very many cuboids, only this many of the narrowest that serve a query are sized. */
  private static final int MAX_TRIED = 4;

  private final Sizes sizes;
  private final CubeDraft draft;
  private final long[] narrowestFirst;
  private final Map<Long, Long> covers = new HashMap<>();

  ScanCosts(Sizes sizes) {
    this.sizes = sizes;
    draft = sizes.draft();
    narrowestFirst =
        draft.definition().cuboids().ids().stream()
            .sorted(Comparator.comparingInt(Long::bitCount))
            .mapToLong(id -> id)
            .toArray();
  }

  /** The design's smallest cuboid with these columns. */
  long coverOf(long needed) {
    return covers.computeIfAbsent(
        needed,
        same ->
            serving(needed).boxed().min(Comparator.comparingDouble(sizes::cells)).orElseThrow());
  }

  private LongStream serving(long needed) {
    LongStream all =
        draft.tooMany()
            ? LongStream.concat(
                draft.rules().groups().stream().flatMapToLong(group -> narrowestIn(group, needed)),
                LongStream.concat(
                    draft.rules().listed().stream().mapToLong(id -> id).sorted(),
                    LongStream.of(narrowestFirst)))
            : LongStream.of(narrowestFirst);
    return all.filter(cuboid -> (cuboid & needed) == needed)
        .limit(narrowestFirst.length > Lattice.MAX_SIZED ? MAX_TRIED : Long.MAX_VALUE);
  }

  private static LongStream narrowestIn(AggregationGroup group, long needed) {
    long cuboid = needed | group.mandatory();
    for (long joint : group.joints()) {
      cuboid |= (cuboid & joint) == 0 ? 0 : joint;
    }
    for (List<Long> levels : group.hierarchies()) {
      for (int level = levels.size() - 1; level > 0; level--) {
        cuboid |= (cuboid & levels.get(level)) == 0 ? 0 : levels.get(level - 1);
      }
    }
    if (group.admits(cuboid) || cuboid != group.mandatory()) {
      return LongStream.of(cuboid).filter(id -> group.admits(id) && group.meetsCap(id));
    }
    return LongStream.range(0, Long.SIZE - 1)
        .map(bit -> 1L << bit)
        .filter(column -> (column & group.includes() & ~group.mandatory()) != 0)
        .flatMap(column -> narrowestIn(group, column));
  }

  /** The mean over those of the queries that it can answer. */
  double meanCells(List<QueryShape> shapes) {
    CubeDefinition cube = draft.definition();
    return QueryShape.allOn(cube, shapes)
        .mapToDouble(
            shape -> cells(coverOf(cube.cuboidOf(shape.needed())), cube.cuboidOf(shape.filtered())))
        .average()
        .orElse(0);
  }

  /**
   * Assumes that each filter selects one value. A filter skips blocks only while the cells that
   * share the earlier columns fill several blocks.
   */
  double cells(long cuboid, long filtered) {
    double read = sizes.cells(cuboid);
    double run = read;
    for (long left = cuboid;
        left != 0 && run > UnitCosts.BLOCK_CELLS;
        left &= ~Long.highestOneBit(left)) {
      long column = Long.highestOneBit(left);
      double next = run / sizes.cells(column);
      if ((filtered & column) != 0) {
        read *= Math.max(next, UnitCosts.BLOCK_CELLS) / run;
      }
      run = next;
    }
    return read;
  }
}
