package io.kylinmr.query.sql;

import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.query.api.QueryLimitException;
import java.util.List;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.RelBuilder;

/**
 * Turns subqueries into joins, and moves filters and aggregates down to where a cube can take them.
 */
public final class LogicalOptimizer {
  private static final int MAX_STEPS = 10_000;

  /** Calcite's own also takes a window into each side, and columns out of an EXCEPT ALL. */
  private static final RelOptRule PROJECT_INTO_UNION =
      CoreRules.PROJECT_SET_OP_TRANSPOSE
          .config
          .withOperandSupplier(
              top ->
                  top.operand(LogicalProject.class)
                      .predicate(project -> !project.containsOver() && !hasArray(project))
                      .oneInput(input -> input.operand(Union.class).anyInputs()))
          .toRule();

  private static final List<RelOptRule> DOWNWARDS =
      List.of(
          CoreRules.FILTER_PROJECT_TRANSPOSE,
          CoreRules.FILTER_AGGREGATE_TRANSPOSE,
          CoreRules.FILTER_SET_OP_TRANSPOSE,
          PROJECT_INTO_UNION);

  private LogicalOptimizer() {}

  /** That of INTERSECT_COUNT, which must stay a constant beside its aggregate. */
  private static boolean hasArray(Project project) {
    return RexUtil.types(project.getProjects()).stream().anyMatch(SqlTypeUtil::isArray);
  }

  /** Every query passes here, so this is where its caller's rules are put in. */
  public static RelNode optimize(RelNode query, VisibleTables visible) {
    return RowRules.apply(ComputedNames.writeOut(optimize(query), visible), visible.restrictions());
  }

  /** The computed columns that {@link #optimize(RelNode, VisibleTables)} would write out. */
  public static List<ComputedColumn> computedIn(RelNode query, VisibleTables visible) {
    return ComputedNames.namedIn(optimize(query), visible);
  }

  private static RelNode optimize(RelNode query) {
    RelNode joined = RowLimits.withinInt(DeviationOfSums.expand(SubqueryJoins.remove(query)));
    // Most queries have nothing to move, and looking costs more than the rest of their planning.
    if (joined.equals(query) && isOneSelect(query)) {
      return query;
    }
    RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(query.getCluster(), null);
    if (!RelOptUtil.getVariablesUsed(joined).isEmpty()) {
      throw Decorrelation.refusal();
    }
    return new RelFieldTrimmer(null, builder).trim(apply(joined, DOWNWARDS));
  }

  /** A correlated subquery may repeat all that encloses it, so nesting multiplies a plan's size. */
  static void checkSize(RelNode plan) {
    if (stepsOf(plan) > MAX_STEPS) {
      throw new QueryLimitException(
          "The query has more than %d steps once its subqueries are made joins. Nest fewer, or split it."
              .formatted(MAX_STEPS));
    }
  }

  private static int stepsOf(RelNode node) {
    int steps = 1;
    for (RelNode input : node.getInputs()) {
      steps += steps > MAX_STEPS ? 0 : stepsOf(input);
    }
    return steps;
  }

  public static RelNode apply(RelNode rel, List<RelOptRule> rules) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder().addRuleCollection(rules).build(),
            null,
            true,
            null,
            RelOptCostImpl.FACTORY);
    planner.setRoot(rel);
    return planner.findBestExp();
  }

  private static boolean isOneSelect(RelNode query) {
    RelNode node = query;
    while (node instanceof Sort || (node instanceof Project && isPlain(node))) {
      node = node.getInput(0);
    }
    if (node instanceof Filter having
        && isPlain(having)
        && having.getInput() instanceof Aggregate) {
      node = having.getInput();
    }
    return isJoinOfTables(node instanceof Aggregate ? node.getInput(0) : node);
  }

  private static boolean isJoinOfTables(RelNode node) {
    return isPlain(node) && node.getInputs().stream().allMatch(LogicalOptimizer::isJoinOfTables);
  }

  private static boolean isPlain(RelNode node) {
    if (node instanceof Project project) {
      return !project.containsOver();
    } else if (node instanceof Filter filter) {
      return !filter.containsOver() && RexUtil.isDeterministic(filter.getCondition());
    } else if (node instanceof Join join) {
      return join.getJoinType() != JoinRelType.FULL && RexUtil.isDeterministic(join.getCondition());
    }
    return node instanceof TableScan;
  }
}
