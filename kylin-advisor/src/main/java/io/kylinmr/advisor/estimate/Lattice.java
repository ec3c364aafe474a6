package io.kylinmr.advisor.estimate;

import com.google.common.collect.Maps;
import io.kylinmr.cube.cuboid.AggregationGroup;
import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.dict.Fingerprints;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * A draft's cuboids, without listing them where they are many.
 *
 * @param weights some cuboids, each with the number of cuboids that it stands for
 */
public record Lattice(long count, boolean exact, Map<Long, Double> weights) {
  /** Up to this many cuboids are sized one by one. */
  public static final int MAX_SIZED = 1200;

  private static final int DRAWS = 600;

  public static Lattice of(CubeDraft draft) {
    Map<Long, Double> weights = new LinkedHashMap<>();
    weights.put(draft.rules().base(), 1.0);
    return draft.tooMany() ? drawn(draft.rules(), weights) : listed(draft.definition(), weights);
  }

  private static Lattice listed(CubeDefinition cube, Map<Long, Double> weights) {
    Set<Long> others = cube.cuboids().parents().keySet();
    int taken = others.size() <= MAX_SIZED ? others.size() : DRAWS;
    // Sampled by a hash of the column names, so that compared designs sample the same cuboids.
    long[] hashes =
        cube.rowKeyColumns().stream()
            .mapToLong(column -> Fingerprints.mix(column.toString().hashCode()))
            .toArray();
    Map<Long, Long> ranks =
        Maps.toMap(
            others,
            id ->
                Fingerprints.mix(
                    Arrays.stream(cube.cuboids().columnsOf(id))
                        .mapToLong(column -> hashes[column])
                        .sum()));
    ranks.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .limit(taken)
        .forEach(entry -> weights.put(entry.getKey(), (double) others.size() / taken));
    return new Lattice(others.size() + 1L, true, weights);
  }

  /**
   * Draws from each group by its size. A cuboid that several groups have is shared between them.
   */
  private static Lattice drawn(CuboidRules rules, Map<Long, Double> weights) {
    List<CuboidSampler> groups = rules.groups().stream().map(CuboidSampler::new).toList();
    double total = groups.stream().mapToDouble(CuboidSampler::count).sum();
    Random random = new Random(1);
    for (CuboidSampler group : groups) {
      int draws = (int) Math.ceil(DRAWS * group.count() / total);
      for (int draw = 0; draw < draws; draw++) {
        long id = group.draw(random);
        long owners =
            rules.groups().stream().filter(any -> any.admits(id) && any.meetsCap(id)).count();
        if (owners > 0
            && id != rules.base()
            && !rules.blackList().contains(id)
            && !rules.listed().contains(id)) {
          weights.merge(id, group.count() / draws / owners, Double::sum);
        }
      }
    }
    rules.listed().forEach(id -> weights.put(id, 1.0));
    AggregationGroup first = rules.groups().get(0);
    if (groups.size() == 1
        && !first.isCapped()
        && rules.blackList().isEmpty()
        && rules.listed().isEmpty()) {
      return new Lattice(
          first.combinations() + (first.admits(rules.base()) ? 0 : 1), true, weights);
    }
    return new Lattice(
        Math.round(weights.values().stream().mapToDouble(weight -> weight).sum()), false, weights);
  }
}
