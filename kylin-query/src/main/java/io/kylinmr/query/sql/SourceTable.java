package io.kylinmr.query.sql;

import com.google.common.collect.ImmutableList;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.schema.impl.AbstractTable;

/** A source table as Calcite sees it: columns, and no way to read it. */
public final class SourceTable extends AbstractTable {
  private final Table table;
  private final RelDataType rowType;

  SourceTable(Table table, SqlTypes types) {
    this.table = table;
    rowType =
        types.createStructType(
            table.columns().stream().map(column -> types.of(column.type())).toList(),
            table.columns().stream().map(Column::name).toList());
  }

  static RelNode scan(RelOptCluster cluster, Table table) {
    SourceTable source = new SourceTable(table, (SqlTypes) cluster.getTypeFactory());
    ImmutableList<String> name = ImmutableList.of(table.name().database(), table.name().name());
    return LogicalTableScan.create(
        cluster, RelOptTableImpl.create(null, source.rowType, source, name), List.of());
  }

  /** The table that a node scans, if it is a scan. */
  public static Optional<Table> scannedBy(RelNode node) {
    return node instanceof TableScan scan
        ? scan.getTable().maybeUnwrap(SourceTable.class).map(source -> source.table)
        : Optional.empty();
  }

  /** Of the tables that a query scans, in its subqueries too. */
  static SortedSet<String> namesIn(RelNode query) {
    SortedSet<String> names = new TreeSet<>();
    addNames(query, names, new HashSet<>());
    return names;
  }

  /**
   * A subquery may be called several times, so nesting would multiply the work without {@code
   * seen}.
   */
  private static void addNames(RelNode query, Set<String> names, Set<RelNode> seen) {
    if (!seen.add(query)) {
      return;
    }
    scannedBy(query).ifPresent(table -> names.add(table.name().toString()));
    query.getInputs().forEach(input -> addNames(input, names, seen));
    query.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (call.getOperator() instanceof Subquery subquery) {
              addNames(subquery.rel(), names, seen);
            }
            return super.visitCall(call);
          }
        });
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return rowType;
  }
}
