package io.kylinmr.cube.cubing;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.SegmentPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns blocks of some cuboids into other cuboids. */
public final class BlockCuber {
  /** Makes the sorted cells of one cuboid from some of another's. */
  @FunctionalInterface
  public interface RollUp {
    Cells apply(Cells cells, long parent, long child);
  }

  private final BlockCodec codec;
  private final Map<Long, List<Long>> children;
  private final RollUp rollUp;
  private final long runBytes;
  private final ShuffleWriter out;
  private final List<Cells> held = new ArrayList<>();
  private long heldBytes;
  private long parent;

  /** {@code children} has, for each cuboid of {@code input} that is read, those to make of it. */
  public BlockCuber(
      CellSchema input,
      Map<Long, List<Long>> children,
      RollUp rollUp,
      long budgetBytes,
      ShuffleWriter out) {
    this.children = children;
    this.rollUp = rollUp;
    this.out = out;
    codec = new BlockCodec(input);
    runBytes = budgetBytes / CuboidTreeWalker.WORKING_COPIES;
  }

  /** Makes the cuboids at one depth, each from its smallest parent. The base is at 0. */
  public static BlockCuber forLevel(
      CellSchema schema, SegmentPlan plan, int level, long budgetBytes, ShuffleWriter out) {
    List<List<Long>> layers = schema.definition().cuboids().layers();
    return new BlockCuber(
        schema,
        plan.assignToSmallest(layers.get(level), layers.get(level - 1)),
        schema::rollUp,
        budgetBytes,
        out);
  }

  public void add(Block block) {
    long cuboid = block.location().cuboid();
    if (!children.containsKey(cuboid)) {
      return;
    }
    if (cuboid != parent || heldBytes >= runBytes) {
      finish();
    }
    parent = cuboid;
    Cells cells = codec.decode(block.unabridged());
    held.add(cells);
    heldBytes += cells.memoryBytes();
  }

  /** Sends on the children of whatever is held. */
  public void finish() {
    if (held.isEmpty()) {
      return;
    }
    Cells cells = Cells.concat(held);
    held.clear();
    heldBytes = 0;
    for (long child : requireNonNull(children.get(parent))) {
      out.write(child, rollUp.apply(cells, parent, child));
    }
  }
}
