package io.kylinmr.advisor.log;

import io.kylinmr.cube.definition.CubeDefinition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the logged queries used one cuboid.
 *
 * @param cuboid its id under today's row key, or null if that lacks one of its dimensions
 * @param exactHits the reads that needed all its dimensions
 */
public record CuboidHits(
    @Nullable Long cuboid,
    List<String> dimensions,
    long hits,
    long exactHits,
    long cells,
    long lastTime) {
  /** The most read first. A cuboid is its set of columns, whatever their order was. */
  public static List<CuboidHits> of(CubeDefinition cube, List<LoggedQuery> log) {
    Map<String, Long> bits = new HashMap<>();
    cube.rowKey().forEach(key -> bits.put(key.column().toString(), cube.bitOf(key.column())));
    Map<Set<String>, CuboidHits> found = new LinkedHashMap<>();
    for (LoggedQuery query : log) {
      for (LoggedQuery.Scan scan : query.scansOf(cube.name())) {
        List<String> stored = scan.stored();
        Long id =
            bits.keySet().containsAll(stored)
                ? stored.stream().mapToLong(name -> bits.getOrDefault(name, 0L)).sum()
                : null;
        if (!stored.isEmpty()) {
          found.merge(
              Set.copyOf(stored),
              new CuboidHits(
                  id,
                  stored,
                  1,
                  scan.needed().size() == stored.size() ? 1 : 0,
                  scan.cells(),
                  query.time()),
              CuboidHits::plus);
        }
      }
    }
    return found.values().stream()
        .sorted(Comparator.comparingLong(CuboidHits::hits).reversed())
        .toList();
  }

  private CuboidHits plus(CuboidHits other) {
    return new CuboidHits(
        cuboid,
        dimensions,
        hits + other.hits,
        exactHits + other.exactHits,
        cells + other.cells,
        Math.max(lastTime, other.lastTime));
  }
}
