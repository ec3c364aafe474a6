package io.kylinmr.cube.stored;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A ready segment's cuboids, with their estimated and real sizes.
 *
 * @param keptColumns the columns of its kept rows, which take {@code keptBytes}
 * @param cuboids in ascending order of id, so the base is last
 */
public record SegmentReport(
    int precision,
    int samplingPercentage,
    double mapperOverlap,
    int mappers,
    int regions,
    List<Dimension> dimensions,
    List<ColumnRef> keptColumns,
    long keptBytes,
    List<Cuboid> cuboids) {
  /** A row-key column, and the bits that its ids take in this segment. */
  public record Dimension(ColumnRef column, TableName table, int bits) {}

  /** One cuboid; the base has no parent. */
  public record Cuboid(
      long id,
      String label,
      @Nullable Long parent,
      long estimatedRows,
      long estimatedBytes,
      long rows,
      long bytes,
      int shards) {}

  public static SegmentReport of(SegmentFiles files) throws IOException {
    CellSchema schema = files.schema();
    CubeDefinition definition = schema.definition();
    CuboidTree tree = definition.cuboids();
    Statistics statistics = files.statistics();
    SegmentPlan plan = files.plan();
    Map<Long, CuboidTotals> totals = files.totals();

    List<Dimension> dimensions = new ArrayList<>();
    for (int i = 0; i < tree.columnCount(); i++) {
      ColumnRef column = definition.rowKey().get(i).column();
      int bits = schema.key(1L << (tree.columnCount() - 1 - i)).layout().bitCount();
      dimensions.add(new Dimension(column, definition.model().table(column.alias()).name(), bits));
    }
    List<Cuboid> cuboids = new ArrayList<>();
    for (long id : tree.ids()) {
      SegmentPlan.CuboidPlan planned = plan.cuboid(id);
      CuboidTotals real = totals.getOrDefault(id, CuboidTotals.NONE);
      cuboids.add(
          new Cuboid(
              id,
              tree.label(id),
              tree.parents().get(id),
              statistics.rowsOf(id),
              // A merge plans for the most rows that it could make, and then counts them.
              Math.round(
                  (double) planned.bytes() * statistics.rowsOf(id) / Math.max(1, planned.rows())),
              real.cells(),
              real.bytes(),
              planned.shards()));
    }
    return new SegmentReport(
        statistics.precision(),
        statistics.samplingPercentage(),
        statistics.mapperOverlap(),
        statistics.mappers(),
        plan.regions(),
        dimensions,
        definition.rowColumns(),
        RowRun.bytesOf(files.rowRuns()),
        cuboids);
  }
}
