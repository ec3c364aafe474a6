package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.plan.AggregatePlan.Result;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.RestrictedScan;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SourceTable;
import io.kylinmr.query.sql.SqlFunctionList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates one leaf of a join graph before it is joined, so that measures can answer for facts
 * that are inside a union, or on the optional side of an outer join. The query's own aggregate then
 * adds up the partial totals.
 */
final class PartialAggregates {
  /** What else may fail on a row that the join would have dropped is left until after the join. */
  private static final Set<SqlKind> SAFE =
      Sets.union(
              SqlKind.COMPARISON,
              Set.of(
                  SqlKind.AND,
                  SqlKind.OR,
                  SqlKind.NOT,
                  SqlKind.CASE,
                  SqlKind.SEARCH,
                  SqlKind.LIKE,
                  SqlKind.IS_NULL,
                  SqlKind.IS_NOT_NULL,
                  SqlKind.IS_TRUE,
                  SqlKind.IS_NOT_TRUE,
                  SqlKind.PLUS,
                  SqlKind.MINUS,
                  SqlKind.TIMES,
                  SqlKind.MINUS_PREFIX))
          .immutableCopy();

  /** A call over the leaf's rows. It is a further column of the join graph. */
  private record Partial(
      SqlAggFunction function, RexNode argument, RexNode filter, RelDataType type) {}

  private final JoinGraph graph;
  private final Leaf leaf;
  private final Rex rex;
  private final AggregatePlan plan;
  private final RowAggregates rows;
  private final List<Partial> partials = new ArrayList<>();

  /** The leaf's rows behind a row of the join; NULL if an outer join found none. */
  private final RexNode rowCount;

  private PartialAggregates(JoinQuery query, Aggregate aggregate, Leaf leaf) {
    graph = query.graph();
    this.leaf = leaf;
    rex = query.rex();
    plan = new AggregatePlan(aggregate, graph.outputs(), rex);
    rows = new RowAggregates(plan, rex);
    RelDataType count = rex.count(0).getType();
    partials.add(new Partial(SqlStdOperatorTable.COUNT, rex.count(1), rex.literal(true), count));
    rowCount = new RexInputRef(graph.width(), rex.types().nullable(count));
  }

  /**
   * Empty unless some leaf hides facts from the aggregate, whose calls can be made in two steps.
   */
  static Optional<PartialAggregates> of(JoinQuery query, Predicate<Table> isFact) {
    Aggregate aggregate = query.aggregate();
    if (aggregate == null
        || !aggregate.getAggCallList().stream().allMatch(PartialAggregates::splits)) {
      return Optional.empty();
    }
    ImmutableBitSet aggregated = Rex.columnsOf(query.aggregated());
    return query.graph().leaves().stream()
        .filter(
            leaf -> (leaf.on() != null || leaf.table().isEmpty()) && hasFacts(leaf.rel(), isFact))
        .min(Comparator.comparing(leaf -> !leaf.columns().intersects(aggregated)))
        .map(leaf -> new PartialAggregates(query, aggregate, leaf));
  }

