package io.kylinmr.query.scan;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.measure.TopLoss;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether the TOP_N lists of one scan prove the query's first rows. They do if enough groups
 * have a complete sum above the most that any other group could reach.
 */
final class TopNProof {
  /** An expression over the scan's row. {@code ofKey} if it may differ within one list. */
  private record Term(Function<@Nullable Object[], @Nullable Object> value, boolean ofKey) {}

  /** One row of the query's aggregate. */
  private static final class Group {
    private final TopLoss lossOfOwnLists = new TopLoss();
    private @Nullable Double sum;
    private double magnitude;
    private double slack;
  }

  /** The lists that add up to the same groups. */
  private record Pool(TopLoss loss, Map<List<@Nullable Object>, Group> groups) {}

  private final String cube;
  private final Measure measure;
  private final CubeScan.@Nullable Ranking ranking;
  private final List<Term> conditions;
  private final List<Term> keys;
  private final Map<List<@Nullable Object>, Pool> pools = new HashMap<>();
  private boolean mayHaveLostNulls;
  private boolean hasUnboundedList;

  TopNProof(String cube, CubeScan scan, Expressions expressions) {
    this.cube = cube;
    measure = scan.expandBy();
    ranking = scan.ranking();
    conditions = ranking == null ? List.of() : termsOf(ranking.conditions(), scan, expressions);
    keys = ranking == null ? List.of() : termsOf(ranking.groups(), scan, expressions);
  }

  private static List<Term> termsOf(List<RexNode> nodes, CubeScan scan, Expressions expressions) {
    List<Term> terms = new ArrayList<>();
    for (RexNode node : nodes) {
      boolean ofKey =
          Rex.columnsOf(node).asList().stream()
              .flatMap(field -> scan.fields().get(field).source().measures())
              .anyMatch(scan.expandBy()::equals);
      terms.add(
          node instanceof RexInputRef field
              ? new Term(row -> row[field.getIndex()], ofKey)
              : new Term(expressions.compile(node, scan.types()), ofKey));
    }
    return terms;
  }

  /** {@code rows} are the list's entries, in order. */
  void add(TopTotals list, List<@Nullable Object[]> rows, OpenSegment segment) {
    if (ranking == null && !list.complete()) {
      throw new IncompleteMeasureException(
          cube,
          measure,
          "so it answers only queries that end in ORDER BY SUM(...) DESC LIMIT n, with n up to %d. Make %s a dimension."
              .formatted(measure.size(), keyNames()));
    }
    if (ranking == null || rows.isEmpty() || !passes(rows.get(0), false)) {
      return;
    }
    Pool pool =
        pools.computeIfAbsent(
            keyOf(rows.get(0), false), any -> new Pool(new TopLoss(), new HashMap<>()));
    if (!list.complete()) {
      pool.loss().add(list.rest());
      mayHaveLostNulls |= segment.hasNulls(measure.columns().get(0));
      hasUnboundedList |= list.rest() == Double.POSITIVE_INFINITY;
    }
    Iterator<@Nullable Object[]> next = rows.iterator();
    for (List<@Nullable Object> key : list.totals().keySet()) {
      @Nullable Object[] row = next.next();
      if (passes(row, true)) {
        add(list, key, pool.groups().computeIfAbsent(keyOf(row, true), any -> new Group()));
      }
    }
  }

  private static void add(TopTotals list, List<@Nullable Object> key, Group group) {
    if (list.totals().get(key) instanceof Number sum) {
      group.sum = sum.doubleValue() + Objects.requireNonNullElse(group.sum, 0.0);
      group.magnitude += Math.abs(sum.doubleValue());
    }
    if (!list.complete()) {
      group.lossOfOwnLists.add(list.rest());
      group.slack += list.slack().getOrDefault(key, 0.0);
    }
  }

  private boolean passes(@Nullable Object[] row, boolean ofKey) {
    return conditions.stream()
        .allMatch(test -> test.ofKey() != ofKey || Objects.equals(test.value().apply(row), true));
  }

  private List<@Nullable Object> keyOf(@Nullable Object[] row, boolean ofKey) {
    List<@Nullable Object> values = new ArrayList<>(keys.size());
    for (Term key : keys) {
      if (key.ofKey() == ofKey) {
        values.add(key.value().apply(row));
      }
    }
    return values;
  }

  /** Call after the last list. False only if the cube accepts approximate lists; else it throws. */
  boolean isProven() {
    if (ranking == null || hasEnoughLeaders(ranking)) {
      return true;
    } else if (ranking.mayApproximate()) {
      return false;
    }
    throw new IncompleteMeasureException(
        cube,
        measure,
        "and what it kept does not prove the first %d. %s%sRaise its topn(%d), make %s a dimension, or accept approximate lists by setting %s to true in the cube's override_kylin_properties."
            .formatted(
                ranking.count(),
                ranking.nullsFirst() && mayHaveLostNulls
                    ? "A lost key whose sum is NULL would come first, so try DESC NULLS LAST. "
                    : "",
                hasUnboundedList
                    ? "A segment that an earlier release merged has no bounds until it is refreshed. "
                    : "",
                measure.size(),
                keyNames(),
                QuerySettings.APPROXIMATE_TOP_N.key()));
  }

  private boolean hasEnoughLeaders(CubeScan.Ranking order) {
    if (order.nullsFirst() && mayHaveLostNulls) {
      return false;
    }
    double bestRival = Double.NEGATIVE_INFINITY;
    List<Double> certain = new ArrayList<>();
    for (Pool pool : pools.values()) {
      bestRival = Math.max(bestRival, pool.loss().rest());
      for (Group group : pool.groups().values()) {
        double slack = pool.loss().slackOf(group.lossOfOwnLists, group.slack);
        double margin = TopLoss.marginOf(group.magnitude);
        Double sum = group.sum;
        if (sum == null && order.nullsFirst()) {
          // A NULL sum sorts first, but a dropped entry could have given it a value.
          if (slack > 0) {
            return false;
          }
          certain.add(Double.POSITIVE_INFINITY);
        } else if (slack > 0) {
          bestRival = Math.max(bestRival, TopLoss.mostOf(sum, slack + margin));
        } else if (sum != null) {
          certain.add(sum - margin);
        }
      }
    }
    double bar = bestRival;
    return bar == Double.NEGATIVE_INFINITY
        || certain.stream().filter(sum -> sum > bar).count() >= order.count();
  }

  private String keyNames() {
    return measure.groupBy().stream().map(key -> key.column().toString()).collect(joining(", "));
  }
}
