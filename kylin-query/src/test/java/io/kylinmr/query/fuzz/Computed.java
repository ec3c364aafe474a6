package io.kylinmr.query.fuzz;

import java.util.List;
import java.util.Optional;

/**
 * An expression that a cube has as a dimension, or has measures of.
 *
 * @param name null if only the measures spell it out
 * @param spellings the definition has the first. Each has its columns as ⟦ALIAS.COLUMN⟧
 */
record Computed(String name, List<Term> spellings, List<Field> fields, boolean dimension) {
  static String placeOf(Field field) {
    return "⟦" + field + "⟧";
  }

  String sql() {
    return Spelling.ours(spellings.get(0).sql()).replaceAll("[⟦⟧]", "");
  }

  /** The functions of its measures, as formats. */
  List<String> measures() {
    return dimension
        ? List.of()
        : List.of("SUM(%s)", "MIN(%s)", "MAX(%s)", "COUNT(%s)", "COUNT(DISTINCT %s)");
  }

  boolean isIn(Scope scope) {
    return scope.names().keySet().containsAll(fields);
  }

  Term spelled(Draft draft, Scope scope) {
    Term term = draft.dice.pick(spellings);
    String sql = term.sql();
    for (Field field : fields) {
      sql = sql.replace(placeOf(field), scope.names().get(field));
    }
    return draft.with(Feature.SPELLED_OUT, term.as(sql));
  }

  /** Empty where the scope's tables are inside a subquery, or its name would mean other joins. */
  Optional<Term> named(Draft draft, Scope scope, boolean modelsJoins) {
    String column = scope.fact("M0").sql();
    boolean usable =
        name != null
            && column.endsWith(".M0")
            && fields.stream()
                .allMatch(field -> isReached(field.alias(), scope.star(), modelsJoins));
    if (!usable) {
      return Optional.empty();
    }
    Term spelled = spelled(draft, scope);
    String sql = Spelling.differs(column.replace(".M0", "." + name), "%s", spelled);
    return Optional.of(draft.with(Feature.COMPUTED_COLUMN, spelled.as(sql)));
  }

  private static boolean isReached(String alias, Star star, boolean modelsJoins) {
    return star.link(alias)
        .map(link -> modelsJoins && link.lookup() && isReached(link.parent(), star, true))
        .orElse(true);
  }
}
