package io.kylinmr.query.fuzz;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes one FROM clause: some of a model's joins, in one of the ways that people write them. */
final class Scopes {
  private final Draft draft;
  private final Dice dice;
  private final Star star;
  private final Design cube;
  private final Map<String, String> aliases = new LinkedHashMap<>();
  private final List<Link> links = new ArrayList<>();
  private final Set<String> outer = new HashSet<>();
  private final List<String> where = new ArrayList<>();
  private boolean changedOuterJoin;

  Scopes(Draft draft, Star star, Design cube) {
    this.draft = draft;
    this.dice = draft.dice;
    this.star = star;
    this.cube = cube;
  }

  /** A snapshot holds the whole table, so all its columns are as good as dimensions. */
  Scope lookupAlone(Link link) {
    draft.uses(Feature.LOOKUP_ONLY);
    List<Term> columns = link.table().columns().stream().map(c -> c.as(c.name())).toList();
    return new Scope(star, cube, link.table().name(), List.of(), Map.of(), columns);
  }

  Scope joined() {
    boolean statesFilter =
        !star.filter().isEmpty()
            && (star.implicitFilter() || !draft.daresOtherRows(40, "unstated filter"));
    chooseLinks(statesFilter);
    aliases.put(Star.FACT, dice.percent(50) ? Star.FACT : draft.newName("T"));
    links.forEach(link -> aliases.put(link.alias(), dice.of(link.alias(), draft.newName("T"))));
    Map<Field, String> names = new LinkedHashMap<>();
    for (Field field : star.fields(SourceTable::columns)) {
      if (aliases.containsKey(field.alias())) {
        names.put(field, name(field));
      }
    }
    String from = outer.isEmpty() && !links.isEmpty() && dice.percent(30) ? commas() : joins(names);
    if (statesFilter) {
      stateFilter();
    }
    Scope scope = new Scope(star, cube, from, where, names, dimensions(names));
    if (draft.dares(8, "facts in a union")) {
      return wrapped(scope, 2);
    } else if (draft.dares(8, "facts on the optional side")) {
      return optional(wrapped(scope, 1));
    }
    return withComputed(dice.percent(12) ? wrapped(scope, 1) : scope);
  }

  /** Calcite may take apart an expression that stands inside another, so only names are sure. */
  private Scope withComputed(Scope scope) {
    for (Computed column : cube.computed()) {
      if (column.dimension() && column.isIn(scope)) {
        column.named(draft, scope, !changedOuterJoin).ifPresent(scope.dimensions()::add);
        if (draft.dares(60, "computed dimension that is spelled out")) {
          scope.dimensions().add(column.spelled(draft, scope));
        }
      }
    }
    return scope;
  }

  private void chooseLinks(boolean statesFilter) {
    Set<String> wanted = new HashSet<>();
    if (statesFilter) {
      star.filter().forEach(condition -> wanted.add(condition.field().alias()));
    }
    for (Link link : Lists.reverse(star.links())) {
      if (wanted.contains(link.alias())
          || dice.percent(55)
          || !(link.isHarmless()
              || draft.daresOtherRows(30, "omitted join that changed the rows"))) {
        wanted.addAll(List.of(link.alias(), link.parent()));
      } else {
        draft.uses(Feature.JOIN_OMITTED);
      }
    }
    List<Link> waiting = dice.shuffled(star.links());
    waiting.removeIf(link -> !wanted.contains(link.alias()));
    while (!waiting.isEmpty()) {
      Link next =
          waiting.stream()
              .filter(link -> waiting.stream().noneMatch(w -> w.alias().equals(link.parent())))
              .findFirst()
              .orElseThrow();
      waiting.removeIf(link -> link == next);
      links.add(next);
      chooseType(next);
    }
  }

  private void chooseType(Link link) {
    boolean left = link.left();
    if (left
        ? dice.percent(30) && (cube.knowsMatches(link) || draft.dares(80, "unknown matches"))
        : dice.percent(20)
            && (link.alwaysMatches() || draft.daresOtherRows(80, "dropped rows wanted"))) {
      draft.uses(left ? Feature.INNER_OVER_LEFT : Feature.LEFT_OVER_INNER);
      left = !left;
    }
    if (left) {
      outer.add(link.alias());
    }
    if (!link.lookup()) {
      draft.uses(Feature.FACT_JOIN);
    }
    if (!link.parent().equals(Star.FACT)) {
      draft.uses(Feature.SNOWFLAKE);
    }
  }

  private String commas() {
    draft.uses(Feature.COMMA_JOIN);
    links.forEach(link -> where.add(on(link)));
    return Spelling.list(dice.shuffled(aliases.keySet()).stream().map(this::table).toList());
  }

  private String joins(Map<Field, String> names) {
    String from = table(Star.FACT);
    for (Link link : links) {
      boolean left = outer.contains(link.alias());
      String on = on(link) + extraCondition(link, names);
      if (link == links.get(0) && dice.percent(25)) {
        draft.uses(left ? Feature.RIGHT_JOIN : Feature.JOINS_REORDERED);
        from =
            "%s %s %s ON %s".formatted(table(link.alias()), left ? "RIGHT JOIN" : "JOIN", from, on);
      } else {
        String join =
            left ? dice.of("LEFT JOIN", "LEFT OUTER JOIN") : dice.of("JOIN", "INNER JOIN");
        from = "%s %s %s ON %s".formatted(from, join, table(link.alias()), on);
      }
    }
    return from;
  }

