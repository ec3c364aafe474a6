package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads a model's computed_columns, in which one may use another. */
final class ComputedColumnReader {
  private static final int MAX_COLUMNS = 1000;
  private static final int MAX_NESTING = 10;

  private final Model model;
  private final ExpressionCompiler compiler;

  /** Until a column is compiled, one without a formula stands for it. */
  private final Map<ColumnRef, Node> declared = new LinkedHashMap<>();

  private final Map<ColumnRef, Optional<ColumnRef>> compiled = new HashMap<>();
  private final Map<ColumnRef, Integer> nesting = new HashMap<>();
  private final List<ColumnRef> open = new ArrayList<>();
  private final ColumnScope scope;

  private ComputedColumnReader(List<Node> nodes, Model model, ExpressionCompiler compiler) {
    this.model = model;
    this.compiler = compiler;
    ColumnScope ofSource = ColumnScope.of(model);
    nodes.forEach(node -> declare(node, ofSource));
    scope = ColumnScope.of(model.withComputedColumns(List.copyOf(declared.keySet())));
  }

  static Set<String> names(Node list) {
    return list.list(MAX_COLUMNS).stream()
        .flatMap(node -> node.get("columnName").text().stream())
        .map(name -> name.toUpperCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  /**
   * The model with its computed columns. Empty if one has an error, unless the file was accepted
   * before: it then lacks that column, and so may fail its cubes.
   */
  static Optional<Model> read(Node list, Model model, ExpressionCompiler compiler) {
    List<Node> nodes = list.list(MAX_COLUMNS);
    ComputedColumnReader reader = new ComputedColumnReader(nodes, model, compiler);
    List<ColumnRef> columns =
        reader.declared.keySet().stream().flatMap(it -> reader.compiled(it).stream()).toList();
    return (columns.size() < nodes.size() && list.isStrict())
        ? Optional.empty()
        : Optional.of(model.withComputedColumns(columns));
  }

  private void declare(Node node, ColumnScope ofSource) {
    node.fields(
        "columnName",
        "expression",
        "datatype",
        "tableAlias",
        "tableIdentity",
        "innerExpression",
        "comment",
        "uuid",
        "rec_uuid");
    Node nameNode = node.get("columnName").required();
    String name = nameNode.name().orElse("").toUpperCase(Locale.ROOT);
    Node table =
        node.get(node.get("tableAlias").text().isPresent() ? "tableAlias" : "tableIdentity");
    Optional<String> alias = ofSource.alias(table.text().orElse(model.factAlias()), table);
    if (node.get("expression").required().text().isEmpty() || name.isEmpty() || alias.isEmpty()) {
      return;
    }
    if (ofSource.has(alias.get(), name)) {
      nameNode.error(
          "The table %s has a column %s already. Give this one another name.",
          model.table(alias.get()).name(), name);
    } else if (declared.putIfAbsent(new ColumnRef(alias.get(), name, DataType.BIGINT), node)
        != null) {
      nameNode.error("Two computed columns are named %s. Remove or rename one.", name);
    }
  }

  private Optional<ColumnRef> compiled(ColumnRef column) {
    Optional<ColumnRef> known = compiled.get(column);
    if (known == null) {
      open.add(column);
      known = compile(column).map(it -> ColumnRef.computed(column.alias(), column.name(), it));
      open.remove(column);
      compiled.put(column, known);
    }
    return known;
  }

  private Optional<Computation> compile(ColumnRef column) {
    Node node = requireNonNull(declared.get(column));
    Node expression = node.get("expression");
    String sql = expression.text().orElseThrow();
    Function<String, Optional<ColumnRef>> columns = name -> find(name, column, expression);
    Computation own = scope.compile(sql, null, expression, compiler, columns).orElse(null);
    DataType type = node.get("datatype").parse(DataType::parse).orElse(null);
    if (own == null || type == null) {
      return Optional.ofNullable(own);
    }
    return fits(own.formula(), type, node.get("datatype"))
        ? scope.compile(sql, type, expression, compiler, columns)
        : Optional.empty();
  }

  /** A bare name prefers a column of the table that the computed one belongs to. */
  private Optional<ColumnRef> find(String name, ColumnRef user, Node node) {
    ColumnRef found =
        (scope.has(user.alias(), name)
                ? scope.columnOf(user.alias(), name, node)
                : scope.column(name, node))
            .orElse(null);
    if (found == null) {
      return Optional.empty();
    } else if (!user.alias().equals(model.factAlias()) && !found.alias().equals(user.alias())) {
      node.error(
          "A computed column of %s can use only that table's columns, and not %s. Give it the tableAlias %s.",
          user.alias(), found, model.factAlias());
      return Optional.empty();
    } else if (open.contains(found)) {
      node.error(
          "It is computed from itself: %s uses %s. Take one of these uses out.",
          open.stream().skip(open.indexOf(found)).map(ColumnRef::name).collect(joining(" uses ")),
          found.name());
      return Optional.empty();
    } else if (!declared.containsKey(found)) {
      return Optional.of(found);
    }
    Optional<ColumnRef> inner = open.size() < MAX_NESTING ? compiled(found) : Optional.empty();
    int depth = nesting.merge(user, nesting.getOrDefault(found, 1) + 1, Math::max);
    if (Math.max(depth, open.size() + 1) > MAX_NESTING) {
      node.error(
          "More than %d computed columns stand on each other here. Write some of them out.",
          MAX_NESTING);
      return Optional.empty();
    }
    return inner;
  }

  /** A declared type may change a number's digits, or make a date a timestamp. */
  private static boolean fits(Formula formula, DataType declared, Node node) {
    DataType own = formula.type();
    boolean whole = !own.isFloatingPoint() && own.scale() == 0;
    boolean fits =
        own.isNumeric()
            ? declared.isNumeric() && (whole || !declared.isInteger())
            : own.kind() == declared.kind()
                || (own.isText() && declared.isText())
                || (own.kind() == DataType.Kind.DATE && declared.kind() == DataType.Kind.TIMESTAMP);
    if (!fits) {
      node.error(
          "The expression is %s, which is not %s. Correct this, leave it out, or write a CAST.",
          own.isText() ? "text" : own, declared);
    } else if (declared.kind() == DataType.Kind.DECIMAL
        && (own.isFloatingPoint() || own.scale() > declared.scale())) {
      node.note(
          "The expression is %s, so each value is rounded to %s. A query that spells it out needs the same CAST to use this column.",
          own, declared);
    } else if (own.isInteger()
        && !declared.isInteger()
        && formula.parts().stream().anyMatch(part -> part.operator() == Formula.Operator.DIVIDE)) {
      node.note(
          "Dividing integers drops the fraction, as in a query. To keep it, multiply the dividend by 1.0.");
    }
    return fits;
  }
}
