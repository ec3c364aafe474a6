package io.kylinmr.advisor.fromsql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.table.Table;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The model that joins what some parts do. All have the same fact table. */
final class ModelDraft {
  private final Table fact;
  private final List<JoinTree> trees;
  private final Map<JoinTree.Path, String> aliases = new LinkedHashMap<>();

  ModelDraft(List<JoinTree> trees) {
    this.trees = trees;
    fact = trees.get(0).fact();
    Set<String> taken = new HashSet<>(Set.of(fact.name().name()));
    for (JoinTree tree : trees) {
      for (JoinTree.Edge edge : tree.edges()) {
        aliases.computeIfAbsent(
            edge.path(), path -> freeName(path.table().name().name(), taken::add));
      }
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

  String aliasOf(JoinTree.@Nullable Path path) {
    return path == null ? fact.name().name() : requireNonNull(aliases.get(path));
  }

  /**
   * A join is inner only if every part has it so. A left one keeps the rows that the others count.
   */
  ObjectNode json(String name) {
    ObjectNode model =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", name)
            .put("fact_table", fact.name().toString());
    // Without a list, the model would publish its tables whole.
    model.putArray("dimensions").addObject().put("table", aliasOf(null)).putArray("columns");
    aliases.forEach(
        (path, alias) -> {
          boolean inner =
              trees.stream()
                  .allMatch(tree -> tree.edges().contains(new JoinTree.Edge(path, false)));
          ObjectNode join =
              model
                  .withArrayProperty("lookups")
                  .addObject()
                  .put("table", path.table().name().toString())
                  .put("alias", alias)
                  .put("kind", path.unique() ? "LOOKUP" : "FACT")
                  .putObject("join")
                  .put("type", inner ? "inner" : "left");
          path.primaryKey()
              .forEach(column -> join.withArrayProperty("primary_key").add(alias + "." + column));
          path.foreignKey()
              .forEach(
                  column ->
                      join.withArrayProperty("foreign_key")
                          .add(aliasOf(path.parent()) + "." + column));
        });
    return model;
  }
}
