package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.SegmentPlan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Makes a tree of cuboids from its root, depth first, each from its smallest parent. */
final class CuboidTreeWalker {
  /**
   * Besides the cuboids on the path from the root, grouping holds about this many copies of one.
   */
  static final int WORKING_COPIES = 4;

  private final CellSchema schema;
  private final long root;
  private final boolean wantsRoot;
  private final Map<Long, List<Long>> children;

  /** {@code root} has all the columns of the {@code wanted}, and need not be one of them. */
  CuboidTreeWalker(CellSchema schema, SegmentPlan plan, long root, Collection<Long> wanted) {
    this.schema = schema;
    this.root = root;
    wantsRoot = wanted.contains(root);
    List<Long> below = wanted.stream().filter(cuboid -> cuboid != root).toList();
    children =
        plan.assignToSmallest(below, Stream.concat(below.stream(), Stream.of(root)).toList());
  }

  /** How much of the root can be cubed at once within a budget. */
  long runBytes(long budgetBytes) {
    return budgetBytes / (WORKING_COPIES + depthBelow(root));
  }

  private int depthBelow(long cuboid) {
    return children.getOrDefault(cuboid, List.of()).stream()
        .mapToInt(child -> 1 + depthBelow(child))
        .max()
        .orElse(0);
  }

  /** Gives {@code out} each wanted cuboid's sorted cells. */
  void run(Cells sortedRoot, BiConsumer<Long, Cells> out) {
    descend(root, sortedRoot, out);
  }

  private void descend(long cuboid, Cells cells, BiConsumer<Long, Cells> out) {
    if (cuboid != root || wantsRoot) {
      out.accept(cuboid, cells);
    }
    for (long child : children.getOrDefault(cuboid, List.of())) {
      descend(child, schema.rollUp(cells, cuboid, child), out);
    }
  }
}
