package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.catalog.Restriction;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/** Puts a caller's rules into a query's algebra, before any cube or source sees it. */
public final class RowRules {
  private static final SqlParser.Config DIALECT = SqlText.dialect(Map.of());

  /**
   * A rule's condition.
   *
   * @param test over the table's columns, with the computed ones written out
   * @param columns those that it names, in order of name
   */
  public record Condition(RexNode test, List<String> columns) {}

  private RowRules() {}

  /** The query must have no subqueries left in its expressions. */
  static RelNode apply(RelNode query, Map<TableName, Restriction> restrictions) {
    return restrictions.isEmpty()
        ? query
        : Rels.transformUp(
            query,
            node ->
                SourceTable.scannedBy(node)
                    .map(table -> restrictions.get(table.name()))
                    .map(restriction -> restricted(node, restriction))
                    .orElse(node));
  }

  /**
   * Matching a cube needs a model's keys, also the hidden ones. The projection keeps those from the
   * query.
   */
  private static RelNode restricted(RelNode scan, Restriction restriction) {
    RestrictedScan rows = new RestrictedScan(scan.getCluster(), restriction);
    return Rels.project(
        restriction.limitsRows() ? rows : rows.whole(),
        scan.getRowType().getFieldNames().stream()
            .map(name -> Rels.column(rows, rows.indexOf(name)))
            .toList());
  }

  /** The query without a {@link RestrictedScan}, for a source to run. */
  public static RelNode expand(RelNode query) {
    return Rels.transformUp(
        query, node -> node instanceof RestrictedScan rows ? rows.expand() : node);
  }

  /**
   * Reads a rule's condition, which may name those of {@code computed} that are the table's.
   *
   * @throws InvalidInputException if a rule cannot have it
   */
  public static Condition conditionOf(
      Table table, List<ComputedColumn> computed, String text, @Nullable RexExecutor constants) {
    Table whole = ComputedColumn.addTo(List.of(table), computed).get(0);
    String sql =
        "SELECT 1 FROM \"%s\".\"%s\" WHERE\n%s"
            .formatted(table.name().database(), table.name().name(), text);
    RelNode query =
        LogicalPlan.of(
                SqlText.parse(sql, DIALECT),
                new ProjectSchema(List.of(whole)),
                DIALECT,
                requireNonNull(constants))
            .rel();
    if (!(query instanceof Project select
        && select.getInput() instanceof Filter where
        && where.getInput() instanceof TableScan
        && !Subquery.isIn(where.getCondition())
        && !Rex.columnsOf(where.getCondition()).isEmpty())) {
      throw new InvalidInputException(
          "It must be one condition on the table's own columns, with no subquery.");
    }
    RelNode scan = where.getInput();
    RexNode written =
        Rex.substitute(
            Rex.of(query).expandSearch(where.getCondition()),
            index ->
                index < table.columns().size()
                    ? Rels.column(scan, index)
                    : valueOf(whole, whole.columns().get(index).name(), computed, scan));
    RexNode condition = SafeExpressions.withSafeConstants(written, query.getCluster());
    if (!SafeExpressions.isSafe(condition)) {
      throw new InvalidInputException(
          "It could fail on a row. Compare columns with constants of their types, by =, <, IN, BETWEEN, LIKE or IS NULL, and join those with AND, OR and NOT. A computed column may have only these and CASE.");
    }
    // Plans are kept for a day.
    if (!RexUtil.isDeterministic(condition) || SqlShape.of(sql, List.of(), DIALECT).isEmpty()) {
      throw new InvalidInputException(
          "It is longer than about 20,000 characters, or it changes within a day. Of the time, it can use only CURRENT_DATE.");
    }
    return new Condition(
        condition,
        Rex.columnsOf(where.getCondition()).asList().stream()
            .map(index -> whole.columns().get(index).name())
            .sorted()
            .toList());
  }

  private static RexNode valueOf(
      Table table, String name, List<ComputedColumn> computed, RelNode scan) {
    ComputedColumn column =
        computed.stream()
            .filter(it -> it.table().equals(table.name()) && it.name().equals(name))
            .findFirst()
            .orElseThrow();
    if (!column.joins().isEmpty()) {
      throw new InvalidInputException(
          "%s is computed from other tables. Put the rule on their columns.".formatted(name));
    }
    List<String> names = Lists.transform(table.columns(), Column::name);
    return ComputedNames.valueOf(
        column, input -> Rels.column(scan, names.indexOf(input.name())), scan);
  }
}
