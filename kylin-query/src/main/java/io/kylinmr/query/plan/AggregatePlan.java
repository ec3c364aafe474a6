package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.query.plan.JoinQuery.Output;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds the aggregate that replaces a query's: its inputs, its calls, and the results made of
 * those.
 */
final class AggregatePlan {
  private static final Set<SqlAggFunction> COUNTS =
      Set.of(SqlStdOperatorTable.COUNT, SqlStdOperatorTable.SUM0, Operators.COUNT_DISTINCT);

  /** One of the query's columns, from the new aggregate's. */
  interface Result {
    RexNode from(RelNode aggregate);
  }

  private record Call(
      SqlAggFunction function,
      List<Integer> arguments,
      int filter,
      @Nullable AggregateCall original) {}

  private final Aggregate original;
  private final List<RexNode> originalInputs;
  private final Rex rex;
  private final List<RexNode> inputs = new ArrayList<>();
  private final List<Call> calls = new ArrayList<>();

  /** {@code originalInputs} are the query's aggregate's input columns, over the join graph. */
  AggregatePlan(Aggregate original, List<RexNode> originalInputs, Rex rex) {
    this.original = original;
    this.originalInputs = originalInputs;
    this.rex = rex;
    original.getGroupSet().forEach(key -> inputs.add(originalInputs.get(key)));
  }

  boolean hasNoRows() {
    RelMetadataQuery facts = original.getCluster().getMetadataQuery();
    return RelMdUtil.isRelDefinitelyEmpty(facts, original.getInput())
        || JoinGraph.of(original.getInput()).leaves().stream()
            .anyMatch(
                leaf -> leaf.on() == null && RelMdUtil.isRelDefinitelyEmpty(facts, leaf.rel()));
  }

  List<RexNode> argumentsOf(AggregateCall call) {
    return call.getArgList().stream().map(originalInputs::get).toList();
  }

  @Nullable RexNode filterOf(AggregateCall call) {
    return call.hasFilter() ? originalInputs.get(call.filterArg) : null;
  }

  Result add(SqlAggFunction function, List<RexNode> arguments, @Nullable RexNode filter) {
    List<Integer> columns = arguments.stream().map(this::input).toList();
    return add(new Call(function, columns, filterInput(filter), null));
  }

  /** The query's own call, without DISTINCT. */
  Result keep(AggregateCall call) {
    return keep(call, call.getAggregation(), List.of());
  }

  /** The same with another function, and more arguments. */
  Result keep(AggregateCall call, SqlAggFunction function, List<RexNode> more) {
    List<Integer> columns =
        Stream.concat(call.getArgList().stream().map(this::moved), more.stream().map(this::input))
            .toList();
    int filter = filterInput(filterOf(call));
    List<RelFieldCollation> order =
        call.getCollation().getFieldCollations().stream()
            .map(key -> key.withFieldIndex(moved(key.getFieldIndex())))
            .toList();
    return add(new Call(function, columns, filter, call.withCollation(RelCollations.of(order))));
  }

  /**
   * The new position of an input column. A key keeps its own even if it equals another, since
   * GROUPING refers to keys by position.
   */
  private int moved(int originalInput) {
    int key = original.getGroupSet().indexOf(originalInput);
    return key >= 0 ? key : input(originalInputs.get(originalInput));
  }

  private int filterInput(@Nullable RexNode filter) {
    return filter == null ? -1 : input(requireNonNull(rex.both(filter, null)));
  }

  private int input(RexNode expression) {
    // An argument must not reuse a key's column, which some grouping sets make NULL.
    int found = inputs.lastIndexOf(expression);
    if (found < original.getGroupCount()) {
      inputs.add(expression);
      return inputs.size() - 1;
    }
    return found;
  }

  private Result add(Call call) {
    if (!calls.contains(call)) {
      calls.add(call);
    }
    int column = original.getGroupCount() + calls.indexOf(call);
    return aggregate -> Rels.column(aggregate, column);
  }

  /** {@code rewrite} gives the result of each of the query's calls. */
  Output build(Function<AggregateCall, Result> rewrite) {
    List<Result> results = original.getAggCallList().stream().map(rewrite).toList();
    if (inputs.isEmpty()) {
      inputs.add(rex.literal(true));
    }
    return new Output(inputs, input -> aggregate(input, results));
  }

  private RelNode aggregate(RelNode input, List<Result> results) {
    int keys = original.getGroupCount();
    List<ImmutableBitSet> sets = new ArrayList<>();
    for (ImmutableBitSet set : original.getGroupSets()) {
      sets.add(ImmutableBitSet.of(Lists.transform(set.asList(), original.getGroupSet()::indexOf)));
    }
    List<AggregateCall> functions = calls.stream().map(call -> toCalcite(call, input)).toList();
    Aggregate grouped =
        LogicalAggregate.create(input, List.of(), ImmutableBitSet.range(keys), sets, functions);
    RelNode aggregate = keys > 0 && grouped.hasEmptyGroup() ? withGrandTotal(grouped) : grouped;
    List<RexNode> values = Rels.columns(aggregate, 0, keys);
    results.forEach(result -> values.add(result.from(aggregate)));
    return Rels.projectAs(aggregate, values, original.getRowType());
  }

  /** The grouping set () has a row even where the input has none, which Calcite leaves out. */
  private RelNode withGrandTotal(Aggregate aggregate) {
    RelNode oneRow = LogicalValues.createOneRow(aggregate.getCluster());
    RelNode padded = Rels.join(aggregate, oneRow, JoinRelType.RIGHT, List.of());
    List<RexNode> values = Rels.columns(padded, 0, aggregate.getRowType().getFieldCount());
    int column = aggregate.getGroupCount();
    for (AggregateCall call : aggregate.getAggCallList()) {
      RexNode value = values.get(column);
      boolean grouping = call.getAggregation().getKind() == SqlKind.GROUPING;
      if (grouping || COUNTS.contains(call.getAggregation())) {
        long ofNoRows = grouping ? (1L << call.getArgList().size()) - 1 : 0;
        RexNode fallback = rex.builder().makeLiteral(ofNoRows, value.getType(), true);
        values.set(column, rex.ifElse(rex.isNotNull(value), value, fallback));
      }
      column++;
    }
    return Rels.projectUnnamed(padded, values);
  }

  private AggregateCall toCalcite(Call call, RelNode input) {
    AggregateCall kept = call.original();
    return AggregateCall.create(
        SqlParserPos.ZERO,
        call.function(),
        false,
        false,
        kept != null && kept.ignoreNulls(),
        kept == null ? List.of() : kept.rexList,
        call.arguments(),
        call.filter(),
        null,
        kept == null ? RelCollations.EMPTY : kept.getCollation(),
        original.hasEmptyGroup(),
        input,
        null,
        null);
  }
}
