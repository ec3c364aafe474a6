package io.kylinmr.query.fuzz;

import static io.kylinmr.query.fuzz.Selects.both;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes one whole query: a SELECT, or several that are nested, joined or united. */
final class RandomQueries {
  private final Draft draft;
  private final Dice dice;
  private final Star star;
  private final List<Design> cubes;

  private RandomQueries(Draft draft, Star star, List<Design> cubes) {
    this.draft = draft;
    this.dice = draft.dice;
    this.star = star;
    this.cubes = cubes;
  }

  static Draft.Query generate(Draft draft, Star star, List<Design> cubes) {
    return new RandomQueries(draft, star, cubes).query();
  }

  private Draft.Query query() {
    if (dice.percent(5)) {
      Scope scope = joinedScope();
      if (scope.offers("TOP_N", "M0", "SELLER")) {
        return draft.finish(new Selects(draft, scope).topSellers(), true);
      }
    }
    if (draft.needsRows && dice.percent(20)) {
      return draft.finish(
          dice.either(this::everyColumn, this::selfJoin, this::correlatedRows), false);
    }
    if (dice.percent(6)) {
      return draft.finish(Orders.sorted(draft, withRepeatedNames(), dice.percent(50)), true);
    }
    Relation relation =
        dice.percent(55)
            ? single()
            : dice.either(
                () -> enclosing(dice.percent(80) ? single() : joinOfAggregates()),
                this::with,
                this::correlated,
                this::correlated,
                () -> new Selects(draft, scope()).calls(),
                this::union,
                this::joinOfAggregates,
                () -> new JoinLists(draft, new Selects(draft, scope())).any(),
                this::withSubquery,
                this::withSubquery);
    boolean ordered = relation.isSortable() && dice.percent(45);
    return draft.finish(
        ordered ? Orders.sorted(draft, relation, dice.percent(50)) : relation.sql(), ordered);
  }

  private String everyColumn() {
    // DuckDB's tables lack the computed columns.
    if (!cubes.get(0).computed().isEmpty()) {
      return selfJoin();
    }
    draft.uses(Feature.SELECT_STAR);
    return "SELECT *" + new Selects(draft, joinedScope()).filtered();
  }

  /** Single rows, whose first column has many values. */
  private Relation purchases(Scope scope) {
    List<Term> columns = both(List.of(scope.fact("BUYER")), dice.some(1, 3, scope.dimensions()));
    return Relation.select(
        "SELECT", columns, new Selects(draft, scope).filtered(), Relation.NO_KEY);
  }

  private String selfJoin() {
    draft.uses(Feature.SELF_JOIN);
    Relation left = purchases(joinedScope());
    Relation right = purchases(joinedScope());
    String from =
        "(%s) A %s JOIN (%s) B ON A.C0 = B.C0"
            .formatted(left.sql(), dice.of("INNER", "INNER", "LEFT", "FULL"), right.sql());
    List<Term> columns = both(left.columnsOf("A"), right.columnsOf("B"));
    Selects selects =
        new Selects(draft, new Scope(star, cubes.get(0), from, List.of(), Map.of(), columns));
    return selects.grouped(selects.keys(0, 1), dice.times(1, 2, selects.aggregates()::any)).sql();
  }

  private String correlatedRows() {
    draft.uses(Feature.CORRELATED_ROWS);
    Relation rows = purchases(joinedScope());
    String others = " FROM V B WHERE B.C0 = A.C0";
    return "WITH V AS (%s) SELECT * FROM V A WHERE %s"
        .formatted(
            rows.sql(),
            dice.of(
                "C1 = (SELECT MAX(C1)" + others + ")",
                "(SELECT COUNT(DISTINCT C1)" + others + ") > 1",
                "NOT EXISTS (SELECT 1" + others + " AND B.C1 < A.C1)"));
  }

  private Scope joinedScope() {
    return new Scopes(draft, star, dice.pick(cubes)).joined();
  }

