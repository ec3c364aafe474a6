package io.kylinmr.cube.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.statistics.Statistics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a job's mappers are expected to send its reducers. It decides only who does the work, never
 * the result.
 *
 * @param bytes for each cuboid, of all the mappers' copies of its cells
 */
public record Workload(Map<Long, Long> bytes, Sample sample) {
  /** About how much of a stored cuboid a mapper rolls up at a time. */
  private static final long RUN_BYTES = 16 << 20;

  /**
   * Shows where in its keys a cuboid's cells lie. It is asked only about those that need cutting.
   */
  @FunctionalInterface
  public interface Sample {
    /** Cells with no measures, in any order and with any repeats; none if nothing is known. */
    List<Cells> keysOf(long cuboid) throws IOException;
  }

  /** One copy of each cuboid, whose shards cannot be cut. */
  public static Workload of(SegmentPlan plan) {
    return new Workload(
        Maps.toMap(plan.cuboids().keySet(), id -> plan.cuboid(id).bytes()), id -> List.of());
  }

  /**
   * The work of a job that cubes the flat table. Even a small cuboid is much work if thousands of
   * them each make it.
   */
  public static Workload ofRows(
      CellSchema schema, Statistics statistics, Map<Long, Statistics.Count> counts, Sample sample) {
    long mappers = statistics.mappers();
    long rowsEach = Math.max(1, statistics.sourceRows() / mappers);
    Map<Long, Long> bytes = new TreeMap<>();
    counts.forEach(
        (cuboid, count) -> {
          double copies =
              (double) Math.max(1, count.summed()) / (double) Math.max(1, count.merged());
          long cellsEach =
              (long) Math.ceil((double) statistics.rowsOf(cuboid) * copies / (double) mappers);
          bytes.put(
              cuboid,
              mappers
                  * SegmentPlan.estimateBytes(
                      schema, cuboid, Math.min(rowsEach, cellsEach), rowsEach));
        });
    return new Workload(bytes, sample);
  }

  /** The work of a job that makes only these cuboids. */
  public Workload only(List<Long> cuboids) {
    return new Workload(Maps.toMap(cuboids, id -> requireNonNull(bytes.get(id))), sample);
  }

  /**
   * The work of a job that makes a level from the one above. Each run of a parent may give the
   * whole child.
   */
  public Workload rolledUp(SegmentPlan plan, List<Long> children, List<Long> parents) {
    Map<Long, Long> sent = new TreeMap<>();
    plan.assignToSmallest(children, parents)
        .forEach(
            (parent, own) -> {
              long read = plan.cuboid(parent).bytes();
              for (long child : own) {
                long made = plan.cuboid(child).bytes();
                double copies = Math.ceil((double) read / RUN_BYTES);
                sent.put(child, Math.max(made, Math.min(read, (long) (copies * (double) made))));
              }
            });
    return new Workload(sent, sample);
  }
}
