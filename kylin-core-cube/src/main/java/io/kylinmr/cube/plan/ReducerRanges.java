package io.kylinmr.cube.plan;

import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Shares a job's work among reducers, as consecutive ranges of row keys. Their files then do not
 * overlap, and become HFiles with no further sorting. A range may end inside a shard, which storage
 * never sees.
 *
 * @param starts the row key, or the start of one, at which each reducer but the first begins
 */
public record ReducerRanges(List<byte[]> starts) {
  /** Less than this is done before a second reducer would have started. */
  private static final long WORTH_A_REDUCER_BYTES = 4 << 20;

  /** A shard that may be more than this part of a reducer's work is cut. */
  static final double LARGEST_UNCUT = 1.0 / 8;

  static final int PIECES_PER_REDUCER = 64;

  /**
   * {@code idleSlots} reducers can run without delaying other work, so a job that is not tiny uses
   * them.
   */
  public static ReducerRanges of(
      CellSchema schema, SegmentPlan plan, Workload work, int idleSlots, Settings settings)
      throws IOException {
    double total = work.bytes().values().stream().mapToDouble(Long::doubleValue).sum();
    int needed = countFor(total, 1, settings);
    int reducers = countFor(total, idleSlots, settings);
    NavigableMap<byte[], Double> pieces = new TreeMap<>(Arrays::compareUnsigned);
    for (Map.Entry<Long, Long> entry : work.bytes().entrySet()) {
      long cuboid = entry.getKey();
      double bytes = entry.getValue().doubleValue();
      int shards = plan.cuboid(cuboid).shards();
      double largestShard = ShardHash.isEven(schema, cuboid) ? bytes / shards : bytes;
      // Reading the sample does not pay for a job that one reducer could do.
      List<Cells> sample =
          needed > 1 && largestShard > total / reducers * LARGEST_UNCUT
              ? work.sample().keysOf(cuboid)
              : List.of();
      if (sample.isEmpty()) {
        plan.shardsOf(List.of(cuboid)).forEach(shard -> pieces.put(shard.prefix(), bytes / shards));
      } else {
        double count = bytes / total * reducers * PIECES_PER_REDUCER;
        cut(schema, plan, cuboid, Cells.concat(sample).aggregate(), count)
            .forEach((start, part) -> pieces.put(start, part * bytes));
      }
    }
    return share(pieces, reducers);
  }

  static int countFor(double bytes, int idleSlots, Settings settings) {
    double bySize =
        Math.ceil(
            bytes
                / (1 << 20)
                / settings.get(PlanSettings.REDUCE_INPUT_MB)
                * settings.get(PlanSettings.REDUCE_COUNT_RATIO));
    double reducers = Math.max(bySize, Math.min(idleSlots, bytes / WORTH_A_REDUCER_BYTES));
    return (int)
        Math.min(
            settings.get(PlanSettings.MAX_REDUCERS),
            Math.max(settings.get(PlanSettings.MIN_REDUCERS), reducers));
  }

  /**
   * Cuts a cuboid into about {@code count} pieces: where each starts, and its part of the sorted
   * sample.
   */
  private static Map<byte[], Double> cut(
      CellSchema schema, SegmentPlan plan, long cuboid, Cells sample, double count) {
    int shards = plan.cuboid(cuboid).shards();
    int[] indexes = ShardHash.indexes(schema, cuboid, sample, shards);
    int cellsPerPiece = (int) Math.max(1, sample.size() / count);
    BlockCodec codec = new BlockCodec(schema);
    Map<byte[], Double> pieces = new TreeMap<>(Arrays::compareUnsigned);
    byte[][] current = new byte[shards][];
    int[] seen = new int[shards];
    for (int cell = 0; cell < sample.size(); cell++) {
      int index = indexes[cell];
      if (seen[index]++ % cellsPerPiece == 0) {
        current[index] = codec.rowKey(plan.shard(cuboid, index), sample, cell);
      }
      pieces.merge(current[index], 1.0 / sample.size(), Double::sum);
    }
    return pieces;
  }

  /** {@code pieces} has the work that starts at each key. */
  static ReducerRanges share(NavigableMap<byte[], Double> pieces, int reducers) {
    List<byte[]> starts = new ArrayList<>();
    double left = pieces.values().stream().mapToDouble(Double::doubleValue).sum();
    double taken = 0;
    for (Map.Entry<byte[], Double> piece : pieces.entrySet()) {
      int unfinished = reducers - starts.size();
      if (taken > 0 && unfinished > 1 && taken + piece.getValue() / 2 >= left / unfinished) {
        starts.add(piece.getKey());
        left -= taken;
        taken = 0;
      }
      taken += piece.getValue();
    }
    return new ReducerRanges(starts);
  }

  public int reducerCount() {
    return starts.size() + 1;
  }

  public int reducerOf(byte[] rowKey) {
    int found = Collections.binarySearch(starts, rowKey, Arrays::compareUnsigned);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
