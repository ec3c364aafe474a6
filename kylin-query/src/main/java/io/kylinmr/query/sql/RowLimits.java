package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Rewrites of LIMIT and OFFSET. */
final class RowLimits {
  private static final BigDecimal LARGEST_INT = BigDecimal.valueOf(Integer.MAX_VALUE);

  private RowLimits() {}

  /** Calcite counts rows in an int, so larger limits become conditions on a row's number. */
  static RelNode withinInt(RelNode node) {
    return withinInt(node, true);
  }

  private static RelNode withinInt(RelNode original, boolean outermost) {
    List<RelNode> inputs =
        original.getInputs().stream()
            .map(input -> withinInt(input, outermost && original instanceof Project))
            .toList();
    RelNode node = Rels.over(original, inputs);
    if (!(node instanceof Sort sort)
        || count(sort.offset).add(count(sort.fetch)).compareTo(LARGEST_INT) <= 0) {
      return node;
    }
    // An outermost LIMIT this large has no effect, since no answer has so many rows.
    boolean idle = outermost && count(sort.fetch).compareTo(LARGEST_INT) >= 0;
    if (idle && count(sort.offset).compareTo(LARGEST_INT) < 0) {
      RexNode most =
          Rex.of(node).builder().makeExactLiteral(LARGEST_INT.subtract(count(sort.offset)));
      return LogicalSort.create(sort.getInput(), sort.getCollation(), sort.offset, most);
    }
    RelNode kept = byRowNumber(sort, sort.getInput(), List.of());
    return sort.getSortExps().isEmpty()
        ? kept
        : LogicalSort.create(kept, sort.getCollation(), null, null);
  }

  private static BigDecimal count(@Nullable RexNode rows) {
    return rows instanceof RexLiteral literal
        ? requireNonNull(literal.getValueAs(BigDecimal.class))
        : BigDecimal.ZERO;
  }

  /** The rows that the sort would keep of each partition, in no order. */
  static RelNode byRowNumber(Sort sort, RelNode input, List<RexNode> partition) {
    if (sort.offset == null && sort.fetch == null) {
      return input;
    }
    Rex rex = Rex.of(input);
    RexNode number =
        rex.builder()
            .makeOver(
                rex.types().createSqlType(SqlTypeName.BIGINT),
                SqlStdOperatorTable.ROW_NUMBER,
                List.of(),
                partition,
                sort.getCollation().getFieldCollations().stream()
                    .map(key -> keyOf(input, key))
                    .collect(ImmutableList.toImmutableList()),
                RexWindowBounds.UNBOUNDED_PRECEDING,
                RexWindowBounds.CURRENT_ROW,
                RexWindowExclusion.EXCLUDE_NO_OTHER,
                true,
                true,
                false,
                false,
                false);
    RelNode numbered = Rels.append(input, List.of(number));
    BiFunction<SqlOperator, BigDecimal, RexNode> bound =
        (comparison, rows) ->
            rex.call(
                comparison,
                Rels.column(numbered, Rels.width(input)),
                rex.builder().makeBigintLiteral(rows.min(BigDecimal.valueOf(Long.MAX_VALUE))));
    List<RexNode> bounds = new ArrayList<>();
    bounds.add(bound.apply(SqlStdOperatorTable.GREATER_THAN, count(sort.offset)));
    if (sort.fetch instanceof RexLiteral) {
      bounds.add(
          bound.apply(
              SqlStdOperatorTable.LESS_THAN_OR_EQUAL, count(sort.offset).add(count(sort.fetch))));
    }
    return Rels.project(Rels.filter(numbered, bounds), Rels.columns(input));
  }

  private static RexFieldCollation keyOf(RelNode input, RelFieldCollation key) {
    Set<SqlKind> order = EnumSet.noneOf(SqlKind.class);
    if (key.getDirection().isDescending()) {
      order.add(SqlKind.DESCENDING);
    }
    order.add(
        key.nullDirection == RelFieldCollation.NullDirection.FIRST
            ? SqlKind.NULLS_FIRST
            : SqlKind.NULLS_LAST);
    return new RexFieldCollation(Rels.column(input, key.getFieldIndex()), order);
  }

  /** Makes each limit sort by all its columns, so that it keeps the same rows if read twice. */
  static RelNode withoutTies(RelNode query) {
    return Rels.transformUp(query, RowLimits::breakTies);
  }

  private static RelNode breakTies(RelNode node) {
    if (!(node instanceof Sort sort) || (sort.offset == null && sort.fetch == null)) {
      return node;
    }
    List<RelFieldCollation> keys = new ArrayList<>(sort.getCollation().getFieldCollations());
    IntStream.range(0, Rels.width(sort))
        .filter(column -> !sort.getCollation().getKeys().contains(column))
        .forEach(column -> keys.add(new RelFieldCollation(column)));
    return LogicalSort.create(sort.getInput(), RelCollations.of(keys), sort.offset, sort.fetch);
  }
}
