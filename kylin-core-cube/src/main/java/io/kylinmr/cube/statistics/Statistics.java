package io.kylinmr.cube.statistics;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.cuboid.CuboidTree;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The cuboid statistics that the distinct-columns job gathers from a segment's rows.
 *
 * @param mapperOverlap the cells that the mappers would make separately, over those of the whole
 * @param estimatedRows for every cuboid
 * @param columnsWithNulls places among the definition's flat columns
 */
public record Statistics(
    long sourceRows,
    int precision,
    int samplingPercentage,
    int mappers,
    double mapperOverlap,
    Map<Long, Long> estimatedRows,
    List<Integer> columnsWithNulls) {
  /** A cuboid's distinct keys among the sampled rows: of them all, and summed over the mappers. */
  public record Count(long merged, long summed) {}

  /** {@code counts} has an entry for each cuboid, unless there are no rows. */
  public static Statistics of(
      CuboidTree cuboids,
      Map<Long, Count> counts,
      BitSet columnsWithNulls,
      long sourceRows,
      int precision,
      int samplingPercentage,
      int mappers) {
    double sampledRows = Math.max(1, (double) sourceRows * samplingPercentage / 100);
    Map<Long, Long> rows = new TreeMap<>();
    for (long cuboid : cuboids.ids()) {
      double seen = (double) counts.getOrDefault(cuboid, new Count(0, 0)).merged();
      // Unsampled rows bring new keys about as often as sampled ones did.
      double scale = 1 + (100.0 / samplingPercentage - 1) * Math.min(1, seen / sampledRows);
      rows.put(cuboid, Math.min(sourceRows, Math.max(1, Math.round(seen * scale))));
    }
    double merged = counts.values().stream().mapToDouble(count -> (double) count.merged()).sum();
    double summed = counts.values().stream().mapToDouble(count -> (double) count.summed()).sum();
    return new Statistics(
        sourceRows,
        precision,
        samplingPercentage,
        mappers,
        merged == 0 ? 0 : summed / merged,
        rows,
        columnsWithNulls.stream().boxed().toList());
  }

  /** The same, where these columns have NULLs too. */
  public Statistics withNullsIn(List<Integer> columns) {
    return new Statistics(
        sourceRows,
        precision,
        samplingPercentage,
        mappers,
        mapperOverlap,
        estimatedRows,
        Stream.concat(columnsWithNulls.stream(), columns.stream()).distinct().sorted().toList());
  }

  public long rowsOf(long cuboid) {
    return requireNonNull(estimatedRows.get(cuboid));
  }
}
