package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.api.UnanswerableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Replaces subqueries with joins, the innermost first. An instance serves the expressions of one
 * node, and joins to that node's input the columns that stand for their subqueries.
 */
final class SubqueryJoins extends RexShuttle {
  private final Rex rex;
  private final RelNode input;
  private final Map<RexNode, RexNode> replaced = new HashMap<>();
  private RelNode joined;

  private SubqueryJoins(RelNode input) {
    rex = Rex.of(input);
    this.input = RowLimits.withoutTies(input);
    joined = this.input;
  }

  static RelNode remove(RelNode query) {
    return Rels.transformUp(query, SubqueryJoins::removeFrom);
  }

  private static RelNode removeFrom(RelNode node) {
    if (node instanceof Filter filter && Subquery.isIn(filter.getCondition())) {
      return filtered(filter.getInput(), filter.getCondition());
    } else if (node instanceof Project project
        && project.getProjects().stream().anyMatch(Subquery::isIn)) {
      SubqueryJoins joins = new SubqueryJoins(project.getInput());
      List<RexNode> values = joins.apply(project.getProjects());
      return LogicalProject.create(joins.joined, List.of(), values, node.getRowType(), Set.of());
    } else if (node instanceof Join join && Subquery.isIn(join.getCondition())) {
      return join.getJoinType() == JoinRelType.INNER
          ? filtered(
              Rels.join(join.getLeft(), join.getRight(), JoinRelType.INNER, List.of()),
              join.getCondition())
          : outerJoin(join);
    }
    return node instanceof Correlate lateral ? lateral(lateral) : node;
  }

  /** Plain conditions come first, since they may be those that join the input's tables. */
  private static RelNode filtered(RelNode input, RexNode condition) {
    Rex rex = Rex.of(input);
    List<RexNode> terms = RelOptUtil.conjunctions(withoutUnknown(rex, condition, false));
    SubqueryJoins joins =
        new SubqueryJoins(
            Rels.filter(input, terms.stream().filter(term -> !Subquery.isIn(term)).toList()));
    List<RexNode> rest = new ArrayList<>();
    for (RexNode term : terms.stream().filter(Subquery::isIn).toList()) {
      if (term instanceof RexCall call
          && call.getOperator() instanceof Subquery subquery
          && !subquery.isScalar()) {
        joins.exists(subquery, joins.apply(call.getOperands()), JoinRelType.INNER);
      } else {
        rest.add(term.accept(joins));
      }
    }
    RelNode kept = Rels.filter(joins.joined, rest);
    return Rels.project(kept, Rels.columns(kept, 0, Rels.width(input)));
  }

