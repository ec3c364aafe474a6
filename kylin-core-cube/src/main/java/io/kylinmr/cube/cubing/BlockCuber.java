package io.kylinmr.cube.cubing;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.CellBuffer;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.SegmentPlan;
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
  private final CellBuffer held = new CellBuffer();
  private long parent;

  /** {@code children} maps each cuboid of {@code input} that is read to those made from it. */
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
    if (cuboid != parent || held.bytes() >= runBytes) {
      finish();
    }
    parent = cuboid;
    held.add(codec.decode(block.unabridged()));
  }

  /** Sends on the children of whatever is held. */
  public void finish() {
    if (held.size() == 0) {
      return;
    }
    Cells cells = held.drain();
    for (long child : requireNonNull(children.get(parent))) {
      out.write(child, rollUp.apply(cells, parent, child));
    }
  }
}
