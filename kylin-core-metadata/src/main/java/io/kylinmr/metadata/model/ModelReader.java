package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a model_desc. */
public final class ModelReader {
  private static final int MAX_JOINS = 500;

  /** Finds the table that a node names, and records there why it cannot. */
  @FunctionalInterface
  public interface Tables {
    Optional<Table> find(TableName name, Node node);
  }

  private final Tables tables;
  private final ExpressionCompiler compiler;
  private final Map<String, Table> byAlias = new LinkedHashMap<>();
  private final Set<String> aliases = new HashSet<>();
  private boolean complete = true;

  private ModelReader(Tables tables, ExpressionCompiler compiler) {
    this.tables = tables;
    this.compiler = compiler;
  }

  /**
   * Empty if a table, a join or a computed column cannot be read. After lesser errors there is
   * still a model, to check its cubes against.
   */
  public static Optional<Model> read(Node root, Tables tables, ExpressionCompiler compiler) {
    return new ModelReader(tables, compiler).model(root);
  }

  /** The nodes that name the model's tables, the fact table first. */
  public static List<Node> tableNodes(Node root) {
    return Stream.concat(
            Stream.of(root.get("fact_table")),
            joinNodes(root).stream().map(node -> node.get("table")))
        .toList();
  }

  /** The columns in the model's {@code dimensions} and {@code metrics}; empty if it has neither. */
  public static Optional<List<ColumnRef>> listedColumns(Node root, Model model) {
    return root.get("dimensions").list().isEmpty() && root.get("metrics").list().isEmpty()
        ? Optional.empty()
        : Optional.of(listedColumns(root, ColumnScope.of(model)));
  }

  private static List<ColumnRef> listedColumns(Node root, ColumnScope scope) {
    List<ColumnRef> listed = new ArrayList<>();
    for (Node dimension : root.get("dimensions").list()) {
      if (dimension.isText()) {
        scope.column(dimension).ifPresent(listed::add);
        continue;
      }
      Node table = dimension.fields("table", "columns").get("table").required();
      Optional<String> alias = table.text().flatMap(text -> scope.alias(text, table));
      for (Node column : dimension.get("columns").list()) {
        column
            .text()
            .flatMap(text -> alias.flatMap(of -> scope.columnOf(of, text, column)))
            .ifPresent(listed::add);
      }
    }
    root.get("metrics").list().forEach(metric -> scope.column(metric).ifPresent(listed::add));
    return listed;
  }

  private static List<Node> joinNodes(Node root) {
    return Stream.of("lookups", "join_tables")
        .flatMap(field -> root.get(field).list(MAX_JOINS).stream())
        .toList();
  }

  private Optional<Model> model(Node root) {
    root.fields(
        "name",
        "owner",
        "description",
        "is_draft",
        "capacity",
        "projectName",
        "project",
        "fact_table",
        "fact_table_alias",
        "lookups",
        "join_tables",
        "dimensions",
        "metrics",
        "computed_columns",
        "filter_condition",
        "filter_implicit",
        "partition_desc");
    Optional<String> name = root.get("name").required().name();
    if (root.get("is_draft").flag()) {
      root.get("is_draft").error("A draft cannot be applied. Finish it, and remove this field.");
    }
    Optional<String> factAlias = declare(root.get("fact_table"), root.get("fact_table_alias"));
    Map<Node, Optional<String>> declared = new LinkedHashMap<>();
    for (Node node : joinNodes(root)) {
      node.fields("table", "alias", "kind", "join");
      declared.put(node, declare(node.get("table"), node.get("alias")));
    }
    Node computedNode = root.get("computed_columns").lenientIfStored();
    Set<String> computed = ComputedColumnReader.names(computedNode);
    ColumnScope scope = new ColumnScope(byAlias, complete, List.of(), computed);
    Map<Join, Node> joins = new LinkedHashMap<>();
    declared.forEach((node, alias) -> join(node, alias, scope).ifPresent(j -> joins.put(j, node)));
    if (computed.isEmpty()) {
      listedColumns(root, scope);
    }
    String filter = root.get("filter_condition").text().orElse("");
    Optional<Partitioning> partitioning = PartitionReader.read(root.get("partition_desc"), scope);
    List<Join> ordered = parentsFirst(joins);
    if (name.isEmpty() || !complete || ordered.size() < declared.size()) {
      return Optional.empty();
    }
    Model model =
        new Model(
            name.orElseThrow(),
            factAlias.orElseThrow(),
            requireNonNull(byAlias.get(factAlias.orElseThrow())),
            ordered,
            filter,
            root.get("filter_implicit").flag(),
            partitioning.orElse(null));
    Optional<Model> whole = ComputedColumnReader.read(computedNode, model, compiler);
    whole.ifPresent(found -> listedColumns(root, found));
    return whole;
  }