  private static boolean splits(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    return SqlFunctionList.measureOf(call.getAggregation()) == null
        && (call.isDistinct()
            || CellAggregates.IGNORE_REPEATS.contains(kind)
            || Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG).contains(kind));
  }

  private static boolean hasFacts(RelNode node, Predicate<Table> isFact) {
    return SourceTable.scannedBy(node instanceof RestrictedScan rows ? rows.whole() : node)
            .filter(isFact)
            .isPresent()
        || ((JoinGraph.takes(node) || (node instanceof Union all && all.all) || isFullJoin(node))
            && node.getInputs().stream().anyMatch(input -> hasFacts(input, isFact)));
  }

  /** Of a kind whose sides give the same rows each time that they are read. */
  private static boolean isFullJoin(RelNode node) {
    return node instanceof Join join
        && join.getJoinType() == JoinRelType.FULL
        && RexUtil.isDeterministic(join.getCondition())
        && join.getInputs().stream().allMatch(PartialAggregates::isPlain);
  }

  private static boolean isPlain(RelNode node) {
    return (JoinGraph.takes(node) || node instanceof RestrictedScan)
        && node.getInputs().stream().allMatch(PartialAggregates::isPlain);
  }

  Leaf leaf() {
    return leaf;
  }

  /** Call it once, before {@link #grouped}. */
  JoinQuery.Output output() {
    return plan.build(this::rewrite);
  }

  private Result rewrite(AggregateCall call) {
    List<RexNode> arguments = plan.argumentsOf(call);
    RexNode filter = plan.filterOf(call);
    SqlAggFunction function = call.getAggregation();
    if (call.isDistinct()) {
      return rows.rewrite(call);
    }
    return switch (function.getKind()) {
      case COUNT -> count(arguments, filter);
      case SUM -> sum(arguments.get(0), filter);
      case SUM0 -> rows.orZero(sum(arguments.get(0), filter));
      case AVG ->
          rows.average(sum(arguments.get(0), filter), count(arguments, filter), call.getType());
      case MIN, MAX ->
          isOfLeaf(arguments.get(0))
              ? inTwoSteps(function, function, arguments.get(0), filter, value -> value)
              : rows.rewrite(call);
      default -> rows.rewrite(call);
    };
  }

  private Result sum(RexNode argument, @Nullable RexNode filter) {
    SqlAggFunction sum = SqlStdOperatorTable.SUM;
    RexNode wide = rex.widen(argument);
    return isOfLeaf(argument)
        ? inTwoSteps(sum, sum, wide, filter, value -> value)
        : plan.add(
            sum,
            List.of(rex.widen(rex.call(SqlStdOperatorTable.MULTIPLY, wide, repeats()))),
            filter);
  }

  private Result count(List<RexNode> arguments, @Nullable RexNode filter) {
    UnaryOperator<RexNode> once = value -> rex.onlyIf(rex.isNotNull(value), rex.count(1));
    boolean early =
        arguments.size() == 1
            ? isOfLeaf(arguments.get(0))
            : arguments.isEmpty() && filter != null && isOfLeaf(filter);
    return early
        ? inTwoSteps(
            SqlStdOperatorTable.COUNT,
            SqlStdOperatorTable.SUM0,
            arguments.isEmpty() ? rex.count(1) : arguments.get(0),
            filter,
            once)
        : plan.add(
            SqlStdOperatorTable.SUM0,
            List.of(repeats()),
            arguments.stream().map(rex::isNotNull).reduce(filter, rex::both));
  }

  /** How many rows of the query's join a row of this one stands for. */
  private RexNode repeats() {
    return rex.ifElse(rex.isNotNull(rowCount), rowCount, rex.count(1));
  }

  /** {@code ofOneRow} gives what {@code first} would for a single value. */
  private Result inTwoSteps(
      SqlAggFunction first,
      SqlAggFunction then,
      RexNode argument,
      @Nullable RexNode filter,
      UnaryOperator<RexNode> ofOneRow) {
    boolean filtersEarly = filter != null && isOfLeaf(filter);
    RexNode early = filtersEarly ? requireNonNull(rex.both(filter, null)) : rex.literal(true);
    RexNode alone = rex.onlyIf(early, ofOneRow.apply(argument));
    partials.add(new Partial(first, argument, early, alone.getType()));
    RexNode total = new RexInputRef(graph.width() + partials.size() - 1, alone.getType());
    // Beside a row that matches nothing, the argument is worked out once, of NULLs.
    RexNode unmatched =
        Rex.substitute(alone, column -> rex.builder().makeNullLiteral(leaf.ref(column).getType()));
    return plan.add(
        then,
        List.of(leaf.on() == null ? total : rex.ifElse(rex.isNotNull(rowCount), total, unmatched)),
        filtersEarly ? null : filter);
  }

  private boolean isOfLeaf(RexNode value) {
    ImmutableBitSet read = Rex.columnsOf(value);
    boolean keepsAllRows = graph.leaves().size() == 1 && graph.conditions().isEmpty();
    return !read.isEmpty() && leaf.columns().contains(read) && (keepsAllRows || isSafe(value));
  }

  private static boolean isSafe(RexNode value) {
    return !(value instanceof RexCall call)
        || ((call.isA(SAFE) || (call.isA(SqlKind.CAST) && CellTotals.keepsValue(call)))
            && call.getOperands().stream().allMatch(PartialAggregates::isSafe));
  }

  /** The leaf's rows that pass, grouped by some of its columns. {@code planner} plans a node. */
  Joined grouped(List<RexNode> conditions, List<Integer> keys, UnaryOperator<RelNode> planner) {
    List<RexNode> values = new ArrayList<>(keys.stream().map(leaf::ref).toList());
    List<RelDataType> types = new ArrayList<>(RexUtil.types(values));
    List<Integer> columns = new ArrayList<>(keys);
    for (Partial partial : partials) {
      Collections.addAll(values, partial.argument(), partial.filter());
      types.add(rex.types().nullable(partial.type()));
      columns.add(graph.width() + columns.size() - keys.size());
    }
    List<RelNode> sides =
        Refusal.afterAll(
            sidesOf(leaf.rel()),
            side -> {
              RelNode totals =
                  planner.apply(group(leaf.select(side, conditions, values), keys.size()));
              return Rels.projectAs(totals, Rels.columns(totals), rex.types().row(types));
            });
    Joined all =
        new Joined(sides.size() == 1 ? sides.get(0) : LogicalUnion.create(sides, true), columns);
    // A grand total has a row even where the leaf has none.
    return keys.isEmpty()
        ? all.filter(List.of(rex.call(SqlStdOperatorTable.GREATER_THAN, rowCount, rex.count(0))))
        : all;
  }

  private RelNode group(RelNode input, int keys) {
    List<AggregateCall> calls = new ArrayList<>();
    for (Partial partial : partials) {
      int argument = keys + 2 * calls.size();
      calls.add(
          AggregateCall.create(
              SqlParserPos.ZERO,
              partial.function(),
              false,
              false,
              false,
              List.of(),
              partial.argument() instanceof RexLiteral ? List.of() : List.of(argument),
              partial.filter().isAlwaysTrue() ? -1 : argument + 1,
              null,
              RelCollations.EMPTY,
              keys == 0,
              input,
              null,
              null));
    }
    return LogicalAggregate.create(input, List.of(), ImmutableBitSet.range(keys), null, calls);
  }

  /** Nodes whose rows together are this one's. */
  private List<RelNode> sidesOf(RelNode node) {
    if (!isFullJoin(node)) {
      return node instanceof Union ? node.getInputs() : List.of(node);
    }
    Join join = (Join) node;
    int width = join.getLeft().getRowType().getFieldCount();
    List<RexNode> marked = Rels.columns(join.getLeft());
    marked.add(rex.literal(true));
    RelNode ofRight =
        Rels.join(
            Rels.projectUnnamed(join.getLeft(), marked),
            join.getRight(),
            JoinRelType.RIGHT,
            List.of(RexUtil.shift(join.getCondition(), width, 1)));
    List<RexNode> columns = Rels.columns(ofRight);
    RexNode unmatched = rex.call(SqlStdOperatorTable.IS_NULL, columns.remove(width));
    return List.of(
        Rels.join(join.getLeft(), join.getRight(), JoinRelType.LEFT, List.of(join.getCondition())),
        Rels.projectUnnamed(Rels.filter(ofRight, List.of(unmatched)), columns));
  }
}
