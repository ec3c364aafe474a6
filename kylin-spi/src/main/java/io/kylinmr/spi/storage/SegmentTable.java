package io.kylinmr.spi.storage;

import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The table that holds one segment's blocks, with a region for each shard of its cuboids.
 *
 * @param rowShards the shards of kept rows at which further regions start
 */
public record SegmentTable(
    String segmentId,
    int regions,
    List<Integer> rowShards,
    List<MeasureGroup> measureGroups,
    Settings settings) {
  public SegmentTable(
      String segmentId, int regions, List<MeasureGroup> measureGroups, Settings settings) {
    this(segmentId, regions, List.of(), measureGroups, settings);
  }

  /** Of a segment that has its plan, and its runs if it keeps rows. A few rows need no region. */
  public static SegmentTable of(String segmentId, SegmentFiles files, Settings settings)
      throws IOException {
    CubeDefinition definition = files.definition();
    List<RowRun> runs = definition.keptRows() == null ? List.of() : files.rowRuns();
    long total = RowRun.bytesOf(runs);
    long regionBytes = total / SegmentPlan.regionsFor(total, settings) + 1;
    boolean large = total > settings.get(PlanSettings.REGION_CUT_GB) * (1L << 30) / 2;
    Set<Integer> starts = new TreeSet<>();
    long before = 0;
    for (RowRun run : large ? runs : List.<RowRun>of()) {
      if (before >= regionBytes * starts.size()) {
        starts.add(run.location().shard());
      }
      before += run.bytes();
    }
    return new SegmentTable(
        segmentId,
        files.plan().regions(),
        List.copyOf(starts),
        definition.measureGroups(),
        settings);
  }
}
