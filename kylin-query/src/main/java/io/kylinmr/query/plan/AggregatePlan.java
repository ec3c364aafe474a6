package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.runtime.Operators;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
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

  /** {@code originalInputs} are the query's aggregate's input columns, over the block. */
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
    return add(
        new Call(
            function, arguments.stream().map(this::input).toList(), filterInput(filter), null));
  }

  /** The query's own call, without DISTINCT. */
  Result keep(AggregateCall call) {
    return keep(call, call.getAggregation(), List.of());
  }

  /** The same with another function, and more arguments. */
  Result keep(AggregateCall call, SqlAggFunction function, List<RexNode> more) {
    return add(
        new Call(
            function,
            Stream.concat(
                    call.getArgList().stream().map(this::moved), more.stream().map(this::input))
                .toList(),
            filterInput(filterOf(call)),
            call.withCollation(
                RelCollations.of(
                    call.getCollation().getFieldCollations().stream()
                        .map(order -> order.withFieldIndex(moved(order.getFieldIndex())))
                        .toList()))));
  }

  /** GROUPING names keys by their place, so a key must not be taken for an equal one. */
  private int moved(int originalInput) {
    int key = original.getGroupSet().indexOf(originalInput);
    return key >= 0 ? key : input(originalInputs.get(originalInput));
  }

  private int filterInput(@Nullable RexNode filter) {
    return filter == null ? -1 : input(requireNonNull(rex.both(filter, null)));
  }

  private int input(RexNode expression) {
    // Not among the keys, which some grouping sets make NULL.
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
    return aggregate -> rex.builder().makeInputRef(aggregate, column);
  }

  /** {@code rewrite} gives the result of each of the query's calls. */
  Output build(Function<AggregateCall, Result> rewrite) {
    List<Result> results = original.getAggCallList().stream().map(rewrite).toList();
    if (inputs.isEmpty()) {
      inputs.add(rex.builder().makeLiteral(true));
    }
    return new Output(
        inputs,
        input -> {
          int keys = original.getGroupCount();
          List<ImmutableBitSet> sets =
              original.getGroupSets().stream()
                  .map(
                      set ->
                          ImmutableBitSet.of(
                              set.asList().stream().map(original.getGroupSet()::indexOf).toList()))
                  .toList();
          Aggregate grouped =
              LogicalAggregate.create(
                  input,
                  List.of(),
                  ImmutableBitSet.range(keys),
                  sets,
                  calls.stream().map(call -> toCalcite(call, input)).toList());
          RelNode aggregate =
              keys > 0 && grouped.hasEmptyGroup() ? withGrandTotal(grouped) : grouped;
          List<RexNode> values =
              new ArrayList<>(
                  rex.builder().identityProjects(aggregate.getRowType()).subList(0, keys));
          results.forEach(result -> values.add(result.from(aggregate)));
          return rex.projectAs(aggregate, values, original.getRowType());
        });
  }

  /** The grouping set () has a row even where the input has none, which Calcite leaves out. */
  private RelNode withGrandTotal(Aggregate aggregate) {
    RelNode padded =
        LogicalJoin.create(
            LogicalValues.createOneRow(aggregate.getCluster()),
            aggregate,
            List.of(),
            rex.builder().makeLiteral(true),
            Set.of(),
            JoinRelType.LEFT);
    List<RexNode> values =
        new ArrayList<>(Util.skip(rex.builder().identityProjects(padded.getRowType())));
    int column = aggregate.getGroupCount();
    for (AggregateCall call : aggregate.getAggCallList()) {
      RexNode value = values.get(column);
      boolean grouping = call.getAggregation().getKind() == SqlKind.GROUPING;
      if (grouping || COUNTS.contains(call.getAggregation())) {
        long ofNoRows = grouping ? (1L << call.getArgList().size()) - 1 : 0;
        values.set(
            column,
            rex.choose(
                rex.call(SqlStdOperatorTable.IS_NOT_NULL, value),
                value,
                rex.builder().makeLiteral(ofNoRows, value.getType(), true)));
      }
      column++;
    }
    return rex.project(padded, values);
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
