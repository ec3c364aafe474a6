package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.api.UnanswerableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a subquery to give its rows for all outer rows at once, as {@link TaggedRows} rows. Tags
 * come from a column that the subquery equates with an argument, or else from a join to the
 * arguments' distinct values. There may be rows for values that no outer row has.
 *
 * @param values what each argument stands for, over {@code outer}. Other arguments are those of an
 *     enclosing subquery, and count as constants here
 */
record Decorrelation(Rex rex, RelNode outer, Map<OuterValue, RexNode> values) {
  TaggedRows of(RelNode node) {
    if (!isCorrelated(node)) {
      return new TaggedRows(node, List.of());
    } else if (node instanceof Filter filter) {
      return filter(of(filter.getInput()), filter);
    } else if (node instanceof Project project) {
      TaggedRows input = tagged(of(project.getInput()), argumentsIn(project));
      return input.project(project.getProjects().stream().map(input::resolve).toList());
    } else if (node instanceof Aggregate aggregate && isTotal(aggregate)) {
      return total(aggregate);
    } else if (node instanceof Aggregate aggregate && !aggregate.hasEmptyGroup()) {
      return groups(aggregate);
    } else if (node instanceof Aggregate) {
      throw new UnanswerableException(
          "A correlated subquery cannot have grouping sets with a grand total. Add that with UNION ALL.");
    } else if (node instanceof Sort sort) {
      TaggedRows input = of(sort.getInput());
      return input.with(RowLimits.byRowNumber(sort, input.rel(), input.tags()));
    } else if (node instanceof SetOp operation) {
      return setOperation(operation);
    } else if (node instanceof Join join) {
      return join(join);
    }
    throw refusal();
  }

  static UnanswerableException refusal() {
    return new UnanswerableException(
        "The query has a correlated subquery that cannot be made a join. Write it as one.");
  }

  private boolean isCorrelated(RelNode node) {
    return !argumentsIn(node).isEmpty() || node.getInputs().stream().anyMatch(this::isCorrelated);
  }

  private List<OuterValue> argumentsIn(RelNode node) {
    return OuterValue.in(node).stream().filter(values::containsKey).toList();
  }

  private TaggedRows filter(TaggedRows input, Filter filter) {
    List<OuterValue> missing =
        argumentsIn(filter).stream().filter(used -> !input.arguments().contains(used)).toList();
    List<RexNode> terms = RelOptUtil.conjunctions(filter.getCondition());
    Map<OuterValue, RexNode> equated = new LinkedHashMap<>();
    List<RexNode> rest = new ArrayList<>();
    for (RexNode term : terms) {
      OuterValue argument =
          missing.stream()
              .filter(some -> !equated.containsKey(some) && equalOf(some, term) != null)
              .findFirst()
              .orElse(null);
      if (argument == null) {
        rest.add(term);
      } else {
        RexNode equal = requireNonNull(equalOf(argument, term));
        equated.put(argument, equal);
        rest.add(rex.isNotNull(equal));
      }
    }
    boolean enough = equated.size() == missing.size();
    TaggedRows rows =
        enough
            ? new TaggedRows(
                Rels.append(input.rel(), List.copyOf(equated.values())),
                union(input.arguments(), equated.keySet()))
            : tagged(input, missing);
    return rows.with(
        Rels.filter(rows.rel(), (enough ? rest : terms).stream().map(rows::resolve).toList()));
  }

  /** What a condition equates the argument with, if that has its type and no argument. */
  private static @Nullable RexNode equalOf(OuterValue argument, RexNode condition) {
    if (!(condition instanceof RexCall call
        && call.isA(SqlKind.EQUALS)
        && call.getOperands().contains(argument))) {
      return null;
    }
    RexNode other = call.getOperands().get(1 - call.getOperands().indexOf(argument));
    return SqlTypeUtil.equalSansNullability(other.getType(), argument.getType())
            && RexUtil.isDeterministic(other)
            && !RexUtil.find(SqlKind.DYNAMIC_PARAM).contains(other)
        ? other
        : null;
  }

