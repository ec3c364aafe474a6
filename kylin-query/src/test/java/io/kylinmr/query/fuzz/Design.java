package io.kylinmr.query.fuzz;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a cube holds, and so what a query may ask of it.
 *
 * @param measures as the definition spells them, such as {@code SUM(SALES.M0)}
 * @param definition the cube's JSON
 */
record Design(
    String name,
    List<Field> rowKey,
    List<Field> derived,
    Set<String> measures,
    Map<String, Object> definition,
    List<Computed> computed) {

  Design with(List<Computed> expressions, Map<String, Object> changed) {
    return new Design(name, rowKey, derived, measures, changed, expressions);
  }

  boolean has(String function, Field... arguments) {
    return measures.contains(measure(function, arguments));
  }

  static String measure(String function, Field... arguments) {
    return function + "(" + Spelling.list(List.of(arguments)) + ")";
  }

  /** Key columns that are not dimensions, but follow from one across their join. */
  List<Field> otherSidesOfKeys(Star star) {
    Set<Field> fields = new LinkedHashSet<>();
    for (Link link : star.links()) {
      for (int i = 0; i < link.primaryKey().size(); i++) {
        Field primary = link.primaryKey().get(i);
        Field foreign = link.foreignKey().get(i);
        if (rowKey.contains(foreign) && (!link.left() || derives(link))) {
          fields.add(primary);
        } else if (rowKey.contains(primary) && !link.left()) {
          fields.add(foreign);
        }
      }
    }
    fields.removeAll(rowKey);
    return List.copyOf(fields);
  }

  /** Whether its cells tell the rows that a left join matched from the others. */
  boolean knowsMatches(Link link) {
    return link.alwaysMatches() || derives(link) || rowKey.contains(link.primaryKey().get(0));
  }

  private boolean derives(Link link) {
    return derived.stream().anyMatch(field -> field.alias().equals(link.alias()));
  }
}
