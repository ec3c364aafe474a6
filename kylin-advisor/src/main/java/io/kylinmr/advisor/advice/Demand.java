package io.kylinmr.advisor.advice;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.advisor.estimate.RowKeys;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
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
  private static final int DRAWS = 4000;
  private static final int BLIND_DRAWS = 1500;
  private static final int BLIND_WIDTH = 3;
  private static final int BLIND_JUDGES = 200;

  /** What a column that no query has used counts for, in uses. */
  private static final double UNUSED = 0.3;

  private final List<Ask> seen;
  private final List<Ask> likely = new ArrayList<>();

  /** The share of queries to come that are like none seen, by Good and Turing's rule. */
  private final double novelty;

  /**
   * With none {@code seen}, queries are taken to use a few of {@code columns}, all equally often.
   */
  Demand(List<Ask> seen, List<ColumnRef> columns) {
    this.seen = seen;
    Multiset<Set<ColumnRef>> shapes = HashMultiset.create(Lists.transform(seen, Ask::needed));
    novelty =
        (shapes.entrySet().stream().filter(shape -> shape.getCount() == 1).count() + 1.0)
            / (seen.size() + 1);
    Map<ColumnRef, Double> uses = new TreeMap<>(Comparator.comparing(ColumnRef::toString));
    columns.forEach(column -> uses.put(column, UNUSED));
    seen.forEach(ask -> ask.needed().forEach(column -> uses.merge(column, 1.0, Double::sum)));
    Random random = new Random(1);
    for (int draw = 0; draw < (seen.isEmpty() ? BLIND_DRAWS : DRAWS); draw++) {
      int width =
          seen.isEmpty()
              ? 1 + random.nextInt(BLIND_WIDTH)
              : seen.get(draw % seen.size()).needed().size();
      likely.add(draw(width, uses, random));
    }
  }

  private Ask draw(int width, Map<ColumnRef, Double> uses, Random random) {
    // The lowest of exponential draws are a weighted choice without repeats. Odds stand in for
    // uses, so
    // that a column which nearly every query has is nearly always drawn.
    Map<ColumnRef, Double> ranks = new LinkedHashMap<>();
    uses.forEach(
        (column, count) ->
            ranks.put(
                column, random.nextExponential() * (seen.size() + 2 * UNUSED - count) / count));
    List<ColumnRef> drawn =
        ranks.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .limit(width)
            .map(Map.Entry::getKey)
            .toList();
    return new Ask(ImmutableSet.copyOf(drawn), ImmutableSet.copyOf(Iterables.limit(drawn, 1)));
  }

  List<Ask> seen() {
    return seen;
  }

  /** Those by which designs are compared. */
  List<Ask> typical() {
    return seen.isEmpty() ? likely.subList(0, BLIND_JUDGES) : seen;
  }

  /** For each set of a cube's columns, the share of the seen queries that need just those. */
  Map<Long, Double> seenOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(seen, 1, cube, shares);
    return shares;
  }

  /** The same of the queries to come. */
  Map<Long, Double> expectedOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(seen, 1 - novelty, cube, shares);
    add(likely, novelty, cube, shares);
    return shares;
  }

  private static void add(
      List<Ask> asks, double share, CubeDefinition cube, Map<Long, Double> shares) {
    for (Ask ask : asks) {
      ask.on(cube)
          .ifPresent(
              hosts ->
                  shares.merge(
                      RowKeys.idOf(cube, hosts.needed()), share / asks.size(), Double::sum));
    }
  }
}