  private String extraCondition(Link link, Map<Field, String> names) {
    List<Term> own =
        Stream.concat(cube.rowKey().stream(), cube.derived().stream())
            .filter(field -> field.alias().equals(link.alias()))
            .map(field -> field.column().as(names.get(field)))
            .toList();
    boolean wanted =
        !own.isEmpty()
            && (outer.contains(link.alias())
                ? isDispensable(link)
                    ? draft.dares(30, "condition inside a left join")
                    : draft.daresOtherRows(30, "another join in place of the model's")
                : dice.percent(12));
    changedOuterJoin |= wanted && outer.contains(link.alias());
    return wanted ? " AND " + new Conditions(draft, new Expressions(draft, own), false).any() : "";
  }

  /** Whether the model's rows are the same without it, and a snapshot has its own. */
  private boolean isDispensable(Link link) {
    return link.lookup()
        && link.isHarmless()
        && links.stream().noneMatch(other -> other.parent().equals(link.alias()))
        && star.filter().stream().noneMatch(one -> one.field().alias().equals(link.alias()));
  }

  private String table(String alias) {
    String table = star.link(alias).map(Link::table).orElse(star.fact()).name();
    if (dice.percent(5)) {
      return "(SELECT * FROM %s) %s".formatted(table, aliases.get(alias));
    }
    return (dice.percent(15) ? Spelling.differs("\"DEFAULT\".", "main.") : "")
        + table
        + (table.equals(aliases.get(alias)) ? "" : dice.of(" ", " AS ") + aliases.get(alias));
  }

  private String on(Link link) {
    List<String> pairs = new ArrayList<>();
    for (int i = 0; i < link.primaryKey().size(); i++) {
      List<String> sides = List.of(name(link.primaryKey().get(i)), name(link.foreignKey().get(i)));
      pairs.add(String.join(" = ", dice.shuffled(sides)));
    }
    return String.join(" AND ", dice.shuffled(pairs));
  }

  private String name(Field field) {
    return aliases.get(field.alias()) + "." + field.column().name();
  }

  private void stateFilter() {
    // The model's filter is on the model's joins, so the oracle cannot put it on a changed one.
    boolean sameRows =
        !changedOuterJoin
            || star.filter().stream()
                .allMatch(condition -> condition.field().alias().equals(Star.FACT));
    boolean unsaid = star.implicitFilter() && dice.percent(80) && sameRows;
    draft.uses(unsaid ? Feature.FILTER_IMPLICIT : Feature.FILTER_STATED);
    for (Star.Condition condition : dice.shuffled(star.filter())) {
      String sql = name(condition.field()) + " " + condition.test();
      where.add(unsaid ? Spelling.differs("TRUE", "%s", sql) : sql);
    }
  }

  private List<Term> dimensions(Map<Field, String> names) {
    List<Field> otherSides = cube.otherSidesOfKeys(star);
    List<Term> dimensions = new ArrayList<>();
    names.forEach(
        (field, name) -> {
          if (cube.rowKey().contains(field)) {
            dimensions.add(field.column().as(name));
          } else if (cube.derived().contains(field)) {
            dimensions.add(draft.with(Feature.DERIVED_DIMENSION, field.column().as(name)));
          } else if (otherSides.contains(field)) {
            dimensions.add(draft.with(Feature.OTHER_SIDE_OF_KEY, field.column().as(name)));
          } else if (draft.needsRows) {
            dimensions.add(draft.with(Feature.KEPT_COLUMN, field.column().as(name)));
          } else if (draft.dares(2, "column that is not a dimension")) {
            dimensions.add(field.column().as(name));
          }
        });
    return dimensions;
  }

  /** The same rows after an outer join from a lookup, if the fact table has one. */
  private Scope optional(Scope facts) {
    Link link =
        star.links().stream()
            .filter(one -> one.lookup() && one.parent().equals(Star.FACT))
            .findFirst()
            .orElse(null);
    if (link == null) {
      return facts;
    }
    String alias = draft.newName("D");
    String from =
        "%s %s %s JOIN %s ON %2$s.%5$s = %6$s"
            .formatted(
                link.table().name(),
                alias,
                dice.of("LEFT", "LEFT", "FULL"),
                facts.from(),
                link.primaryKey().get(0).column().name(),
                facts.term(link.foreignKey().get(0)));
    SourceColumn attribute = dice.pick(link.table().attributes());
    List<Term> dimensions =
        Selects.both(facts.dimensions(), List.of(attribute.as(alias + "." + attribute.name())));
    return new Scope(
        star, cube, draft.with(Feature.OPTIONAL_FACTS, from), List.of(), facts.names(), dimensions);
  }

  /** All the joined rows as a subquery, as a tool does with its user's own SQL. */
  private Scope wrapped(Scope scope, int sides) {
    draft.uses(Feature.SUBQUERY_IN_FROM);
    String alias = draft.newName("W");
    Map<Field, String> names = new LinkedHashMap<>();
    List<String> items = new ArrayList<>();
    scope
        .names()
        .forEach(
            (field, name) -> {
              items.add(name + " AS " + name.replace('.', '_'));
              names.put(field, alias + "." + name.replace('.', '_'));
            });
    List<Term> dimensions = new ArrayList<>();
    scope.dimensions().forEach(d -> dimensions.add(d.as(alias + "." + d.sql().replace('.', '_'))));
    Expressions expressions = new Expressions(draft, scope.dimensions());
    Term computed = expressions.any();
    items.add(computed + " AS COMPUTED");
    dimensions.add(computed.as(alias + ".COMPUTED"));
    Conditions conditions = new Conditions(draft, expressions, false);
    Supplier<String> side =
        () -> "SELECT " + Spelling.list(items) + scope.clauses(dice.times(0, 1, conditions::any));
    String from =
        "(%s) %s".formatted(String.join(" UNION ALL ", dice.times(sides, sides, side)), alias);
    if (sides > 1) {
      draft.with(Feature.FACTS_IN_A_UNION, from);
    }
    return new Scope(star, cube, from, List.of(), names, dimensions);
  }
}
