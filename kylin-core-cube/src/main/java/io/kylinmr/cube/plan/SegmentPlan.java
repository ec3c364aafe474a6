package io.kylinmr.cube.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a segment is built and laid out.
 *
 * @param regions the number of regions, each of which is one shard
 */
public record SegmentPlan(Algorithm algorithm, int regions, Map<Long, CuboidPlan> cuboids) {
  /** Kylin's figure: a cuboid gets a shard for each 23rd of a region that it would fill. */
  private static final int SHARDS_PER_REGION_FILLED = 23;

  private static final int MAX_KEY_BYTES = 32_000;

  /**
   * One cuboid's estimated size, and its shards: consecutive, and wrapping round after the last.
   */
  public record CuboidPlan(long rows, long bytes, int firstShard, int shards) {}

  public static SegmentPlan of(CellSchema schema, Statistics statistics, Settings settings) {
    checkKeyFits(schema);
    Map<Long, Long> bytes = new TreeMap<>();
    statistics
        .estimatedRows()
        .forEach(
            (cuboid, rows) ->
                bytes.put(cuboid, estimateBytes(schema, cuboid, rows, statistics.sourceRows())));
    long total = bytes.values().stream().mapToLong(Long::longValue).sum();
    int regions = regionsFor(total, settings);
    double regionBytes = Math.max(1, (double) total / regions);
    Map<Long, CuboidPlan> cuboids = new TreeMap<>();
    bytes.forEach(
        (cuboid, size) ->
            cuboids.put(
                cuboid,
                new CuboidPlan(
                    statistics.rowsOf(cuboid),
                    size,
                    Math.floorMod(Fingerprints.mix(cuboid), regions),
                    (int)
                        Math.min(
                            regions, (double) size * SHARDS_PER_REGION_FILLED / regionBytes + 1))));
    SegmentPlan layout = new SegmentPlan(Algorithm.AUTO, regions, cuboids);
    return new SegmentPlan(
        Algorithm.choose(schema.definition().cuboids(), layout, statistics, settings),
        regions,
        cuboids);
  }

  private static void checkKeyFits(CellSchema schema) {
    KeySchema key = schema.key(schema.definition().cuboids().base());
    if (key.layout().wordCount() * Long.BYTES > MAX_KEY_BYTES) {
      throw new InvalidInputException(
          "The row key would be longer than the %d bytes that storage takes, mostly for the values of %s. Give that column the encoding dict."
              .formatted(
                  MAX_KEY_BYTES,
                  Collections.max(
                      key.columns(),
                      Comparator.comparingInt(column -> schema.codec(column).fieldBits().length))));
    }
  }

  public static int regionsFor(long bytes, Settings settings) {
    long wanted =
        Math.round((double) bytes / (settings.get(PlanSettings.REGION_CUT_GB) * (1L << 30)));
    return (int)
        Math.min(
            settings.get(PlanSettings.MAX_REGIONS),
            Math.max(settings.get(PlanSettings.MIN_REGIONS), wanted));
  }

  static long estimateBytes(CellSchema schema, long cuboid, long rows, long sourceRows) {
    if (rows == 0) {
      return 0;
    }
    // Keys are stored as steps, which get shorter as the cells get denser.
    double stepBits =
        schema.key(cuboid).layout().bitCount() - Math.log((double) rows) / Math.log(2);
    double rowsPerCell = (double) sourceRows / rows;
    CubeDefinition definition = schema.definition();
    double measureBytes =
        IntStream.range(0, schema.measures().size())
            .filter(m -> definition.keeps(cuboid, definition.measures().get(m)))
            .mapToDouble(m -> schema.measures().get(m).estimateBytes(rowsPerCell))
            .sum();
    return Math.round((double) rows * (Math.max(1, stepBits / 7) + measureBytes));
  }

  public CuboidPlan cuboid(long id) {
    return requireNonNull(cuboids.get(id));
  }

  /** The shard that holds the {@code index}th part of a cuboid. */
  public CuboidShard shard(long cuboid, int index) {
    return new CuboidShard((cuboid(cuboid).firstShard() + index) % regions, cuboid);
  }

  /** Every shard of these cuboids, in storage order. */
  public List<CuboidShard> shardsOf(Collection<Long> ids) {
    return ids.stream()
        .flatMap(id -> IntStream.range(0, cuboid(id).shards()).mapToObj(index -> shard(id, index)))
        .sorted()
        .toList();
  }

  /** The cuboid with the fewest rows that has all these columns. */
  long smallestHolding(long columns) {
    return cuboids.containsKey(columns)
        ? columns
        : cuboids.keySet().stream()
            .filter(id -> (id & columns) == columns)
            .min(Comparator.comparingLong(id -> cuboid(id).rows()))
            .orElseThrow();
  }

  /** For each of {@code parents}, those of {@code children} that it is the smallest source of. */
  public Map<Long, List<Long>> assignToSmallest(List<Long> children, List<Long> parents) {
    long[] bySize =
        parents.stream()
            .sorted(
                Comparator.<Long>comparingLong(id -> cuboid(smallestHolding(id)).rows())
                    .thenComparing(Long::bitCount)
                    .thenComparing(id -> id))
            .mapToLong(Long::longValue)
            .toArray();
    return children.stream().collect(Collectors.groupingBy(child -> firstSuperset(bySize, child)));
  }

  private static long firstSuperset(long[] candidates, long child) {
    for (long candidate : candidates) {
      if (candidate != child && (candidate & child) == child) {
        return candidate;
      }
    }
    throw new IllegalArgumentException("No cuboid has all the columns of " + child);
  }
}