  /** Adds a table under its alias, and gives that alias. */
  private Optional<String> declare(Node tableNode, Node aliasNode) {
    Optional<TableName> name = tableNode.required().parse(TableName::parse);
    Optional<Table> table = name.flatMap(found -> tables.find(found, tableNode));
    Optional<String> alias =
        aliasNode
            .name()
            .map(text -> text.toUpperCase(Locale.ROOT))
            .or(() -> name.map(TableName::name));
    if (alias.isPresent() && !aliases.add(alias.get())) {
      aliasNode.error("Two tables are called %s. Give this one an alias of its own.", alias.get());
    } else if (alias.isPresent() && table.isPresent()) {
      byAlias.put(alias.get(), table.get());
      return alias;
    }
    complete = false;
    return Optional.empty();
  }

  private Optional<Join> join(Node node, Optional<String> alias, ColumnScope scope) {
    Join.Kind kind =
        node.get("kind").oneOf("LOOKUP", "FACT").map(Join.Kind::valueOf).orElse(Join.Kind.LOOKUP);
    Node join = node.get("join").required();
    if (!join.isPresent()) {
      return Optional.empty();
    }
    join.fields("type", "primary_key", "foreign_key");
    Optional<Join.Type> type =
        join.get("type").required().oneOf("INNER", "LEFT").map(Join.Type::valueOf);
    List<Node> primaryNodes = join.get("primary_key").nonEmptyList();
    List<Node> foreignNodes = join.get("foreign_key").nonEmptyList();
    if (alias.isEmpty() || primaryNodes.isEmpty() || foreignNodes.isEmpty()) {
      return Optional.empty();
    }
    List<ColumnRef> primary = new ArrayList<>();
    List<ColumnRef> foreign = new ArrayList<>();
    for (Node key : primaryNodes) {
      key.text().flatMap(text -> scope.columnOf(alias.get(), text, key)).ifPresent(primary::add);
    }
    foreignNodes.forEach(key -> scope.columnOutside(alias.get(), key).ifPresent(foreign::add));
    if (primaryNodes.size() != foreignNodes.size()) {
      join.error(
          "The keys pair up by position, but primary_key has %d columns and foreign_key %d.",
          primaryNodes.size(), foreignNodes.size());
      return Optional.empty();
    }
    if (primary.size() < primaryNodes.size() || foreign.size() < foreignNodes.size()) {
      return Optional.empty();
    }
    checkKeys(primary, foreign, foreignNodes);
    Table table = requireNonNull(byAlias.get(alias.get()));
    return type.map(found -> new Join(alias.get(), table, kind, found, primary, foreign));
  }

  private static void checkKeys(List<ColumnRef> primary, List<ColumnRef> foreign, List<Node> at) {
    for (int i = 0; i < foreign.size(); i++) {
      DataType one = primary.get(i).type();
      DataType other = foreign.get(i).type();
      Optional<String> fault = JoinKeys.faultOf(foreign.get(i), primary.get(i));
      if (!foreign.get(i).alias().equals(foreign.get(0).alias())) {
        at.get(i)
            .error(
                "A foreign key's columns must be of one table, but these are %s and %s.",
                foreign.get(0), foreign.get(i));
      } else if (fault.isPresent() && at.get(i).isStrict()) {
        at.get(i).error("%s.", fault.get());
      } else if (fault.isPresent()) {
        // An earlier release accepted such keys, and the catalog must still load.
        at.get(i).note("%s. Until then its cubes cannot be built.", fault.get());
      } else if (one.isText() != other.isText()) {
        at.get(i)
            .note(
                "%s is %s and %s is %s, so the text is converted to compare them.",
                foreign.get(i), other, primary.get(i), one);
      }
    }
  }

  /** Puts each join after the one that it depends on, and otherwise keeps the written order. */
  private static List<Join> parentsFirst(Map<Join, Node> joins) {
    Map<String, Join> waiting = new LinkedHashMap<>();
    joins.keySet().forEach(join -> waiting.put(join.alias(), join));
    List<Join> ordered = new ArrayList<>();
    while (true) {
      Optional<Join> next =
          waiting.values().stream()
              .filter(join -> !waiting.containsKey(join.foreignKey().get(0).alias()))
              .findFirst();
      if (next.isEmpty()) {
        break;
      }
      ordered.add(next.get());
      waiting.remove(next.get().alias());
    }
    for (Join join : waiting.values()) {
      requireNonNull(joins.get(join))
          .get("join")
          .get("foreign_key")
          .error(
              "%s hangs from %s, and these joins never lead to the fact table.",
              join.alias(), join.foreignKey().get(0).alias());
    }
    return ordered;
  }
}