  /** The same rows with tags for these arguments too, and so repeated for each of their values. */
  private TaggedRows tagged(TaggedRows rows, Collection<OuterValue> wanted) {
    if (rows.arguments().containsAll(wanted)) {
      return rows;
    }
    TaggedRows all = domain(union(rows.arguments(), wanted));
    RelNode joined = Rels.join(rows.rel(), all.rel(), JoinRelType.INNER, sameTags(rows, all));
    List<RexNode> columns = rows.columns();
    columns.addAll(Rels.columns(joined, Rels.width(rows.rel()), Rels.width(joined)));
    return all.with(Rels.project(joined, columns));
  }

  /** The distinct values of some arguments, as rows of nothing but tags. */
  private TaggedRows domain(List<OuterValue> arguments) {
    RelNode distinct =
        Rels.distinct(
            outer,
            arguments.stream().map(argument -> requireNonNull(values.get(argument))).toList());
    if (isRandom(distinct)) {
      throw new UnanswerableException(
          "The query has a subquery that is correlated with random rows. Write it as a join.");
    }
    return new TaggedRows(distinct, arguments);
  }

  private static boolean isRandom(RelNode node) {
    return (node instanceof Project project
            && !project.getProjects().stream().allMatch(RexUtil::isDeterministic))
        || (node instanceof Filter filter && !RexUtil.isDeterministic(filter.getCondition()))
        || (node instanceof Join join && !RexUtil.isDeterministic(join.getCondition()))
        || node.getInputs().stream().anyMatch(Decorrelation::isRandom);
  }

  private List<RexNode> sameTags(TaggedRows left, TaggedRows right) {
    List<RexNode> same = new ArrayList<>();
    for (OuterValue argument : left.arguments()) {
      if (right.arguments().contains(argument)) {
        RexNode other = RexUtil.shift(right.tag(argument), Rels.width(left.rel()));
        same.add(rex.call(SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, left.tag(argument), other));
      }
    }
    return same;
  }

  static boolean isTotal(Aggregate aggregate) {
    return aggregate.getGroupCount() == 0 && aggregate.getGroupSets().size() == 1;
  }

  /** Groups by the tags too. So an outer row for which there is no input gets no row. */
  TaggedRows groups(Aggregate aggregate) {
    TaggedRows input = of(aggregate.getInput());
    if (input.arguments().isEmpty()) {
      return input.with(aggregate);
    }
    ImmutableBitSet tags = ImmutableBitSet.range(input.width(), Rels.width(input.rel()));
    List<ImmutableBitSet> sets =
        aggregate.getGroupSets().stream()
            .map(tags::union)
            .sorted(ImmutableBitSet.ORDERING)
            .toList();
    List<AggregateCall> calls = new ArrayList<>();
    boolean hadTotal = aggregate.hasEmptyGroup();
    for (AggregateCall call : aggregate.getAggCallList()) {
      calls.add(call.adaptTo(input.rel(), call.getArgList(), call.filterArg, hadTotal, false));
    }
    RelNode grouped =
        LogicalAggregate.create(
            input.rel(), List.of(), aggregate.getGroupSet().union(tags), sets, calls);
    int keys = aggregate.getGroupCount();
    List<RexNode> columns = Rels.columns(grouped, 0, keys);
    columns.addAll(Rels.columns(grouped, keys + tags.cardinality(), Rels.width(grouped)));
    columns.addAll(Rels.columns(grouped, keys, keys + tags.cardinality()));
    return input.with(Rels.project(grouped, columns));
  }

