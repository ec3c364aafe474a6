package io.kylinmr.query.runtime;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import io.kylinmr.query.sql.LogicalOptimizer;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableInterpretable;
import org.apache.calcite.adapter.enumerable.EnumerableLimit;
import org.apache.calcite.adapter.enumerable.EnumerableLimitSort;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.adapter.enumerable.EnumerableSort;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRules;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQueryBase;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.sql.SqlExplainLevel;
import org.jspecify.annotations.Nullable;

/** Compiles plans over {@link InputRel}s, once for each shape, and runs them. */
public final class PlanCompiler {
  private static final List<RelOptRule> TO_BASIC_OPERATORS =
      List.of(
          CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW,
          CoreRules.AGGREGATE_REDUCE_FUNCTIONS,
          CoreRules.UNION_MERGE,
          CoreRules.FILTER_INTO_JOIN,
          CoreRules.JOIN_CONDITION_PUSH);
  private static final List<RelOptRule> TO_CODE =
      List.of(
          EnumerableRules.ENUMERABLE_PROJECT_RULE,
          EnumerableRules.ENUMERABLE_FILTER_RULE,
          EnumerableRules.ENUMERABLE_CALC_RULE,
          EnumerableRules.ENUMERABLE_JOIN_RULE,
          EnumerableRules.ENUMERABLE_AGGREGATE_RULE,
          EnumerableRules.ENUMERABLE_SORT_RULE,
          EnumerableRules.ENUMERABLE_LIMIT_RULE,
          EnumerableRules.ENUMERABLE_UNION_RULE,
          EnumerableRules.ENUMERABLE_INTERSECT_RULE,
          EnumerableRules.ENUMERABLE_MINUS_RULE,
          EnumerableRules.ENUMERABLE_VALUES_RULE,
          EnumerableRules.ENUMERABLE_WINDOW_RULE);

  /** {@code constants} are objects that the code refers to but that have no Java literal. */
  public record Compiled(Bindable<?> code, Map<String, Object> constants) {
    /** The plan's rows: arrays, or bare values if it has one column. */
    public Enumerable<?> run(
        List<Iterable<@Nullable Object[]>> inputs, Variables variables, QueryBudget budget) {
      Map<String, Object> names = new HashMap<>(constants);
      Meter meter = new Meter(budget);
      names.put(Meter.VARIABLE, meter);
      for (int number = 0; number < inputs.size(); number++) {
        names.put(
            InputRel.variableOf(number),
            Linq4j.asEnumerable(
                Iterables.<@Nullable Object[], @Nullable Object>transform(
                    inputs.get(number),
                    row -> {
                      meter.nextRow();
                      return row.length == 1 ? row[0] : row;
                    })));
      }
      return code.bind(Subroutines.bind(constants, variables.with(names)));
    }
  }

  private final Cache<String, Compiled> plans =
      CacheBuilder.newBuilder()
          .maximumWeight(20_000_000)
          .<String, Compiled>weigher((key, plan) -> 20_000 + key.length())
          .build();

  private final Expressions expressions;

  /** {@code expressions} works out constants. */
  public PlanCompiler(Expressions expressions) {
    this.expressions = expressions;
  }

  public Expressions expressions() {
    return expressions;
  }

  public Compiled prepare(RelNode plan, QueryBudget budget) {
    String shape =
        RelOptUtil.toString(plan, SqlExplainLevel.DIGEST_ATTRIBUTES) + CallTypes.of(plan);
    Compiled compiled = plans.getIfPresent(shape);
    if (compiled == null) {
      compiled = compile(plan, budget);
      plans.put(shape, compiled);
    }
    return compiled;
  }

  private Compiled compile(RelNode plan, QueryBudget budget) {
    ValueLists lists = new ValueLists(Rex.of(plan), expressions);
    RelNode shortened = Rels.transformUp(plan, step -> step.accept(lists));
    boolean large = CodeSize.check(shortened);
    Subroutines parts = new Subroutines(Rex.of(plan), expressions.within(budget), lists);
    RelNode main = large ? Rels.transformUp(shortened, parts::applyTo) : shortened;
    return budget.compile(large, () -> generate(main, lists));
  }

  private static Compiled generate(RelNode plan, ValueLists lists) {
    // Calcite has told only the thread that validated the query.
    RelMetadataQueryBase.THREAD_PROVIDERS.set(JaninoRelMetadataProvider.DEFAULT);
    RelNode keyed =
        Rels.transformUp(LogicalOptimizer.apply(plan, TO_BASIC_OPERATORS), HashKeys::asColumns);
    RelNode logical = Rels.transformUp(keyed, PlanCompiler::correct);
    RelOptPlanner planner = logical.getCluster().getPlanner();
    TO_CODE.forEach(planner::addRule);
    planner.setRoot(
        logical instanceof InputRel
            ? logical
            : planner.changeTraits(
                logical, logical.getTraitSet().replace(EnumerableConvention.INSTANCE).simplify()));
    RelNode physical = LogicalOptimizer.apply(planner.findBestExp(), RelOptRules.CALC_RULES);
    Map<String, Object> constants = new LinkedHashMap<>(lists.sets());
    Bindable<?> code =
        EnumerableInterpretable.toBindable(
            constants,
            null,
            new MeteredCode(Rels.transformUp(physical, PlanCompiler::limitSort)),
            EnumerableRel.Prefer.ARRAY);
    return new Compiled(code, constants);
  }

  private static RelNode correct(RelNode original) {
    RelNode node = original;
    for (RexShuttle correction : Corrections.inOrder(Rex.of(original))) {
      node = node.accept(correction);
    }
    return node;
  }

  /** Tells a sort how few of its rows are wanted. */
  private static RelNode limitSort(RelNode node) {
    return node instanceof EnumerableLimit limit && limit.getInput() instanceof EnumerableSort sort
        ? EnumerableLimitSort.create(
            sort.getInput(), sort.getCollation(), limit.offset, limit.fetch)
        : node;
  }
}
