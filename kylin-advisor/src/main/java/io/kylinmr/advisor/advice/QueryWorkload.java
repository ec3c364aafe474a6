package io.kylinmr.advisor.advice;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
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
 * also serves future queries.
 */
final class QueryWorkload {
  private static final int MAX_DRAWS = 100_000;

  /** With few columns, this many draws for each possible set are enough to find every set. */
  private static final int DRAWS_PER_SET = 30;

  /** Each different set of columns has to be sized, so drawing ends at this many. */
  private static final int MAX_SHAPES = 8000;

  private static final int DRAWS_WITHOUT_LOG = 1500;
  private static final int WIDTH_WITHOUT_LOG = 3;
  private static final int TYPICAL_WITHOUT_LOG = 200;

  private final List<QueryShape> seen;
  private final Multiset<QueryShape> likely = LinkedHashMultiset.create();

  /** The share of queries to come that are like none seen, by Good and Turing's rule. */
  private final double novelty;

  /** A prior count of uses for each column, so that one that the log lacks can still be drawn. */
  private final double priorUses;

  /**
   * With none {@code seen}, queries are taken to use a few of {@code columns}, all equally often.
   */
  QueryWorkload(List<QueryShape> seen, List<ColumnRef> columns) {
    this.seen = seen;
    priorUses = Math.sqrt(seen.size() + 1.0);
    Multiset<Set<ColumnRef>> columnSets =
        HashMultiset.create(Lists.transform(seen, QueryShape::needed));
    novelty =
        (columnSets.entrySet().stream().filter(set -> set.getCount() == 1).count() + 1.0)
            / (seen.size() + 1);
    Map<ColumnRef, Double> uses = new TreeMap<>(Comparator.comparing(ColumnRef::toString));
    columns.forEach(column -> uses.put(column, priorUses));
    seen.forEach(shape -> shape.needed().forEach(column -> uses.merge(column, 1.0, Double::sum)));
    Random random = new Random(1);
    int draws =
        seen.isEmpty()
            ? DRAWS_WITHOUT_LOG
            : (int) Math.min(MAX_DRAWS, DRAWS_PER_SET * Math.pow(2, uses.size()));
    for (int draw = 0; draw < draws && likely.elementSet().size() < MAX_SHAPES; draw++) {
      int width =
          seen.isEmpty()
              ? 1 + random.nextInt(WIDTH_WITHOUT_LOG)
              : seen.get(draw % seen.size()).needed().size();
      likely.add(draw(width, uses, random));
    }
  }

  private QueryShape draw(int width, Map<ColumnRef, Double> uses, Random random) {
    // The lowest of exponential draws are a weighted choice without repeats. The weights are odds,
    // so that a column which nearly every query has is nearly always drawn.
    Map<ColumnRef, Double> ranks = new LinkedHashMap<>();
    uses.forEach(
        (column, count) ->
            ranks.put(
                column, random.nextExponential() * (seen.size() + 2 * priorUses - count) / count));
    List<ColumnRef> drawn =
        ranks.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .limit(width)
            .map(Map.Entry::getKey)
            .toList();
    // Filters matter only where these stand in for seen queries.
    return new QueryShape(
        ImmutableSet.copyOf(drawn),
        ImmutableSet.copyOf(Iterables.limit(drawn, seen.isEmpty() ? 1 : 0)));
  }

  List<QueryShape> seen() {
    return seen;
  }

  /** The queries by which designs are compared. */
  List<QueryShape> typical() {
    return seen.isEmpty() ? likely.elementSet().stream().limit(TYPICAL_WITHOUT_LOG).toList() : seen;
  }

  /** For each set of a cube's columns, the share of the seen queries that need just those. */
  Map<Long, Double> seenOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(ImmutableMultiset.copyOf(seen), 1, cube, shares);
    return shares;
  }

  /** The same shares for the expected future queries. */
  Map<Long, Double> expectedOn(CubeDefinition cube) {
    Map<Long, Double> shares = new TreeMap<>();
    add(ImmutableMultiset.copyOf(seen), 1 - novelty, cube, shares);
    add(likely, novelty, cube, shares);
    return shares;
  }

  private static void add(
      Multiset<QueryShape> shapes, double share, CubeDefinition cube, Map<Long, Double> shares) {
    for (QueryShape shape : shapes.elementSet()) {
      shape
          .on(cube)
          .ifPresent(
              hosts ->
                  shares.merge(
                      cube.cuboidOf(hosts.needed()),
                      share * shapes.count(shape) / shapes.size(),
                      Double::sum));
    }
  }
}
