package io.kylinmr.query.columnar;

import com.google.common.collect.Iterators;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.sql.JoinKey;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Turns nodes into operators, from the leaves up, as far as there is an operator for each. */
final class OperatorPlanner {
  /** A node's operators or, if it or one below it has none, what Calcite is to run. */
  private record Planned(RelNode node, @Nullable Relation relation) {}

  private final Rex rex;
  private final List<Relation> parts;

  private OperatorPlanner(Rex rex, List<Relation> parts) {
    this.rex = rex;
    this.parts = parts;
  }

  /** What is left for Calcite. Its inputs are the relations that this adds to {@code parts}. */
  static RelNode split(RelNode rel, List<Relation> parts) {
    OperatorPlanner planner = new OperatorPlanner(Rex.of(rel), parts);
    return planner.forCalcite(planner.plan(rel));
  }

  private RelNode forCalcite(Planned planned) {
    if (planned.relation() == null) {
      return planned.node();
    }
    parts.add(planned.relation());
    return new InputRel(planned.node().getCluster(), parts.size() - 1, typesOf(planned.node()));
  }

  static List<RelDataType> typesOf(RelNode node) {
    return RelOptUtil.getFieldTypeList(node.getRowType());
  }

  private Planned plan(RelNode node) {
    List<Planned> below = new ArrayList<>();
    List<Relation> inputs = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      Planned planned = plan(input);
      below.add(planned);
      if (planned.relation() != null) {
        inputs.add(planned.relation());
      }
    }
    Relation relation = inputs.size() == below.size() ? relation(node, inputs) : null;
    if (node instanceof Aggregate sets && !inputs.isEmpty()) {
      Aggregate finest = GroupingSets.finest(sets);
      Relation totals = finest == null ? null : AggregatePlanner.plan(finest, inputs.get(0));
      if (finest != null && totals != null) {
        return new Planned(
            GroupingSets.rollUp(sets, forCalcite(new Planned(finest, totals))), null);
      }
    }
    return relation != null
        ? new Planned(node, relation)
        : new Planned(Rels.over(node, below.stream().map(this::forCalcite).toList()), null);
  }

  private @Nullable Relation relation(RelNode node, List<Relation> inputs) {
    if (node instanceof InputRel input) {
      return Relation.of(run -> run.input(input.number()).open(run), typesOf(node), rex);
    } else if (node instanceof Project project
        && project.getProjects().stream().allMatch(RexUtil::isDeterministic)) {
      return project.containsOver()
          ? new WindowPlanner(inputs.get(0)).project(project.getProjects())
          : inputs.get(0).project(project.getProjects());
    } else if (node instanceof Filter filter && isPlain(filter.getCondition())) {
      return inputs.get(0).filter(filter.getCondition());
    } else if (node instanceof Aggregate aggregate) {
      return AggregatePlanner.plan(aggregate, inputs.get(0));
    } else if (node instanceof Sort sort) {
      return sort(sort, inputs.get(0));
    } else if (node instanceof Join join && isPlain(join.getCondition())) {
      return join(join, inputs.get(0), inputs.get(1));
    }
    return node instanceof Union union ? union(union, inputs) : null;
  }

  private static boolean isPlain(RexNode condition) {
    return RexUtil.isDeterministic(condition) && !RexOver.containsOver(condition);
  }

  private @Nullable Relation sort(Sort sort, Relation input) {
    List<Keys.Order> orders = new ArrayList<>();
    for (RelFieldCollation key : sort.getCollation().getFieldCollations()) {
      if (!Vectors.isOrdered(input.types().get(key.getFieldIndex()))) {
        return null;
      }
      boolean nullsFirst = key.nullDirection == RelFieldCollation.NullDirection.FIRST;
      orders.add(
          new Keys.Order(key.getFieldIndex(), key.getDirection().isDescending(), nullsFirst));
    }
    if (Stream.of(sort.offset, sort.fetch)
        .anyMatch(rows -> rows != null && !(rows instanceof RexLiteral))) {
      return null;
    }
    long start = sort.offset == null ? 0 : RexLiteral.longValue(sort.offset);
    long end = sort.fetch == null ? Long.MAX_VALUE : start + RexLiteral.longValue(sort.fetch);
    Operator rows =
        orders.isEmpty() || end == 0
            ? input.over(new Limit(input.source(), start, end)).operator()
            : new Sorting(input.operator(), orders, end);
    return Relation.of(
        start > 0 && !orders.isEmpty() ? new Limit(rows, start, end) : rows, typesOf(sort), rex);
  }

  private @Nullable Relation union(Union union, List<Relation> inputs) {
    List<RelDataType> types = typesOf(union);
    for (Relation input : inputs) {
      for (int i = 0; i < types.size(); i++) {
        if (!haveOneCoding(input.types().get(i), types.get(i))) {
          return null;
        }
      }
    }
    List<Operator> sides = inputs.stream().map(Relation::operator).toList();
    Operator all =
        run -> Iterators.concat(Iterators.transform(sides.iterator(), side -> side.open(run)));
    return Relation.of(union.all ? all : new Aggregation(all, types.size(), List.of()), types, rex);
  }

  private static boolean haveOneCoding(RelDataType left, RelDataType right) {
    NumberCoding coding = NumberCoding.of(left);
    return coding != null
        ? coding.equals(NumberCoding.of(right))
        : SqlTypeUtil.isCharacter(left) && SqlTypeUtil.isCharacter(right);
  }

  private @Nullable Relation join(Join join, Relation left, Relation right) {
    List<EquiJoin.Key> keys = new ArrayList<>();
    List<RexNode> conditions = RelOptUtil.conjunctions(join.getCondition());
    int width = left.columns().size();
    ImmutableBitSet ofLeft = ImmutableBitSet.range(width);
    ImmutableBitSet ofRight = ImmutableBitSet.range(width, width + right.columns().size());
    JoinRelType type = join.getJoinType();
    Relation lefts = type.generatesNullsOnRight() ? left : filtered(left, ofLeft, conditions);
    Relation rights = type.generatesNullsOnLeft() ? right : filtered(right, ofRight, conditions);
    List<RexNode> rest = new ArrayList<>(conditions);
    List<JoinKey> all = JoinKey.allIn(conditions, ofLeft, ofRight);
    boolean anySafe = !all.stream().allMatch(JoinKey::mayFail);
    for (JoinKey found : all) {
      boolean optional = anySafe && found.mayFail();
      EquiJoin.Key key = keyOf(found.guardedBy(conditions, ofLeft, ofRight, rex), width, optional);
      if (key != null) {
        keys.add(key);
        if (!optional) {
          rest.remove(found.condition());
        }
      }
    }
    if (!type.projectsRight()
        || (keys.isEmpty() && !isOneRow(join.getLeft()) && !isOneRow(join.getRight()))) {
      return null;
    }
    Operator joined =
        new EquiJoin(
            new EquiJoin.Side(lefts.operator(), left.types(), type.generatesNullsOnRight()),
            new EquiJoin.Side(rights.operator(), right.types(), type.generatesNullsOnLeft()),
            keys,
            rest.isEmpty() ? null : Expression.of(rex.and(rest), rex));
    return Relation.of(joined, typesOf(join), rex);
  }

  /**
   * Takes out the conditions that read only one side, whose rows they filter. So they guard that
   * side's columns too. The side must be one whose unmatched rows are dropped.
   */
  private Relation filtered(Relation side, ImmutableBitSet columns, List<RexNode> conditions) {
    List<RexNode> own =
        conditions.stream().filter(one -> columns.contains(Rex.columnsOf(one))).toList();
    conditions.removeAll(own);
    return own.isEmpty() ? side : side.filter(RexUtil.shift(rex.and(own), -columns.nextSetBit(0)));
  }

  private static boolean isOneRow(RelNode node) {
    return (node instanceof Project || node instanceof Filter)
        ? isOneRow(node.getInput(0))
        : node instanceof Aggregate total
            && total.getGroupCount() == 0
            && Aggregate.isSimple(total);
  }

  /** Null if the sides' codes would not compare. The first {@code width} columns are the left's. */
  private EquiJoin.@Nullable Key keyOf(JoinKey key, int width, boolean optional) {
    RexNode left = key.left();
    RexNode right = RexUtil.shift(key.right(), -width);
    if (!haveOneCoding(left.getType(), right.getType())) {
      if (!SqlTypeUtil.isExactNumeric(left.getType())
          || !SqlTypeUtil.isExactNumeric(right.getType())
          || left.getType().getScale() != right.getType().getScale()) {
        return null;
      }
      left = rex.widen(left);
      right = rex.widen(right);
    }
    return new EquiJoin.Key(
        Expression.of(left, rex), Expression.of(right, rex), key.matchesNulls(), optional);
  }
}
