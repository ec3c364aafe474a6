package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.InvalidInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Writes IN, SOME and ALL over a subquery with EXISTS and scalar subqueries.
 *
 * @param values what the arguments of {@code rows} stand for
 */
record QuantifiedComparison(Rex rex, RelNode rows, Map<OuterValue, RexNode> values) {
  /** {@code left} has one value for each column of the rows. */
  RexNode of(SqlOperator operator, List<RexNode> left) {
    boolean all = operator.getKind() == SqlKind.ALL || operator.getKind() == SqlKind.NOT_IN;
    SqlKind comparison = SqlKind.EQUALS;
    if (operator instanceof SqlQuantifyOperator quantified) {
      comparison = all ? quantified.comparisonKind.negateNullSafe() : quantified.comparisonKind;
    }
    if (left.size() > 1 && comparison != SqlKind.EQUALS) {
      throw new InvalidInputException(
          "A row of values can be tested against a subquery with IN, but not with %s. Use EXISTS."
              .formatted(operator.getName()));
    }
    RexNode found = comparison == SqlKind.EQUALS ? matches(left, true) : beats(comparison, left);
    RexNode undecided = left.size() == 1 ? meetsNull(left.get(0)) : matches(left, false);
    RexNode some =
        rex.call(
            SqlStdOperatorTable.OR,
            found,
            rex.call(
                SqlStdOperatorTable.AND,
                undecided,
                rex.builder().makeNullLiteral(found.getType())));
    return all ? rex.call(SqlStdOperatorTable.NOT, some) : some;
  }

  /** Whether a row equals these values: {@code surely}, or but for NULLs. */
  private RexNode matches(List<RexNode> left, boolean surely) {
    Map<OuterValue, RexNode> all = new LinkedHashMap<>(values);
    List<RexNode> equalities = new ArrayList<>();
    for (RexNode value : left) {
      List<RexNode> sides = alike(value, Rels.column(rows, equalities.size()));
      OuterValue argument = new OuterValue(rows.getCluster(), sides.get(0).getType());
      all.put(argument, sides.get(0));
      RexNode equal = rex.call(SqlStdOperatorTable.EQUALS, sides.get(1), argument);
      equalities.add(surely ? equal : rex.call(SqlStdOperatorTable.IS_NOT_FALSE, equal));
    }
    return Subquery.exists(Rels.filter(rows, equalities), all);
  }

  /** Whether the comparison holds for some row, which the least or the greatest shows. */
  private RexNode beats(SqlKind comparison, List<RexNode> left) {
    List<SqlAggFunction> ends =
        switch (comparison) {
          case LESS_THAN, LESS_THAN_OR_EQUAL -> List.of(SqlStdOperatorTable.MAX);
          case GREATER_THAN, GREATER_THAN_OR_EQUAL -> List.of(SqlStdOperatorTable.MIN);
          default -> List.of(SqlStdOperatorTable.MIN, SqlStdOperatorTable.MAX);
        };
    List<RexNode> tests = new ArrayList<>();
    for (SqlAggFunction end : ends) {
      RexNode extreme = Subquery.scalar(Rels.totals(rows, Rels.total(rows, end, 0)), values);
      tests.add(rex.builder().makeCall(RexUtil.op(comparison), alike(left.get(0), extreme)));
    }
    return rex.call(SqlStdOperatorTable.IS_TRUE, rex.or(tests));
  }

  /** Whether the comparison with some row is unknown. */
  private RexNode meetsNull(RexNode value) {
    RelNode counts =
        Rels.totals(
            rows,
            Rels.total(rows, SqlStdOperatorTable.COUNT),
            Rels.total(rows, SqlStdOperatorTable.COUNT, 0));
    Map<OuterValue, RexNode> all = new LinkedHashMap<>(values);
    OuterValue argument = new OuterValue(rows.getCluster(), value.getType());
    all.put(argument, value);
    RexNode decided =
        rex.call(
            SqlStdOperatorTable.CASE,
            rex.call(SqlStdOperatorTable.IS_NULL, argument),
            rex.builder().makeZeroLiteral(Rels.column(counts, 1).getType()),
            Rels.column(counts, 1));
    RexNode unknown = rex.call(SqlStdOperatorTable.LESS_THAN, decided, Rels.column(counts, 0));
    return rex.call(
        SqlStdOperatorTable.IS_TRUE, Subquery.scalar(Rels.project(counts, List.of(unknown)), all));
  }

  /** Both in one type, as a join's keys must be. */
  private List<RexNode> alike(RexNode left, RexNode right) {
    RelDataType common = rex.types().leastRestrictive(List.of(left.getType(), right.getType()));
    if (common == null) {
      throw new InvalidInputException(
          "A %s cannot be compared with a subquery's %s. Cast one of them."
              .formatted(left.getType(), right.getType()));
    }
    return List.of(rex.coerce(left, common), rex.coerce(right, common));
  }
}
