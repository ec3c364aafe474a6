package io.kylinmr.query.pushdown;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.sql.ComputedNames;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.RestrictedScan;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.RowRules;
import io.kylinmr.query.sql.SourceTable;
import io.kylinmr.query.sql.SqlTypes;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.rel2sql.RelToSqlConverter;
import org.apache.calcite.rel.rel2sql.SqlImplementor;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.dialect.HiveSqlDialect;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes Hive SQL from a query's algebra, never from its text. So it is one SELECT, on the
 * project's tables, with the allowed functions, whatever the user wrote.
 */
public final class HiveQuery {
  private HiveQuery() {}

  /** The tables that the query reads. */
  public static Set<Table> tablesOf(RelNode query) {
    Set<Table> tables = new HashSet<>();
    RelNode plain = query instanceof RestrictedScan ? RowRules.expand(query) : query;
    SourceTable.scannedBy(plain).ifPresent(tables::add);
    plain.getInputs().forEach(input -> tables.addAll(tablesOf(input)));
    return tables;
  }

  /** {@code conversions} has, by table and column, a template for each value that needs one. */
  public static String of(RelNode query, Map<Table, Map<String, String>> conversions) {
    Rex rex = Rex.of(query);
    HiddenRows.check(query);
    RelNode forHive = Rels.transformUp(RowRules.expand(query), node -> forHive(node, conversions));
    List<RexNode> columns = Rels.columns(forHive);
    columns.replaceAll(column -> printable(column, rex));
    RelNode named = Rels.projectUnnamed(forHive, columns);
    Dialect dialect = new Dialect();
    return new RelToSqlConverter(dialect)
        .visitRoot(named)
        .asStatement()
        .toSqlString(dialect)
        .getSql();
  }

  private static RelNode forHive(RelNode original, Map<Table, Map<String, String>> conversions) {
    Table table = SourceTable.scannedBy(original).orElse(null);
    if (table != null) {
      return withListedColumns(
          qualified(original, table), conversions.getOrDefault(table, Map.of()));
    }
    RelNode node = original.accept(new HiveExpressions(Rex.of(original)));
    if (original instanceof Join join && ComputedNames.made(join)) {
      return Rels.over(node, List.of(join.getLeft(), UniqueKeys.lookupOf(join)));
    } else if (node instanceof Sort sort) {
      return HiveTextOrder.of(sort);
    }
    return node instanceof Aggregate aggregate ? HiveAggregates.of(aggregate) : node;
  }

  /** One expression. {@code inputs} has the SQL of each column that it refers to. */
  public static String of(RexNode expression, Rex rex, List<String> inputs) {
    Dialect dialect = new Dialect();
    return new SqlImplementor.SimpleContext(dialect, input -> Template.verbatim(inputs.get(input)))
        .toSql(null, expression.accept(new HiveExpressions(rex)))
        .toSqlString(dialect)
        .getSql();
  }

  /** A row from Hive, whose own types may differ, in the text of the query's types. */
  public static List<@Nullable String> row(List<@Nullable String> values, RelDataType rowType) {
    @Nullable String[] texts = new String[values.size()];
    Arrays.setAll(texts, i -> text(values.get(i), rowType.getFieldList().get(i).getType()));
    return Arrays.asList(texts);
  }

  private static @Nullable String text(@Nullable String text, RelDataType type) {
    if (text == null) {
      return null;
    }
    Object value =
        switch (type.getSqlTypeName()) {
          case TINYINT, SMALLINT, INTEGER, BIGINT -> new BigDecimal(text).longValueExact();
          // Adding zero turns -0.0 into 0.0.
          case REAL -> Float.parseFloat(text) + 0f;
          case FLOAT, DOUBLE -> Double.parseDouble(text) + 0d;
          case DATE -> CalciteValues.of(timeOf(text).toLocalDate(), type);
          case TIMESTAMP -> CalciteValues.of(timeOf(text), type);
          default -> text;
        };
    return CalciteValues.toText(value, type);
  }

  private static LocalDateTime timeOf(String text) {
    return LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00");
  }

  /** Hive would print bytes as text, losing those that are not UTF-8. */
  private static RexNode printable(RexNode column, Rex rex) {
    return SqlTypeUtil.isBinary(column.getType())
        ? rex.call(SqlStdOperatorTable.LOWER, rex.call(SqlLibraryOperators.HEX, column))
        : column;
  }

  /**
   * Calcite would write {@code SELECT *}, for which Hive also gives the columns that are hidden.
   */
  private static RelNode withListedColumns(RelNode scan, Map<String, String> conversions) {
    Rex rex = Rex.of(scan);
    List<RexNode> values = new ArrayList<>();
    for (RelDataTypeField field : scan.getRowType().getFieldList()) {
      RexNode value = Rels.column(scan, field.getIndex());
      String sql = conversions.get(field.getName());
      values.add(sql == null ? value : rex.call(value.getType(), Template.scalar(sql), value));
    }
    return Rels.projectUnnamed(scan, values);
  }

  /** A scan under the table's full name, whichever one the query used. */
  private static RelNode qualified(RelNode scan, Table table) {
    return LogicalTableScan.create(
        scan.getCluster(),
        RelOptTableImpl.create(
            null,
            scan.getRowType(),
            List.of(table.name().database(), table.name().name()),
            Expressions.constant(null)),
        List.of());
  }

  private static final class Dialect extends HiveSqlDialect {
    Dialect() {
      super(
          HiveSqlDialect.DEFAULT_CONTEXT
              .withIdentifierQuoteString("`")
              .withDatabaseMajorVersion(4)
              .withNullCollation(NullCollation.HIGH)
              .withDataTypeSystem(new SqlTypes().getTypeSystem()));
    }

    /** Hive reads backslashes as escapes, and two quotes as two literals. */
    @Override
    public void quoteStringLiteral(StringBuilder sql, @Nullable String charset, String text) {
      sql.append('\'');
      text.chars()
          .forEach(
              c ->
                  sql.append(
                      c < ' ' || "'\\;$".indexOf(c) >= 0
                          ? "\\u%04x".formatted(c)
                          : Character.toString((char) c)));
      sql.append('\'');
    }
  }
}