  private Scope scope() {
    List<Link> lookups = star.links().stream().filter(Link::lookup).toList();
    return !lookups.isEmpty() && dice.percent(7)
        ? new Scopes(draft, star, cubes.get(0)).lookupAlone(dice.pick(lookups))
        : joinedScope();
  }

  private Relation single() {
    Selects selects = new Selects(draft, scope());
    return dice.percent(65)
        ? selects.aggregate()
        : dice.either(selects::groupingSets, selects::distinct, selects::details);
  }

  private String subquery(Relation relation) {
    return relation.isSortable() && dice.percent(20)
        ? Orders.sorted(draft, relation, true)
        : relation.sql();
  }

  private Relation enclosing(Relation inner) {
    draft.uses(Feature.SUBQUERY_IN_FROM);
    String alias = draft.newName("S");
    return over(inner, alias, "(%s) %s".formatted(subquery(inner), alias));
  }

  /** Filters another query's rows, then projects them or aggregates them again. */
  private Relation over(Relation inner, String alias, String from) {
    List<Term> columns = inner.columnsOf(alias);
    List<Term> exact = columns.stream().filter(Term::isExact).toList();
    if (exact.isEmpty()) {
      return inner.as("SELECT * FROM " + from);
    }
    Selects selects =
        new Selects(draft, new Scope(star, cubes.get(0), from, List.of(), Map.of(), exact));
    if (dice.percent(50)) {
      return selects.grouped(selects.keys(0, 1), dice.times(1, 2, selects.aggregates()::any));
    }
    Term more =
        dice.percent(50)
            ? new Windows(draft, columns.subList(0, Math.max(0, inner.keys())), exact).any()
            : new Expressions(draft, exact).any();
    return Relation.select(
        "SELECT", both(columns, List.of(more)), selects.filtered(), inner.keys());
  }

  private Relation with() {
    draft.uses(Feature.WITH);
    Relation inner = single();
    String name = draft.newName("V");
    Relation body = over(inner, name, name);

    return body.as("WITH %s AS (%s) %s".formatted(name, subquery(inner), body.sql()));
  }

  /** Each row of a named query, tested against or set beside its other rows. */
  private Relation correlated() {
    Selects selects = new Selects(draft, scope());
    List<Term> keys = selects.keys(1, 2);
    Relation inner = selects.grouped(keys, dice.times(0, 1, selects.aggregates()::exact));
    String name = draft.newName("V");
    List<Term> columns = inner.columnsOf("A");
    Correlations subqueries = new Correlations(draft, inner, name, List.of(columns));
    String from = " FROM " + name + " A";
    Relation body =
        dice.percent(50)
            ? Relation.select(
                "SELECT", both(columns, List.of(subqueries.any())), from, inner.keys())
            : inner.as("SELECT *" + from + " WHERE " + subqueries.condition());
    // Joins of its rows with each other must stay small.
    String rows = dice.percent(70) ? Orders.sorted(draft, inner, false) + " LIMIT 12" : inner.sql();
    return body.as("WITH %s AS (%s) %s".formatted(name, rows, body.sql()));
  }

  /** DuckDB is given qualified names, since in HAVING it would take an alias first. */
  private Relation withRepeatedNames() {
    draft.uses(Feature.ALIAS_OF_A_COLUMN);
    Selects selects = new Selects(draft, scope());
    Relation inner = selects.grouped(selects.keys(2, 3), List.of(selects.aggregates().exact()));
    List<Term> columns =
        inner.columns().stream()
            .map(column -> column.as(Spelling.differs("%s", "S.%s", column)))
            .toList();
    String from = "(%s) S".formatted(inner.sql());
    return new Selects(draft, new Scope(star, cubes.get(0), from, List.of(), Map.of(), columns))
        .withRepeatedNames();
  }

