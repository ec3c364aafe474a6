package io.kylinmr.advisor.fromsql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The model_desc that joins what some parts do. All have the same fact table. */
final class ModelDraft {
  private final Table fact;
  private final Map<JoinTree.Path, String> aliases = new LinkedHashMap<>();
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final Map<String, ArrayNode> published = new HashMap<>();

  /**
   * A join is inner only if every part has it so. A left one keeps the rows that the others count.
   */
  ModelDraft(String name, List<JoinTree> trees) {
    fact = trees.get(0).fact();
    json.put("name", name).put("fact_table", fact.name().toString());
    // Without a list, the model would publish its tables whole.
    publishedOf(aliasOf(null));
    Set<String> taken = new HashSet<>(Set.of(aliasOf(null)));
    for (JoinTree.Edge edge : trees.stream().flatMap(tree -> tree.edges().stream()).toList()) {
      JoinTree.Path path = edge.path();
      if (!aliases.containsKey(path)) {
        aliases.put(path, freeName(path.table().name().name(), taken::add));
        JoinTree.Edge inner = new JoinTree.Edge(path, false);
        addJoin(path, trees.stream().allMatch(tree -> tree.edges().contains(inner)));
      }
    }
  }

  private void addJoin(JoinTree.Path path, boolean inner) {
    ObjectNode join =
        json.withArrayProperty("lookups")
            .addObject()
            .put("table", path.table().name().toString())
            .put("alias", aliasOf(path))
            .put("kind", path.kind().name())
            .putObject("join")
            .put("type", inner ? "inner" : "left");
    for (int key = 0; key < path.primaryKey().size(); key++) {
      join.withArrayProperty("primary_key").add(aliasOf(path) + "." + path.primaryKey().get(key));
      join.withArrayProperty("foreign_key")
          .add(aliasOf(path.parent()) + "." + path.foreignKey().get(key));
    }
  }

  /** The name itself, or else with the first number that {@code isFree} takes. */
  static String freeName(String name, Predicate<String> isFree) {
    String free = name;
    for (int number = 2; !isFree.test(free); number++) {
      free = name + "_" + number;
    }
    return free;
  }

  private String aliasOf(JoinTree.@Nullable Path path) {
    return path == null ? fact.name().name() : requireNonNull(aliases.get(path));
  }

  /** The aliases of the tables that a part has in inner joins. */
  Set<String> innerIn(JoinTree tree) {
    return tree.edges().stream()
        .filter(edge -> !edge.optional())
        .map(edge -> aliasOf(edge.path()))
        .collect(Collectors.toSet());
  }

  /** The alias under which its builds take a snapshot of a table, if they do. */
  Optional<String> lookupOf(Table table) {
    return aliases.keySet().stream()
        .filter(path -> path.kind() == Join.Kind.LOOKUP && path.table().equals(table))
        .map(this::aliasOf)
        .findFirst();
  }

  /** Lets queries read a column that no cube may name, since a snapshot has it. */
  void publish(String alias, String column) {
    ArrayNode columns = publishedOf(alias);
    if (columns.valueStream().noneMatch(listed -> listed.asText().equals(column))) {
      columns.add(column);
    }
  }

  private ArrayNode publishedOf(String alias) {
    return published.computeIfAbsent(
        alias,
        same ->
            json.withArrayProperty("dimensions")
                .addObject()
                .put("table", alias)
                .putArray("columns"));
  }

  /** The definition itself, with all later changes. */
  ObjectNode json() {
    return json;
  }
}
