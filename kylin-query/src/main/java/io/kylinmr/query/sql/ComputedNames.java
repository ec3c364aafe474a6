package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql2rel.RelFieldTrimmer;

/**
 * Writes out the computed columns that a query names, so that planning and push-down see only the
 * source's. It runs after Calcite's simplifications, which would hide an expression from a cube.
 */
public final class ComputedNames {
  private static final List<RelHint> MARK = List.of(RelHint.builder("COMPUTED").build());

  private final VisibleTables visible;

  /** The columns that the query's result can depend on. */
  private final SetMultimap<TableName, String> used = HashMultimap.create();

  private final List<ComputedColumn> named;

  private ComputedNames(RelNode query, VisibleTables visible) {
    this.visible = visible;
    noteUses(
        new RelFieldTrimmer(null, RelFactories.LOGICAL_BUILDER.create(query.getCluster(), null))
            .trim(query));
    named =
        visible.computed().stream()
            .filter(it -> used.containsEntry(it.table(), it.name()))
            .toList();
  }

  /** The query must have no subqueries left in its expressions. */
  static RelNode writeOut(RelNode query, VisibleTables visible) {
    Set<String> owners =
        visible.computed().stream().map(it -> it.table().toString()).collect(Collectors.toSet());
    if (owners.isEmpty() || Collections.disjoint(owners, SourceTable.namesIn(query))) {
      return query;
    }
    ComputedNames names = new ComputedNames(query, visible);
    return Rels.transformUp(
        query,
        node ->
            SourceTable.scannedBy(node)
                .filter(table -> owners.contains(table.name().toString()))
                .map(table -> names.fromSource(node, table))
                .orElse(node));
  }

  /** The computed columns that a query names. It too must have no subqueries left. */
  static List<ComputedColumn> namedIn(RelNode query, VisibleTables visible) {
    return new ComputedNames(query, visible).named;
  }

  /** Whether it is a projection that this class made, or a left join on a lookup's unique key. */
  public static boolean made(RelNode node) {
    return node instanceof Hintable hinted && hinted.getHints().equals(MARK);
  }

  private void noteUses(RelNode node) {
    RelNode scan = node instanceof Project ? node.getInput(0) : node;
    Table table = SourceTable.scannedBy(scan).orElse(null);
    if (table == null) {
      node.getInputs().forEach(this::noteUses);
      return;
    }
    Rex.columnsOf(node instanceof Project project ? project.getProjects() : Rels.columns(scan))
        .forEach(index -> used.put(table.name(), table.columns().get(index).name()));
  }

  /**
   * The same rows and columns. Those that nothing reads are NULL, where they would cost anything.
   */
  private RelNode fromSource(RelNode scan, Table table) {
    Rex rex = Rex.of(scan);
    RelNode own = scanOf(table.name(), scan.getCluster());
    RelNode rows = own;
    Map<String, RexNode> computed = new HashMap<>();
    Map<List<String>, Map<String, RexNode>> lookups = new HashMap<>();
    for (ComputedColumn column : named) {
      if (!column.table().equals(table.name()) || computed.containsKey(column.name())) {
        continue;
      }
      Function<ColumnRef, RexNode> values =
          input ->
              requireNonNull(
                  lookups
                      .getOrDefault(List.of(column.model().name(), input.alias()), byName(own, 0))
                      .get(input.name()));
      for (Join join : column.joins()) {
        RelNode lookup = scanOf(join.table().name(), scan.getCluster());
        if (lookups.putIfAbsent(
                List.of(column.model().name(), join.alias()), byName(lookup, Rels.width(rows)))
            == null) {
          List<RexNode> on =
              Streams.zip(
                      join.foreignKey().stream().map(values),
                      join.primaryKey().stream().map(values),
                      rex::keysEqual)
                  .toList();
          rows = LogicalJoin.create(rows, lookup, MARK, rex.and(on), Set.of(), JoinRelType.LEFT);
        }
      }
      computed.put(column.name(), valueOf(column, values, scan));
    }
    Map<String, RexNode> plain = byName(own, 0);
    List<RexNode> values = new ArrayList<>();
    for (Column column : table.columns()) {
      boolean wanted = lookups.isEmpty() || used.containsEntry(table.name(), column.name());
      RexNode value =
          computed.getOrDefault(column.name(), wanted ? plain.get(column.name()) : null);
      values.add(
          value != null ? value : rex.builder().makeNullLiteral(rex.types().of(column.type())));
    }
    return LogicalProject.create(rows, MARK, values, scan.getRowType().getFieldNames(), Set.of());
  }

  static RexNode valueOf(ComputedColumn column, Function<ColumnRef, RexNode> inputs, RelNode scan) {
    ColumnRex typed =
        ColumnRex.of(
            column.column(),
            column.model()::column,
            requireNonNull(scan.getCluster().getPlanner().getExecutor()));
    RexNode value = Rex.substitute(typed.node(), index -> inputs.apply(typed.inputs().get(index)));
    // The cast keeps the planner from taking a condition apart.
    return value.isA(Set.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT))
        ? Rex.of(scan).builder().makeAbstractCast(value.getType(), value, false)
        : value;
  }

  /** A table's visible columns of the source, and any others that the named ones need. */
  private RelNode scanOf(TableName name, RelOptCluster cluster) {
    Table shown = visible.table(name).orElseThrow();
    for (ComputedColumn column : named) {
      for (ColumnRef needed : column.needs()) {
        Table whole = column.model().table(needed.alias());
        List<Column> before = shown.columns();
        if (whole.name().equals(name)) {
          shown = whole.keeping(it -> before.contains(it) || it.name().equals(needed.name()));
        }
      }
    }
    return SourceTable.scan(cluster, shown);
  }

  private static Map<String, RexNode> byName(RelNode rel, int offset) {
    Map<String, RexNode> columns = new HashMap<>();
    rel.getRowType()
        .getFieldList()
        .forEach(
            field ->
                columns.put(
                    field.getName(), new RexInputRef(offset + field.getIndex(), field.getType())));
    return columns;
  }
}