  /** A condition that keeps the same rows, without the NULL that only IN's result needs. */
  private static RexNode withoutUnknown(Rex rex, RexNode condition, boolean negated) {
    if (condition instanceof RexCall test && test.isA(SqlKind.IS_TRUE) && Subquery.isIn(test)) {
      RexNode plain = withoutUnknown(rex, test.getOperands().get(0), false);
      return negated ? rex.call(SqlStdOperatorTable.IS_TRUE, plain) : plain;
    }
    if (!(condition instanceof RexCall call
        && call.isA(Set.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT)))) {
      return RexUtil.isNullLiteral(condition, true) ? rex.literal(negated) : condition;
    }
    List<RexNode> terms =
        call.getOperands().stream()
            .map(term -> withoutUnknown(rex, term, negated != call.isA(SqlKind.NOT)))
            .toList();
    return switch (call.getKind()) {
      case AND -> rex.and(terms);
      case OR -> rex.or(terms);
      default -> RexUtil.not(terms.get(0));
    };
  }

  /** Each subquery is worked out on the side that it refers to, before the join. */
  private static RelNode outerJoin(Join join) {
    int leftWidth = Rels.width(join.getLeft());
    SubqueryJoins left = new SubqueryJoins(join.getLeft());
    SubqueryJoins right = new SubqueryJoins(join.getRight());
    RexShuttle sides =
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return column.getIndex() < leftWidth
                ? column
                : RexUtil.shift(column, Rels.width(left.joined) - leftWidth);
          }

          @Override
          public RexNode visitCall(RexCall call) {
            if (!(call.getOperator() instanceof Subquery)) {
              return super.visitCall(call);
            }
            ImmutableBitSet columns = Rex.columnsOf(call);
            if (columns.length() <= leftWidth) {
              return call.accept(left);
            } else if (columns.nth(0) < leftWidth) {
              throw new UnanswerableException(
                  "A subquery in the ON of an outer join can refer to only one of its sides. Make it a join of its own.");
            }
            return RexUtil.shift(
                RexUtil.shift(call, -leftWidth).accept(right), Rels.width(left.joined));
          }
        };
    // The first pass settles the left side's width, which the second needs.
    join.getCondition().accept(sides);
    RexNode on = join.getCondition().accept(sides);
    RelNode wide = Rels.join(left.joined, right.joined, join.getJoinType(), List.of(on));
    List<RexNode> values = Rels.columns(wide, 0, leftWidth);
    int first = Rels.width(left.joined);
    values.addAll(Rels.columns(wide, first, first + Rels.width(join.getRight())));
    return Rels.project(wide, values);
  }

  private static RelNode lateral(Correlate lateral) {
    Map<Integer, OuterValue> arguments = new LinkedHashMap<>();
    RexShuttle toArguments =
        new RexShuttle() {
          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            return access.getReferenceExpr() instanceof RexCorrelVariable row
                    && row.id.equals(lateral.getCorrelationId())
                ? arguments.computeIfAbsent(
                    access.getField().getIndex(),
                    column -> new OuterValue(lateral.getCluster(), access.getType()))
                : access;
          }
        };
    RelNode right = Rels.transformUp(lateral.getRight(), node -> node.accept(toArguments));
    SubqueryJoins joins = new SubqueryJoins(lateral.getLeft());
    Map<OuterValue, RexNode> values = new LinkedHashMap<>();
    arguments.forEach((column, argument) -> values.put(argument, Rels.column(joins.input, column)));
    joins.join(joins.decorrelation(values).of(right), values, lateral.getJoinType());
    return Rels.project(joins.joined, Rels.columns(joins.joined, 0, Rels.width(lateral)));
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (!(call.getOperator() instanceof Subquery subquery)) {
      return super.visitCall(call);
    }
    RexNode value = replaced.get(call);
    if (value == null) {
      List<RexNode> operands = apply(call.getOperands());
      value =
          subquery.isScalar()
              ? rex.retype(scalar(subquery, operands), call.getType())
              : exists(subquery, operands, JoinRelType.LEFT);
      replaced.put(call, value);
    }
    return value;
  }

  private RexNode exists(Subquery subquery, List<RexNode> operands, JoinRelType type) {
    Map<OuterValue, RexNode> values = valuesOf(subquery, operands);
    RelNode rows = subquery.rel();
    while (rows instanceof Project) {
      rows = rows.getInput(0);
    }
    TaggedRows found = decorrelation(values).of(remove(rows));
    List<RexNode> columns = new ArrayList<>(List.of(rex.literal(true)));
    columns.addAll(found.tags());
    int marker = join(found.with(Rels.distinct(found.rel(), columns)), values, type);
    return rex.isNotNull(Rels.column(joined, marker));
  }

  private RexNode scalar(Subquery subquery, List<RexNode> operands) {
    Map<OuterValue, RexNode> values = valuesOf(subquery, operands);
    RelNode rows = remove(subquery.rel());
    if (!isOneRow(rows)) {
      Double most = rows.getCluster().getMetadataQuery().getMaxRowCount(rows);
      if (most != null && most <= 1) {
        int first = join(decorrelation(values).of(rows), values, JoinRelType.LEFT);
        return Rels.column(joined, first);
      }
      rows = Rels.totals(rows, Rels.total(rows, SqlStdOperatorTable.SINGLE_VALUE, 0));
    }
    return onlyRow(rows, values).get(0);
  }

  private static boolean isOneRow(RelNode rows) {
    return rows instanceof Project project
        ? !project.containsOver() && isOneRow(project.getInput())
        : rows instanceof Aggregate aggregate && Decorrelation.isTotal(aggregate);
  }

  /** What is made of the totals is worked out after the join, for outer rows with no match too. */
  private List<RexNode> onlyRow(RelNode rows, Map<OuterValue, RexNode> values) {
    if (rows instanceof Project project) {
      List<RexNode> columns = onlyRow(project.getInput(), values);
      RexShuttle outside =
          OuterValue.replacing(argument -> values.getOrDefault(argument, argument));
      return project.getProjects().stream()
          .map(value -> Rex.substitute(value, columns::get).accept(outside))
          .toList();
    }
    Aggregate totals = (Aggregate) rows;
    int first = join(decorrelation(values).groups(totals), values, JoinRelType.LEFT);
    return Decorrelation.totalsFrom(joined, first, totals);
  }

  private static Map<OuterValue, RexNode> valuesOf(Subquery subquery, List<RexNode> operands) {
    Map<OuterValue, RexNode> values = new LinkedHashMap<>();
    subquery.arguments().forEach(argument -> values.put(argument, operands.get(values.size())));
    return values;
  }

  private Decorrelation decorrelation(Map<OuterValue, RexNode> values) {
    int read = Rex.columnsOf(values.values()).length();
    return new Decorrelation(rex, read <= Rels.width(input) ? input : joined, values);
  }

  /** Gives each row those of the subquery that are for it. Returns where their columns start. */
  private int join(TaggedRows rows, Map<OuterValue, RexNode> values, JoinRelType type) {
    int first = Rels.width(joined);
    List<RexNode> on = new ArrayList<>();
    for (OuterValue argument : rows.arguments()) {
      RexNode value = requireNonNull(values.get(argument));
      RexNode tag = RexUtil.shift(rows.tag(argument), first);
      on.add(rex.call(SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, value, tag));
    }
    joined = Rels.join(joined, rows.rel(), type, on);
    LogicalOptimizer.checkSize(joined);
    return first;
  }
}
