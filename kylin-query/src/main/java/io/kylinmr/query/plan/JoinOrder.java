package io.kylinmr.query.plan;

import io.kylinmr.query.sql.JoinKey;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Joins the parts of a join graph that no cube has joined, two at a time: first the pair with a key
 * whose result is the smallest, then the left joins, and only then a pair with no key. A condition
 * is tested as soon as its columns are there.
 */
final class JoinOrder {
  /** A right side is held, unless it is this many times the left. Sizes are only guesses. */
  private static final double SWAP_RATIO = 1.2;

  private record Part(Joined rows, ImmutableBitSet columns) {}

  private record Condition(RexNode test, ImmutableBitSet columns) {}

  /** The right side of a left join, which {@code needs} some columns of the other parts. */
  private record Outer(Joined rows, List<RexNode> on, ImmutableBitSet needs) {}

  private final SizeEstimates sizes;
  private final List<Part> parts = new ArrayList<>();
  private final List<Outer> outers = new ArrayList<>();
  private final List<Condition> pending = new ArrayList<>();
  private final List<Condition> held = new ArrayList<>();

  /** Those that are {@code heldBack} wait for all other filters, and all other joins on keys. */
  JoinOrder(SizeEstimates sizes, List<RexNode> conditions, Predicate<RexNode> heldBack) {
    this.sizes = sizes;
    conditions.forEach(
        test ->
            (heldBack.test(test) ? held : pending).add(new Condition(test, Rex.columnsOf(test))));
  }

  void addInner(Joined rows) {
    add(parts.size(), rows);
  }

  /** In the query's order, since one may be joined on another. */
  void addOuter(Joined rows, List<RexNode> on) {
    outers.add(new Outer(rows, on, Rex.columnsOf(on).except(rows.columnSet())));
  }

  Joined joinAll() {
    if (!held.isEmpty()) {
      release();
    }
    while (parts.size() + outers.size() > 1) {
      Optional<List<Part>> keyed = bestPairWithKey();
      if (keyed.isPresent()) {
        joinInner(keyed.get());
      } else if (!joinOuter()) {
        joinInner(bestPairWithoutKey());
      }
    }
    return parts.get(0).rows().filter(pending.stream().map(Condition::test).toList());
  }

  private void release() {
    for (Optional<List<Part>> keyed = bestPairWithKey();
        keyed.isPresent();
        keyed = bestPairWithKey()) {
      joinInner(keyed.get());
    }
    pending.addAll(held);
    for (int place = 0; place < parts.size(); place++) {
      Joined rows = parts.remove(place).rows();
      // Calcite moves a filter below a join, but not below a projection.
      add(
          place,
          new Joined(Rels.projectUnnamed(rows.rel(), Rels.columns(rows.rel())), rows.columns()));
    }
  }

  /** The same join with its smaller side on the right, where the hash table is built. */
  static Joined smallerOnTheRight(
      SizeEstimates sizes, Joined left, Joined right, JoinRelType type, List<RexNode> on) {
    return sizes.rows(right.rel()) > SWAP_RATIO * sizes.rows(left.rel())
        ? right.join(left, type.swap(), on)
        : left.join(right, type, on);
  }

  private void add(int place, Joined rows) {
    ImmutableBitSet columns = rows.columnSet();
    parts.add(place, new Part(rows.filter(take(columns)), columns));
  }

  private List<RexNode> take(ImmutableBitSet columns) {
    List<RexNode> taken =
        pending.stream()
            .filter(one -> columns.contains(one.columns()))
            .map(Condition::test)
            .toList();
    pending.removeIf(one -> columns.contains(one.columns()));
    return taken;
  }

  /** The parts that have some columns; none, if a left join has yet to bring one of them. */
  private List<Part> partsWith(ImmutableBitSet columns) {
    List<Part> found = parts.stream().filter(part -> part.columns().intersects(columns)).toList();
    ImmutableBitSet all = ImmutableBitSet.union(found.stream().map(Part::columns).toList());
    return all.contains(columns) ? found : List.of();
  }

  private Optional<List<Part>> bestPairWithKey() {
    Map<List<Part>, List<RexNode>> between = new LinkedHashMap<>();
    for (Condition condition : pending) {
      List<Part> pair = partsWith(condition.columns());
      if (pair.size() == 2) {
        between.computeIfAbsent(pair, same -> new ArrayList<>()).add(condition.test());
      }
    }
    Map<List<Part>, Double> results = new LinkedHashMap<>();
    between.forEach(
        (pair, on) -> {
          if (!JoinKey.allIn(on, pair.get(0).columns(), pair.get(1).columns()).isEmpty()) {
            Joined both = pair.get(0).rows().join(pair.get(1).rows(), JoinRelType.INNER, on);
            results.put(pair, sizes.rows(both.rel()));
          }
        });
    return results.entrySet().stream().min(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
  }

  /**
   * Two parts that together make one side of an equality, which is then a key; or else two that a
   * condition relates; or else any.
   */
  private List<Part> bestPairWithoutKey() {
    Stream<List<Part>> sidesOfKeys =
        pending.stream()
            .map(Condition::test)
            .filter(test -> test.isA(SqlKind.EQUALS))
            .flatMap(test -> ((RexCall) test).getOperands().stream())
            .map(side -> partsWith(Rex.columnsOf(side)));
    Stream<List<Part>> related =
        Stream.concat(pending.stream().map(Condition::columns), outers.stream().map(Outer::needs))
            .map(this::partsWith);
    return smallestPair(sidesOfKeys)
        .or(() -> smallestPair(related))
        .or(() -> smallestPair(Stream.of(parts)))
        .orElseThrow();
  }

  private Optional<List<Part>> smallestPair(Stream<List<Part>> groups) {
    return groups
        .filter(group -> group.size() > 1)
        .map(
            group ->
                group.stream().sorted(Comparator.comparingDouble(this::rows)).limit(2).toList())
        .min(Comparator.comparingDouble(pair -> rows(pair.get(0)) * rows(pair.get(1))));
  }

  private double rows(Part part) {
    return sizes.rows(part.rows().rel());
  }

  private void joinInner(List<Part> pair) {
    List<Part> inOrder = parts.stream().filter(pair::contains).toList();
    Part left = inOrder.get(0);
    Part right = inOrder.get(1);
    List<RexNode> on = take(left.columns().union(right.columns()));
    int place = parts.indexOf(left);
    parts.removeAll(pair);
    add(place, smallerOnTheRight(sizes, left.rows(), right.rows(), JoinRelType.INNER, on));
  }

  /** Makes the first left join whose condition needs only one part, if there is any. */
  private boolean joinOuter() {
    for (Outer outer : outers) {
      List<Part> needed =
          outer.needs().isEmpty() ? List.of(userOf(outer)) : partsWith(outer.needs());
      if (needed.size() == 1) {
        int place = parts.indexOf(needed.get(0));
        Joined left = parts.remove(place).rows();
        outers.remove(outer);
        add(place, smallerOnTheRight(sizes, left, outer.rows(), JoinRelType.LEFT, outer.on()));
        return true;
      }
    }
    return false;
  }

  /** A subquery that any part could take goes to one that is compared with it. */
  private Part userOf(Outer outer) {
    ImmutableBitSet own = outer.rows().columnSet();
    return pending.stream()
        .map(Condition::columns)
        .filter(own::intersects)
        .flatMap(columns -> parts.stream().filter(part -> part.columns().intersects(columns)))
        .findFirst()
        .orElse(parts.get(0));
  }
}