  /** An aggregate without keys has a row even where it has no input. */
  private TaggedRows total(Aggregate aggregate) {
    TaggedRows groups = groups(aggregate);
    TaggedRows all = domain(groups.arguments());
    RelNode joined = Rels.join(all.rel(), groups.rel(), JoinRelType.LEFT, sameTags(all, groups));
    List<RexNode> columns = new ArrayList<>(totalsFrom(joined, Rels.width(all.rel()), aggregate));
    columns.addAll(all.tags());
    return all.with(Rels.project(joined, columns));
  }

  /** An aggregate's columns after a left join. Those that are never NULL are counts. */
  static List<RexNode> totalsFrom(RelNode joined, int first, Aggregate aggregate) {
    Rex rex = Rex.of(joined);
    List<RexNode> totals = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      RexNode total = Rels.column(joined, first + totals.size());
      RelDataType type = call.getType();
      totals.add(
          type.isNullable()
              ? total
              : rex.call(
                  type,
                  SqlStdOperatorTable.CASE,
                  rex.call(SqlStdOperatorTable.IS_NULL, total),
                  rex.builder().makeZeroLiteral(type),
                  rex.retype(total, type)));
    }
    return totals;
  }

  private TaggedRows setOperation(SetOp operation) {
    List<TaggedRows> inputs = operation.getInputs().stream().map(this::of).toList();
    List<OuterValue> all =
        inputs.stream().flatMap(input -> input.arguments().stream()).distinct().toList();
    List<RelNode> alike = new ArrayList<>();
    for (TaggedRows input : inputs) {
      TaggedRows rows = tagged(input, all);
      List<RexNode> columns = rows.columns();
      all.forEach(argument -> columns.add(rows.tag(argument)));
      alike.add(Rels.project(rows.rel(), columns));
    }
    return new TaggedRows(operation.copy(operation.getTraitSet(), alike), all);
  }

  /** A side whose rows are kept without a match needs all the tags. */
  private TaggedRows join(Join join) {
    JoinRelType type = join.getJoinType();
    if (type == JoinRelType.INNER && !argumentsIn(join).isEmpty()) {
      RelNode product = Rels.join(join.getLeft(), join.getRight(), type, List.of());
      return of(Rels.filter(product, List.of(join.getCondition())));
    }
    TaggedRows first = of(join.getLeft());
    TaggedRows second = of(join.getRight());
    List<OuterValue> all = union(union(first.arguments(), second.arguments()), argumentsIn(join));
    TaggedRows left = type.generatesNullsOnRight() ? tagged(first, all) : first;
    TaggedRows right = type.generatesNullsOnLeft() ? tagged(second, all) : second;
    int offset = Rels.width(left.rel());
    Predicate<OuterValue> fromLeft =
        argument -> type != JoinRelType.RIGHT && left.arguments().contains(argument);
    Function<OuterValue, RexNode> tag =
        argument ->
            fromLeft.test(argument)
                ? left.tag(argument)
                : RexUtil.shift(right.tag(argument), offset);
    List<RexNode> on = new ArrayList<>(sameTags(left, right));
    on.add(
        RexUtil.shift(join.getCondition(), left.width(), left.arguments().size())
            .accept(OuterValue.replacing(used -> all.contains(used) ? tag.apply(used) : used)));
    RelNode joined = Rels.join(left.rel(), right.rel(), type, on);
    UnaryOperator<RexNode> above = column -> Rex.substitute(column, i -> Rels.column(joined, i));
    List<RexNode> columns = Rels.columns(joined, 0, left.width());
    columns.addAll(Rels.columns(joined, offset, offset + right.width()));
    for (OuterValue argument : all) {
      RexNode value = above.apply(tag.apply(argument));
      if (type == JoinRelType.FULL) {
        RexNode fromRight = above.apply(RexUtil.shift(right.tag(argument), offset));
        value = rex.call(SqlStdOperatorTable.COALESCE, value, fromRight);
      }
      columns.add(value);
    }
    return new TaggedRows(Rels.project(joined, columns), all);
  }

  private static List<OuterValue> union(
      Collection<OuterValue> first, Collection<OuterValue> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
