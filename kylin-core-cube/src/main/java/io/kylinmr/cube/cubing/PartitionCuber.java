package io.kylinmr.cube.cubing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.CellBuffer;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.PrefixGroup;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.SegmentPlan;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A reducer of the partitioned algorithm. It cubes a few whole values of a group's prefix at a
 * time, which stay in the processor's cache. A value that outgrows the budget is cubed in runs,
 * which are merged through a file.
 */
public final class PartitionCuber implements Closeable {
  private static final int BUDGET_SHARES_FOR_FILLING = 8;

  private final CellSchema schema;
  private final SegmentPlan plan;
  private final Map<Long, PrefixGroup> groups;
  private final long budgetBytes;
  private final BlockMerger roots;
  private final BlockFiller filler;
  private final BlockSpool finished;
  private final BlockSpool runs;
  private final CellBuffer held = new CellBuffer();
  private @Nullable Group current;

  private record Group(long root, int prefixFields, CuboidTreeWalker walker, long runBytes) {}

  /** {@code scratch} is a folder on a local disk. */
  public PartitionCuber(
      CellSchema schema,
      SegmentPlan plan,
      List<PrefixGroup> groups,
      int cellsPerBlock,
      long budgetBytes,
      Path scratch)
      throws IOException {
    this.schema = schema;
    this.plan = plan;
    this.groups = Maps.uniqueIndex(groups, PrefixGroup::root);
    this.budgetBytes = budgetBytes;
    runs = new BlockSpool(scratch);
    finished = new BlockSpool(scratch);
    filler =
        new BlockFiller(
            cellsPerBlock,
            budgetBytes / BUDGET_SHARES_FOR_FILLING,
            new BlockFinisher(
                schema,
                cellsPerBlock,
                (block, rows) -> finished.add(block.rowKey(), block.abridged(), rows)));
    roots = new BlockMerger(schema, budgetBytes, this::take);
  }

  /** Takes the mappers' blocks of roots, in order of their first cells. */
  public void add(Block block) {
    roots.add(block);
  }

  /** Gives out the finished blocks, in storage order. */
  public void finish(BlockSink sink) {
    roots.finish();
    cubeHeld();
    filler.flush();
    finished.drain(sink);
  }

  private void take(CuboidShard location, Cells cells, int from, int to) {
    if (from == to) {
      return;
    }
    Group group = current;
    if (group == null || group.root() != location.cuboid()) {
      cubeHeld();
      filler.flush();
      group = open(requireNonNull(groups.get(location.cuboid())));
      current = group;
    }
    int last =
        schema.key(group.root()).layout().startOfLast(cells.keys(), from, to, group.prefixFields());
    if (last > from) {
      held.add(cells.slice(from, last));
      cubeHeld();
    }
    held.add(cells.slice(last, to));
    if (held.bytes() > group.runBytes()) {
      spillHeld(group);
    }
  }

  private Group open(PrefixGroup group) {
    CuboidTreeWalker walker = new CuboidTreeWalker(schema, plan, group.root(), group.cuboids());
    return new Group(
        group.root(),
        schema.key(group.prefix()).layout().fieldCount(),
        walker,
        walker.runBytes(budgetBytes));
  }

  /** Cubes the held and spilled prefix values, of which no more cells may follow. */
  private void cubeHeld() {
    if (current == null) {
      return;
    }
    if (runs.isEmpty()) {
      cubeInto(current, (cuboid, cells) -> filler.acceptByShard(schema, plan, cuboid, cells));
      return;
    }
    spillHeld(current);
    BlockMerger merger = new BlockMerger(schema, budgetBytes, filler);
    runs.drain((block, rows) -> merger.add(block));
    merger.finish();
  }

  private void spillHeld(Group group) {
    ShuffleWriter out =
        new ShuffleWriter(
            schema, plan, 1, new ReducerRanges(List.of()), (key, block) -> runs.add(key, block, 0));
    cubeInto(group, out::write);
  }

  private void cubeInto(Group group, BiConsumer<Long, Cells> out) {
    if (held.size() > 0) {
      group.walker().run(held.drain(), out);
    }
  }

  @Override
  public void close() throws IOException {
    try (runs) {
      finished.close();
    }
  }
}
