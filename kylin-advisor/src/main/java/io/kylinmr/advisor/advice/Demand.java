package io.kylinmr.advisor.advice;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.advisor.estimate.RowKeys;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * The queries to design for: those that were seen, and made-up ones like them, so that a design
 * also serves the queries of tomorrow.
 */
final class Demand {
  private static final int MOST_DRAWS = 100_000;

  /** Few columns make few sets, which this many draws for each have all shown. */
  private static final int DRAWS_PER_SET = 30;

  /** Each different set of columns has to be sized, so drawing ends at this many. */
  private static final int MOST_SHAPES = 8000;

  private static final int BLIND_DRAWS = 1500;
  private static final int BLIND_WIDTH = 3;
  private static final int BLIND_JUDGES = 200;

  private final List<Ask> seen;
  private final Multiset<Ask> likely = LinkedHashMultiset.create();

  /** The share of queries to come that are like none seen, by Good and Turing's rule. */
  private final double novelty;

  /**
   * The uses that each column starts with. A log shows too little of the rare ones to rule any out.
   */
  private final double headStart;

  /**
   * With none {@code seen}, queries are taken to use a few of {@code columns}, all equally often.
   */
  Demand(List<Ask> seen, List<ColumnRef> columns) {
    this.seen = seen;
    headStart = Math.sqrt(seen.size() + 1.0);
    Multiset<Set<ColumnRef>> shapes = HashMultiset.create(Lists.transform(seen, Ask::needed));
    novelty =
        (shapes.entrySet().stream().filter(shape -> shape.getCount() == 1).count() + 1.0)
            / (seen.size() + 1);
    Map<ColumnRef, Double> uses = new TreeMap<>(Comparator.comparing(ColumnRef::toString));
    columns.forEach(column -> uses.put(column, headStart));
    seen.forEach(ask -> ask.needed().forEach(column -> uses.merge(column, 1.0, Double::sum)));
    Random random = new Random(1);
    int draws =
        seen.isEmpty()
            ? BLIND_DRAWS
            : (int) Math.min(MOST_DRAWS, DRAWS_PER_SET * Math.pow(2, uses.size()));
    for (int draw = 0; draw < draws && likely.elementSet().size() < MOST_SHAPES; draw++) {
      int width =
          seen.isEmpty()
              ? 1 + random.nextInt(BLIND_WIDTH)
              : seen.get(draw % seen.size()).needed().size();
      likely.add(draw(width, uses, random));
    }
  }

  private Ask draw(int width, Map<ColumnRef, Double> uses, Random random) {
    // The lowest of exponential draws are a weighted choice without repeats. The weights are odds,
    // so that a column which nearly every query has is nearly always drawn.
    Map<ColumnRef, Double> ranks = new LinkedHashMap<>();
    uses.forEach(
        (column, count) ->
            ranks.put(
                column, random.nextExponential() * (seen.size() + 2 * headStart - count) / count));
    List<ColumnRef> drawn =
        ranks.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .limit(width)
            .map(Map.Entry::getKey)
            .toList();
    // Filters matter only where these stand in for seen queries.
    return new Ask(
        ImmutableSet.copyOf(drawn),
        ImmutableSet.copyOf(Iterables.limit(drawn, seen.isEmpty() ? 1 : 0)));
  }

  List<Ask> seen() {
    return seen;
  }

  /** Those by which designs are compared. */
  List<Ask> typical() {
    return seen.isEmpty() ? likely.elementSet().stream().limit(BLIND_JUDGES).toList() : seen;
  }

  /** For each set of a cube's columns, the share of the seen queries that need just those. */
  Map<Long, Double> seenOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(ImmutableMultiset.copyOf(seen), 1, cube, shares);
    return shares;
  }

  /** The same of the queries to come. */
  Map<Long, Double> expectedOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(ImmutableMultiset.copyOf(seen), 1 - novelty, cube, shares);
    add(likely, novelty, cube, shares);
    return shares;
  }

  private static void add(
      Multiset<Ask> asks, double share, CubeDefinition cube, Map<Long, Double> shares) {
    for (Ask ask : asks.elementSet()) {
      ask.on(cube)
          .ifPresent(
              hosts ->
                  shares.merge(
                      RowKeys.idOf(cube, hosts.needed()),
                      share * asks.count(ask) / asks.size(),
                      Double::sum));
    }
  }
}
