package io.kylinmr.cube.plan;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.metadata.settings.Settings;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** How cuboids are computed. Every way stores the same cells. */
public enum Algorithm {
  /** Let the statistics choose. */
  AUTO,
  /** The base cuboid, then a job for each level. */
  LAYER,
  /** One job, whose mappers each cube their own rows. */
  INMEM,
  /** One job, whose reducers each cube whole values of the leading columns. */
  PARTITIONED;

  /** Starting a job takes about as long as shuffling this many cells. */
  private static final double CELLS_PER_JOB = 2e6;

  /**
   * The algorithm to run under these settings; never {@link #AUTO}. They all roll up much the same
   * cells, so it is the one that shuffles fewest.
   *
   * @param plan whose own algorithm does not count
   */
  static Algorithm choose(
      CuboidTree cuboids, SegmentPlan plan, Statistics statistics, Settings settings) {
    Algorithm wanted = settings.get(PlanSettings.ALGORITHM);
    if (wanted != AUTO) {
      return wanted;
    }
    ToDoubleFunction<Long> sent =
        cuboid ->
            Math.min(
                (double) statistics.sourceRows(),
                statistics.mapperOverlap() * (double) statistics.rowsOf(cuboid));
    double cells = plan.cuboids().values().stream().mapToLong(SegmentPlan.CuboidPlan::rows).sum();
    double bytes = plan.cuboids().values().stream().mapToLong(SegmentPlan.CuboidPlan::bytes).sum();
    boolean gathers =
        ReducerRanges.countFor(bytes, 1, settings) > CubePartitions.MOST_INTERLEAVED_REDUCERS;
    double partitioned =
        PrefixGroup.of(cuboids.ids()).stream()
                .map(group -> plan.smallestHolding(group.root()))
                .mapToDouble(sent)
                .sum()
            + (gathers ? cells + CELLS_PER_JOB : 0);
    // Each level is read back as well as shuffled.
    double layer =
        sent.applyAsDouble(cuboids.base())
            + 2 * cells
            + CELLS_PER_JOB * (cuboids.layers().size() - 1);
    boolean mayBeInMemory =
        statistics.mappers() <= settings.get(PlanSettings.INMEM_MAPPER_LIMIT)
            && statistics.mapperOverlap() <= settings.get(PlanSettings.INMEM_OVERLAP_LIMIT);
    if (mayBeInMemory
        && plan.cuboids().keySet().stream().mapToDouble(sent).sum()
            <= Math.min(partitioned, layer)) {
      return INMEM;
    }
    return partitioned <= layer ? PARTITIONED : LAYER;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
