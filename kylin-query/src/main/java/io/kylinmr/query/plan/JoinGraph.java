package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.ComputedNames;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SafeExpressions;
import io.kylinmr.query.sql.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins, filters and projections with their nesting taken out: the product of the inner leaves,
 * then each outer leaf in turn, then the conditions. Expressions number all the leaves' columns end
 * to end.
 *
 * @param rules those of the conditions that drop the rows which its caller may not see
 */
record JoinGraph(
    List<Leaf> leaves,
    List<RexNode> conditions,
    List<RexNode> outputs,
    int width,
    List<RexNode> rules) {
  private static final int MAX_EXPRESSION_NODES = 1_000_000;

  /** A table or a subquery. {@code on} is null unless it is the right side of a left join. */
  record Leaf(RelNode rel, int offset, @Nullable List<RexNode> on) {
    Optional<Table> table() {
      return SourceTable.scannedBy(rel);
    }

    Leaf asInner() {
      return new Leaf(rel, offset, null);
    }

    boolean scans(Table other) {
      return table().filter(own -> own.name().equals(other.name())).isPresent();
    }

    ImmutableBitSet columns() {
      return ImmutableBitSet.range(offset, offset + rel.getRowType().getFieldCount());
    }

    /** Its columns that some expressions read. */
    List<Integer> usedBy(Iterable<RexNode> expressions) {
      return Rex.columnsOf(expressions).intersect(columns()).asList();
    }

    /** Values of those of its rows that pass. {@code rows} is the leaf, or has the same columns. */
    RelNode select(RelNode rows, List<RexNode> conditions, List<RexNode> values) {
      RexShuttle own =
          new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
              return Rex.of(rows)
                  .retype(Rels.column(rows, column.getIndex() - offset), column.getType());
            }
          };
      return Rels.projectUnnamed(Rels.filter(rows, own.apply(conditions)), own.apply(values));
    }

    RexInputRef ref(int index) {
      RelDataType type = rel.getRowType().getFieldList().get(index - offset).getType();
      return new RexInputRef(index, on == null ? type : Rex.of(rel).types().nullable(type));
    }
  }

  /** Whether a node belongs in a join graph, as opposed to being one of its leaves. */
  static boolean takes(RelNode node) {
    if (node instanceof Project project) {
      return !project.containsOver()
          && project.getProjects().stream().allMatch(RexUtil::isDeterministic);
    } else if (node instanceof Filter filter) {
      return !filter.containsOver() && RexUtil.isDeterministic(filter.getCondition());
    } else if (node instanceof Join join) {
      return Set.of(JoinRelType.INNER, JoinRelType.LEFT, JoinRelType.RIGHT)
              .contains(join.getJoinType())
          && RexUtil.isDeterministic(join.getCondition());
    }
    return node instanceof TableScan;
  }

  static JoinGraph of(RelNode top) {
    Flattener flattener = new Flattener(Rex.of(top));
    List<RexNode> outputs = flattener.flatten(top);
    JoinGraph graph =
        new JoinGraph(flattener.leaves, flattener.conditions, outputs, flattener.width, List.of());
    return RuleJoins.apply(ImpliedJoins.merge(graph, flattener.implied));
  }

  /** Whether a condition must wait until the rules have been applied, as it could fail on a row. */
  boolean holdsBack(RexNode condition) {
    return !rules.isEmpty() && !rules.contains(condition) && !SafeExpressions.isSafe(condition);
  }

  /** The conditions of those leaves that are joined by a left join. */
  static List<RexNode> onConditions(List<Leaf> leaves) {
    return leaves.stream()
        .flatMap(leaf -> Stream.ofNullable(leaf.on()))
        .flatMap(List::stream)
        .toList();
  }

  /** Whether no row can pass. Calcite then drops the other conditions, even those of the joins. */
  boolean isContradictory(Expressions constants) {
    return conditions.stream()
        .anyMatch(
            condition ->
                Rex.columnsOf(condition).isEmpty()
                    && !Objects.equals(constants.evaluate(condition), true));
  }

  private static final class Flattener {
    private final Rex rex;
    private final List<Leaf> leaves = new ArrayList<>();
    private final List<RexNode> conditions = new ArrayList<>();
    private final List<Integer> implied = new ArrayList<>();
    private int width;

    Flattener(Rex rex) {
      this.rex = rex;
    }

    List<RexNode> flatten(RelNode node) {
      if (!takes(node) || node instanceof TableScan) {
        return addLeaf(node, null);
      } else if (node instanceof Project project) {
        List<RexNode> inputs = flatten(project.getInput());
        return project.getProjects().stream().map(expression -> over(expression, inputs)).toList();
      } else if (node instanceof Filter filter) {
        List<RexNode> inputs = flatten(filter.getInput());
        conditions.addAll(conjuncts(filter.getCondition(), inputs));
        return inputs;
      }
      Join join = (Join) node;
      boolean swapped = join.getJoinType() == JoinRelType.RIGHT;
      List<RexNode> on = join.getJoinType() == JoinRelType.INNER ? conditions : new ArrayList<>();
      List<RexNode> kept = flatten(swapped ? join.getRight() : join.getLeft());
      RelNode otherSide = swapped ? join.getLeft() : join.getRight();
      List<RexNode> other =
          join.getJoinType() == JoinRelType.INNER
              ? flatten(otherSide)
              : flattenOuter(otherSide, on);
      List<RexNode> all =
          Stream.concat((swapped ? other : kept).stream(), (swapped ? kept : other).stream())
              .toList();
      on.addAll(conjuncts(join.getCondition(), all));
      if (join.getJoinType() == JoinRelType.INNER) {
        return all;
      }
      Leaf optional = leaves.get(leaves.size() - 1);
      if (ComputedNames.made(join)) {
        implied.add(optional.offset());
      }
      List<RexNode> padded =
          other.stream().map(value -> nullIfUnmatched(value, optional, on)).toList();
      return Stream.concat((swapped ? padded : kept).stream(), (swapped ? kept : padded).stream())
          .toList();
    }

    /** A computed column such as COALESCE(x, 0) is NULL too where its table has no row. */
    private RexNode nullIfUnmatched(RexNode value, Leaf optional, List<RexNode> on) {
      if (isColumnOrCast(value) || isNullOfNulls(value, optional)) {
        return value;
      }
      for (int column : optional.usedBy(on)) {
        if (Strong.isNotTrue(rex.and(on), ImmutableBitSet.of(column))) {
          return rex.onlyIf(rex.isNotNull(optional.ref(column)), value);
        }
      }
      throw new UnanswerableException(
          "A computed column on the optional side of an outer join needs a key in that join's ON. Join on a column of its table, or write the column out.");
    }

    private boolean isNullOfNulls(RexNode value, Leaf optional) {

      if (Strong.isNull(value, optional.columns())) {
        return true;
      }
      // Calcite does not know that of most functions.
      RexNode ofNulls =
          Rex.substitute(
              value, column -> rex.builder().makeNullLiteral(optional.ref(column).getType()));
      List<RexNode> result = new ArrayList<>();
      requireNonNull(optional.rel().getCluster().getPlanner().getExecutor())
          .reduce(rex.builder(), List.of(ofNulls), result);
      return RexUtil.isNull(result.get(0));
    }

    /**
     * Flattens the optional side of an outer join. Only columns and casts can be moved above the
     * join, since they are NULL when their input is; and a table's own computed columns.
     */
    private List<RexNode> flattenOuter(RelNode node, List<RexNode> on) {
      if (node instanceof Project project
          && (project.getProjects().stream().allMatch(Flattener::isColumnOrCast)
              || (ComputedNames.made(project) && !(project.getInput() instanceof Join)))) {
        List<RexNode> inputs = flattenOuter(project.getInput(), on);
        return project.getProjects().stream()
            .map(expression -> nullable(over(expression, inputs)))
            .toList();
      } else if (node instanceof Filter filter && takes(filter)) {
        List<RexNode> inputs = flattenOuter(filter.getInput(), on);
        on.addAll(conjuncts(filter.getCondition(), inputs));
        return inputs;
      }
      return addLeaf(node, on);
    }

    private static boolean isColumnOrCast(RexNode expression) {
      return expression instanceof RexInputRef
          || (expression.isA(SqlKind.CAST)
              && isColumnOrCast(((RexCall) expression).getOperands().get(0)));
    }

    private RexNode nullable(RexNode expression) {
      return expression instanceof RexCall cast
          ? cast.clone(rex.types().nullable(cast.getType()), cast.getOperands())
          : expression;
    }

    private List<RexNode> addLeaf(RelNode node, @Nullable List<RexNode> on) {
      Leaf leaf = new Leaf(node, width, on);
      leaves.add(leaf);
      width += node.getRowType().getFieldCount();
      return leaf.columns().asList().stream().<RexNode>map(leaf::ref).toList();
    }

    private List<RexNode> conjuncts(RexNode condition, List<RexNode> inputs) {
      return rex.conjuncts(over(rex.expandSearch(condition), inputs));
    }

    private static RexNode over(RexNode expression, List<RexNode> inputs) {
      RexNode whole = Rex.substitute(expression, inputs::get);
      if (whole.nodeCount() > MAX_EXPRESSION_NODES) {
        throw new InvalidInputException(
            "An expression has more than %d parts once its subqueries are written out. Simplify it."
                .formatted(MAX_EXPRESSION_NODES));
      }
      return whole;
    }
  }
}
