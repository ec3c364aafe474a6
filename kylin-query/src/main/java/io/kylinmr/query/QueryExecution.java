package io.kylinmr.query;

import com.google.common.collect.Iterators;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.columnar.Operator;
import io.kylinmr.query.columnar.Program;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.ScanThreads;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.scan.CubeScanner;
import io.kylinmr.query.scan.RowScanner;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** One run of a plan. It holds all that changes as the query runs: the budget and the scanners. */
final class QueryExecution {
  private final Program program;
  private final RelNode rel;
  private final ScanThreads threads;
  private final QueryBudget budget;
  private final List<Operator> inputs = new ArrayList<>();

  QueryExecution(QueryPlan plan, CubeCache cache, QueryBudget budget) {
    program = plan.program();
    rel = plan.rel();
    threads = cache.threads();
    this.budget = budget;
    plan.inputs().forEach(input -> inputs.add(input.open(cache)));
  }

  /** {@code named} has the columns as the query names them. */
  QueryResult run(PlanCompiler compiler, Variables variables, RelDataType named, ResultPage page) {
    List<RelDataType> types = RelOptUtil.getFieldTypeList(rel.getRowType());
    List<List<@Nullable String>> rows;
    Expressions expressions = compiler.expressions().at(variables).within(budget);
    try (Run run = new Run(inputs, expressions, budget, threads)) {
      rows =
          page.take(
              Iterators.transform(program.run(run, compiler, variables), row -> toText(row, types)),
              () -> ResultColumns.of(named, approximateColumns(rel)::get),
              budget);
    }
    List<QueryResult.Scan> scans = new ArrayList<>();
    boolean approximate = false;
    for (Operator input : inputs) {
      if (input instanceof CubeScanner scanner) {
        scans.add(scanner.report());
        approximate |= !scanner.approximateColumns().isEmpty();
      } else if (input instanceof RowScanner scanner) {
        scans.add(scanner.report());
      }
    }
    ImmutableBitSet inexact = approximate ? approximateColumns(rel) : ImmutableBitSet.of();
    return new QueryResult(ResultColumns.of(named, inexact::get), rows, scans, approximate, false);
  }

  private List<@Nullable String> toText(@Nullable Object[] values, List<RelDataType> types) {
    @Nullable String[] texts = new String[types.size()];
    Arrays.setAll(texts, i -> CalciteValues.toText(values[i], types.get(i)));
    budget.countRow();
    return Arrays.asList(texts);
  }

  /** The columns of a node whose values come from a sketch. */
  private ImmutableBitSet approximateColumns(RelNode node) {
    if (node instanceof InputRel input) {
      return inputs.get(input.number()) instanceof CubeScanner scanner
          ? scanner.approximateColumns()
          : ImmutableBitSet.of();
    }
    // The inputs' columns end to end, as a join has them, or on top of each other for a union.
    ImmutableBitSet below = ImmutableBitSet.of();
    int offset = 0;
    for (RelNode input : node.getInputs()) {
      below = below.union(approximateColumns(input).shift(offset));
      offset += node instanceof SetOp ? 0 : input.getRowType().getFieldCount();
    }
    ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
    for (int column = 0; column < node.getRowType().getFieldCount(); column++) {
      if (sourcesOf(node, column).intersects(below)) {
        columns.set(column);
      }
    }
    return columns.build();
  }

  /** The input columns that one of a node's columns is made of. */
  private static ImmutableBitSet sourcesOf(RelNode node, int column) {
    if (node instanceof Project project) {
      return Rex.columnsOf(project.getProjects().get(column));
    } else if (node instanceof Aggregate aggregate) {
      int keys = aggregate.getGroupCount();
      return column < keys
          ? ImmutableBitSet.of(aggregate.getGroupSet().nth(column))
          : ImmutableBitSet.of(aggregate.getAggCallList().get(column - keys).getArgList());
    }
    return ImmutableBitSet.of(column);
  }
}
