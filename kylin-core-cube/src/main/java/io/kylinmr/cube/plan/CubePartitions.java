package io.kylinmr.cube.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How the partitioned algorithm shares out a cube. Mappers send only the groups' roots, and a
 * reducer's range never ends inside a value of a prefix.
 */
public record CubePartitions(List<PrefixGroup> groups, ReducerRanges reducers) {
  /**
   * Every reducer's files hold parts of the same cuboids, and a read consults them all. Past this
   * many, the blocks are shuffled into storage order.
   */
  public static final int MOST_INTERLEAVED_REDUCERS = 16;

  /** A group is split if one value of its prefix is more than this part of a reducer's work. */
  private static final double HEAVIEST_VALUE = 0.6;

  /** {@code work} is that of mappers that would make every cuboid. */
  public static CubePartitions of(
      CellSchema schema, SegmentPlan plan, Workload work, int idleSlots, Settings settings)
      throws IOException {
    Deque<PrefixGroup> open = new ArrayDeque<>(PrefixGroup.of(schema.definition().cuboids().ids()));
    double total = open.stream().mapToDouble(group -> bytesOf(group, plan, work)).sum();
    int reducers = ReducerRanges.countFor(total, idleSlots, settings);
    double share = total / reducers;
    List<PrefixGroup> groups = new ArrayList<>();
    NavigableMap<byte[], Double> pieces = new TreeMap<>(Arrays::compareUnsigned);
    while (!open.isEmpty()) {
      PrefixGroup group = open.remove();
      double bytes = bytesOf(group, plan, work);
      List<Cells> sample =
          reducers > 1 && bytes > share * ReducerRanges.LARGEST_UNCUT
              ? work.sample().keysOf(group.root())
              : List.of();
      Map<byte[], Double> parts =
          sample.isEmpty()
              ? Map.of(new CuboidShard(0, group.root()).prefix(), 1.0)
              : cut(
                  schema,
                  group,
                  Cells.concat(sample).aggregate(),
                  bytes / share * ReducerRanges.PIECES_PER_REDUCER);
      if (!sample.isEmpty()
          && group.cuboids().size() > 1
          && Collections.max(parts.values()) * bytes > share * HEAVIEST_VALUE) {
        open.addAll(group.split());
      } else {
        groups.add(group);
        parts.forEach((start, part) -> pieces.put(start, part * bytes));
      }
    }
    return new CubePartitions(groups, ReducerRanges.share(pieces, reducers));
  }

  /** What its reducers read and write. */
  private static double bytesOf(PrefixGroup group, SegmentPlan plan, Workload work) {
    return requireNonNull(work.bytes().get(plan.smallestHolding(group.root()))).doubleValue()
        + group.cuboids().stream().mapToDouble(id -> (double) plan.cuboid(id).bytes()).sum();
  }

  /** About {@code count} pieces of whole values: where each starts, and its part of the sample. */
  private static Map<byte[], Double> cut(
      CellSchema schema, PrefixGroup group, Cells sample, double count) {
    KeyLayout layout = schema.key(group.root()).layout();
    int fields = schema.key(group.prefix()).layout().fieldCount();
    Cells starts = new Cells(layout.keepLeading(sample.keys(), fields), List.of());
    BlockCodec codec = new BlockCodec(schema);
    Map<byte[], Double> pieces = new TreeMap<>(Arrays::compareUnsigned);
    int first = 0;
    for (int end = 1; end <= starts.size(); end++) {
      if (end == starts.size()
          || (end - first >= starts.size() / count
              && starts.compareKey(end - 1, starts, end) != 0)) {
        pieces.put(
            codec.rowKey(new CuboidShard(0, group.root()), starts, first),
            (double) (end - first) / starts.size());
        first = end;
      }
    }
    return pieces;
  }

  /** The plan by which mappers make and send these groups' roots, each as one shard. */
  public static SegmentPlan planOfRoots(SegmentPlan plan, List<PrefixGroup> groups) {
    Map<Long, SegmentPlan.CuboidPlan> roots = new TreeMap<>();
    for (PrefixGroup group : groups) {
      SegmentPlan.CuboidPlan size = plan.cuboid(plan.smallestHolding(group.root()));
      roots.put(group.root(), new SegmentPlan.CuboidPlan(size.rows(), size.bytes(), 0, 1));
    }
    return new SegmentPlan(plan.algorithm(), 1, roots);
  }
}
