package io.kylinmr.catalog.reader;

import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ColumnScope;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A cube's declared dimensions: the columns that its row key must have, and the derived ones. */
final class Dimensions {
  private static final String FOREIGN_KEY = "{FK}";
  private static final String ONE_TO_ONE = ":1-1";

  private final ColumnScope scope;
  private final Set<ColumnRef> stored = new LinkedHashSet<>();
  private final Map<ColumnRef, DerivedColumn> derived = new LinkedHashMap<>();
  private boolean complete = true;

  private Dimensions(ColumnScope scope) {
    this.scope = scope;
  }

  static Dimensions read(Node list, Optional<Model> model, ColumnScope scope) {
    Dimensions dimensions = new Dimensions(scope);
    for (Node node : list.nonEmptyList()) {
      dimensions.complete &= dimensions.add(node, model);
    }
    dimensions.complete &= !dimensions.stored.isEmpty();
    dimensions.derived.keySet().removeAll(dimensions.stored);
    if (dimensions.stored.size() > CuboidRules.MAX_COLUMNS) {
      list.error(
          "These need %d row-key columns, and the limit is %d. Derive some from lookup tables, or split the cube.",
          dimensions.stored.size(), CuboidRules.MAX_COLUMNS);
    }
    return dimensions;
  }

  /** The plain dimensions and the hosts of derived ones, in declared order. */
  Set<ColumnRef> stored() {
    return stored;
  }

  List<DerivedColumn> derived() {
    return List.copyOf(derived.values());
  }

  /** Reads the name of a stored dimension. A bare name prefers one to any other column. */
  Optional<ColumnRef> find(Node node) {
    return node.text().flatMap(text -> find(text, node));
  }

  Optional<ColumnRef> find(String text, Node node) {
    List<ColumnRef> named =
        stored.stream().filter(column -> column.name().equalsIgnoreCase(text)).toList();
    Optional<ColumnRef> column =
        named.size() == 1 ? Optional.of(named.get(0)) : scope.column(text, node);
    if (column.isEmpty() || stored.contains(column.get())) {
      return column;
    }
    DerivedColumn found = derived.get(column.get());
    if (found != null) {
      node.error(
          "%s is derived, so it is not in the row key. Use its foreign key, %s.",
          column.get(), found.hosts());
    } else if (complete) {
      node.error("%s is not one of the cube's dimensions. Add it to them.", column.get());
    }
    return Optional.empty();
  }

  /** False if the dimension could not be read. */
  private boolean add(Node node, Optional<Model> model) {
    if (node.isText()) {
      if (scope.isExpression(node.text().orElse(""))) {
        node.error(
            "A dimension is a column, and this is an expression. Name it in the model's computed_columns.");
        return false;
      }
      return store(scope.column(node));
    }
    node.fields("id", "name", "table", "column", "derived", "hierarchy");
    Node table = node.get("table");
    Node column = node.get("column");
    Optional<String> alias = table.text().flatMap(text -> scope.alias(text, table));
    List<Node> listed = node.get("derived").list();
    Optional<String> plain = column.text().filter(text -> !text.equalsIgnoreCase(FOREIGN_KEY));
    if (listed.isEmpty() && column.text().equals(plain)) {
      column.required();
      return store(
          table.text().isEmpty()
              ? scope.column(column)
              : alias.flatMap(of -> plain.flatMap(text -> scope.columnOf(of, text, column))));
    }
    if (plain.isPresent()) {
      column.error("A dimension has a column or derived columns, not both. Make two of it.");
      return false;
    }
    table.required();
    if (alias.isEmpty()) {
      return false;
    }
    Optional<Join> join = model.flatMap(found -> found.join(alias.get()));
    if (join.isEmpty() || (join.get().kind() != Join.Kind.LOOKUP && !listed.isEmpty())) {
      table.error(
          "Only a joined table of kind LOOKUP has derived columns, and %s is not one. Make them plain dimensions.",
          alias.get());
      return false;
    }
    stored.addAll(join.get().foreignKey());
    listed.forEach(entry -> entry.text().ifPresent(text -> derive(text, join.get(), entry)));
    return true;
  }

  private void derive(String text, Join join, Node node) {
    boolean oneToOne = text.endsWith(ONE_TO_ONE);
    String name = oneToOne ? text.substring(0, text.length() - ONE_TO_ONE.length()) : text;
    Optional<ColumnRef> found = scope.columnOf(join.alias(), name, node);
    if (found.filter(ColumnRef::isComputed).isPresent()) {
      node.error(
          "%s is computed, so no snapshot has it. Derive the columns that it uses; queries can then name it too.",
          found.get());
    }
    found.ifPresent(
        column -> derived.put(column, new DerivedColumn(column, join.foreignKey(), oneToOne)));
  }

  private boolean store(Optional<ColumnRef> column) {
    column.ifPresent(stored::add);
    return column.isPresent();
  }
}
