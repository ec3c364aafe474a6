package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A computed column as queries see it: a column of a table, with the meaning of one model.
 *
 * @param name the column's, which its own equality ignores
 */
public record ComputedColumn(Model model, String name, ColumnRef column) {
  /** Without those that read a joined fact table, and so may have several values for one row. */
  public static List<ComputedColumn> allOf(Collection<Model> models) {
    return models.stream()
        .flatMap(
            model ->
                model.computedColumns().stream()
                    .map(it -> new ComputedColumn(model, it.name(), it)))
        .filter(it -> it.joins().stream().allMatch(join -> join.kind() == Join.Kind.LOOKUP))
        .toList();
  }

  /** Each of the tables, with those of the computed columns that are its own at the end. */
  public static List<Table> addTo(Collection<Table> tables, List<ComputedColumn> computed) {
    List<Table> wider = new ArrayList<>();
    for (Table table : tables) {
      Map<String, Column> columns =
          new LinkedHashMap<>(Maps.uniqueIndex(table.columns(), Column::name));
      computed.stream()
          .filter(own -> own.table().equals(table.name()))
          .forEach(own -> columns.putIfAbsent(own.name, new Column(own.name, own.column.type())));
      wider.add(table.withColumns(List.copyOf(columns.values())));
    }
    return wider;
  }

  public TableName table() {
    return model.table(column.alias()).name();
  }

  public Computation computation() {
    return requireNonNull(column.computation());
  }

  /** The source's columns that its value depends on, among them the keys of its joins. */
  public List<ColumnRef> needs() {
    List<ColumnRef> needed = new ArrayList<>(column.inputs());
    for (Join join : joins()) {
      needed.addAll(join.foreignKey());
      needed.addAll(join.primaryKey());
    }
    return needed;
  }

  public boolean needs(TableName table, String columnName) {
    return needs().stream()
        .anyMatch(
            it -> it.name().equals(columnName) && model.table(it.alias()).name().equals(table));
  }

  /** The joins that lead from its table to the others that it reads, in the model's order. */
  public List<Join> joins() {
    Set<Join> needed = new HashSet<>();
    column.inputs().forEach(input -> needed.addAll(pathTo(input.alias())));
    return model.joins().stream().filter(needed::contains).toList();
  }

  /** Equal where two models give the column the same values, whatever their aliases. */
  public String meaning() {
    return column.type() + " " + new FormulaKey(this::withoutAliases).of(computation().formula());
  }

  private String withoutAliases(ColumnRef input) {
    return pathTo(input.alias()).stream()
            .map(
                join ->
                    namesOf(join.foreignKey()) + join.table().name() + namesOf(join.primaryKey()))
            .collect(joining())
        + input.name();
  }

  private static String namesOf(List<ColumnRef> key) {
    return key.stream().map(ColumnRef::name).toList().toString();
  }

  private List<Join> pathTo(String alias) {
    List<Join> path = new ArrayList<>();
    for (String at = alias; !at.equals(column.alias()); ) {
      path.add(0, model.join(at).orElseThrow());
      at = path.get(0).foreignKey().get(0).alias();
    }
    return path;
  }
}