  private Relation union() {
    Selects selects = new Selects(draft, scope());
    List<Term> keys = selects.keys(1, 2);
    List<Term> values = dice.times(0, 2, selects.aggregates()::exact);
    String operator =
        dice.of("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL");
    draft.uses(operator.startsWith("UNION") ? Feature.UNION : Feature.INTERSECT_OR_EXCEPT);
    Relation first = selects.grouped(keys, values);
    Relation second = selects.grouped(keys, values);
    if (!values.isEmpty() && operator.startsWith("UNION") && dice.percent(50)) {
      // A row of totals, with labels of different lengths.
      Term label = new Term("'group'", Type.TEXT, List.of("group", "all"));
      first = selects.grouped(keys, both(values, List.of(label)));
      List<Term> blanks = keys.stream().map(key -> key.as("NULL")).toList();
      second = selects.grouped(List.of(), both(both(blanks, values), List.of(label.as("'all'"))));
    }
    Relation united =
        new Relation(
            "%s %s %s".formatted(first.sql(), operator, second.sql()),
            first.columns(),
            Relation.NO_KEY,
            List.of());
    return dice.percent(30) ? enclosing(united) : united;
  }

  private Relation joinOfAggregates() {
    draft.uses(Feature.JOIN_OF_AGGREGATES);
    Selects selects = new Selects(draft, scope());
    List<Term> keys = selects.keys(1, 2);
    List<Term> shared = keys.subList(0, dice.between(0, keys.size()));
    Relation first = selects.grouped(keys, dice.times(1, 2, selects.aggregates()::any));
    Relation second = selects.grouped(shared, dice.times(1, 2, selects.aggregates()::any));
    String left = draft.newName("S");
    String right = draft.newName("S");
    String equal =
        dice.of(
            "%s = %s",
            "%s = %s",
            "(%s IS NOT DISTINCT FROM %s)",
            "(%s = %s OR (%1$s IS NULL AND %2$s IS NULL))");
    String on =
        IntStream.range(0, shared.size())
            .mapToObj(i -> equal.formatted(left + ".C" + i, right + ".C" + i))
            .collect(joining(" AND "));
    String join = shared.isEmpty() ? "CROSS" : dice.of("INNER", "INNER", "LEFT", "RIGHT", "FULL");
    String from =
        " FROM (%s) %s %s JOIN (%s) %s%s"
            .formatted(
                subquery(first), left, join, second.sql(), right, on.isEmpty() ? "" : " ON " + on);
    boolean keepsKeys = !join.equals("RIGHT") && !join.equals("FULL");
    return Relation.select(
        "SELECT",
        both(first.columnsOf(left), second.columnsOf(right)),
        from,
        keepsKeys ? keys.size() : Relation.NO_KEY);
  }

  /** An aggregate whose rows are chosen by, or set beside, the answer of another. */
  private Relation withSubquery() {
    Scope scope = scope();
    Selects inner = new Selects(draft, scope);
    if (dice.percent(20)) {
      draft.uses(Feature.SCALAR_SUBQUERY);
      Term total = inner.aggregates().any();
      Term scalar = total.as("(%s)".formatted(inner.grouped(List.of(), List.of(total)).sql()));
      return inner.grouped(inner.keys(1, 2), List.of(total, scalar));
    }
    draft.uses(Feature.SUBQUERY_IN_WHERE);
    Term key = dice.pick(scope.dimensions());
    String best = subquery(inner.grouped(List.of(key), List.of(inner.aggregates().exact())));
    String alias = draft.newName("S");
    String table = "(%s) %s".formatted(best, alias);
    String not = dice.of("", "", "NOT ");
    String more = dice.percent(25) ? ", " + table : "";
    String condition =
        !more.isEmpty()
            ? "%s = %s.C0".formatted(key, alias)
            : dice.either(
                () -> "%s %sIN (SELECT C0 FROM %s)".formatted(key, not, table),
                () ->
                    "%sEXISTS (SELECT 1 FROM %s WHERE %s.C0 = %s)"
                        .formatted(not, table, alias, key),
                () ->
                    "%s %s (SELECT MAX(%1$s)%s)"
                        .formatted(key, dice.of("=", "<"), inner.filtered()));
    Selects outer = new Selects(draft, scope.joinedWith(more, condition));
    return outer.grouped(outer.keys(0, 2), dice.times(1, 2, outer.aggregates()::any));
  }
}
