package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Subqueries over a named query, which refer to the rows of any query around them.
 *
 * @param outer the exact columns of the enclosing queries, a list for each, the outermost first
 */
record Correlations(Draft draft, Relation relation, String name, List<List<Term>> outer) {
  private static final int DEEPEST = 2;

  /** FROM and WHERE of a subquery, and the columns that they offer. */
  private record Rows(String clauses, List<Term> columns) {}

  /** A value or a condition. */
  Term any() {
    return draft.dice.percent(50) ? value() : Term.condition(condition());
  }

  private Term value() {
    Dice dice = draft.dice;
    draft.uses(Feature.SCALAR_SUBQUERY);
    Rows rows = rows();
    Term x = dice.pick(rows.columns());
    return dice.either(
        () ->
            Term.smallInteger(
                "(SELECT COUNT(%s)%s)".formatted(dice.of("*", x, "DISTINCT " + x), rows.clauses())),
        () -> x.as("(SELECT %s(%s)%s)".formatted(dice.of("MIN", "MAX"), x, rows.clauses())),
        () -> x.as("(SELECT MAX(COALESCE(%s, %s))%s)".formatted(x, outerLike(x), rows.clauses())),
        () ->
            Term.smallInteger("(SELECT COUNT(*)%s HAVING COUNT(*) <> 1)".formatted(rows.clauses())),
        () ->
            x.as(
                "(SELECT %s%s ORDER BY %s LIMIT 1%s)"
                    .formatted(
                        x,
                        rows.clauses(),
                        Orders.terms(dice, List.of(x)),
                        dice.of("", " OFFSET 1"))));
  }

  String condition() {
    Dice dice = draft.dice;
    if (dice.percent(25)) {
      Term value = value();
      return new Conditions(draft, new Expressions(draft, List.of(value)), false).simple(value);
    }
    Rows rows = rows();
    Term x = dice.pick(rows.columns());
    Term y = dice.pick(rows.columns());
    String not = dice.of("", "NOT ");
    String values = "(SELECT %s%s)".formatted(x, rows.clauses());
    return dice.either(
        () -> not + "EXISTS " + values,
        () ->
            "%sEXISTS (SELECT 1%s GROUP BY %s HAVING COUNT(*) > 1)"
                .formatted(not, rows.clauses(), x),
        () -> "%s %sIN %s".formatted(outerLike(x), not, values),
        () ->
            "%s %s %s %s"
                .formatted(
                    outerLike(x), dice.of("=", "<>", "<", ">="), dice.of("SOME", "ALL"), values),
        () -> rowIn(not, List.of(x, y), rows));
  }

  /** DuckDB compares rows as structures, in which NULL is a value. */
  private String rowIn(String not, List<Term> fields, Rows rows) {
    List<String> left = fields.stream().map(this::outerLike).toList();
    String equal =
        "%s = %s AND %s = %s".formatted(left.get(0), fields.get(0), left.get(1), fields.get(1));
    return draft.with(
        Feature.ROW_VALUE,
        Spelling.differs(
            "(%2$s) %1$sIN (SELECT %3$s%4$s)",
            "%1$s(SELECT CASE WHEN BOOL_OR(%5$s) THEN TRUE WHEN BOOL_OR((%5$s) IS NULL) THEN NULL ELSE FALSE END%4$s)",
            not,
            Spelling.list(left),
            Spelling.list(fields),
            rows.clauses(),
            equal));
  }

  private Rows rows() {
    Dice dice = draft.dice;
    String alias = draft.newName("Q");
    List<Term> columns = exactColumns(alias);
    String from = dice.percent(65) ? name + " " + alias : derived(alias);
    if (outer.size() < DEEPEST && dice.percent(25)) {
      String other = draft.newName("Q");
      Term key = dice.pick(exactColumns(other));
      String join = dice.of("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "CROSS JOIN");
      String on = " ON %s = %s".formatted(key, key.sql().replace(other, alias));
      from =
          "%s %s %s%s"
              .formatted(derived(alias), join, derived(other), join.startsWith("CROSS") ? "" : on);
      columns = Selects.both(columns, exactColumns(other));
      draft.with(Feature.CORRELATED_JOIN_SIDES, from);
    }
    List<String> where = links(columns, 0);
    if (outer.size() < DEEPEST && dice.percent(40)) {
      List<List<Term>> deeper = new ArrayList<>(outer);
      deeper.add(columns);
      where.add(new Correlations(draft, relation, name, deeper).condition());
    }
    String all = String.join(dice.of(" AND ", " AND ", " AND ", " OR "), where);
    return new Rows(" FROM " + from + (all.isEmpty() ? "" : " WHERE " + all), columns);
  }

  /** A table of the relation's columns that is itself correlated. */
  private String derived(String alias) {
    Dice dice = draft.dice;
    String list = Spelling.list(relation.columns().stream().filter(Term::isExact).toList());
    Supplier<String> select =
        () -> {
          String inner = draft.newName("Q");
          return "SELECT %s FROM %s %s WHERE %s"
              .formatted(list, name, inner, String.join(" AND ", links(exactColumns(inner), 1)));
        };
    String table =
        dice.either(
            select,
            select,
            () -> select.get() + " GROUP BY " + list,
            () -> select.get() + " ORDER BY " + list + " LIMIT 3",
            () ->
                select.get()
                    + dice.of(" UNION ALL ", " UNION ", " EXCEPT ", " INTERSECT ")
                    + select.get());
    return "(%s) %s".formatted(table, alias);
  }

  /** Conditions on these columns, most of which involve an outer row. */
  private List<String> links(List<Term> columns, int least) {
    Dice dice = draft.dice;
    return dice.times(
        Math.max(least, dice.of(0, 1, 1, 1)),
        dice.of(1, 1, 2),
        () -> {
          Term x = dice.pick(columns);
          return dice.percent(15)
              ? new Conditions(draft, new Expressions(draft, columns), false).simple(x)
              : "(%s %s %s)"
                  .formatted(
                      x,
                      dice.of("=", "=", "=", "=", "<", "<>", "IS NOT DISTINCT FROM"),
                      outerLike(x));
        });
  }

  /** An outer column of the same type: most often the same column of an outer row. */
  private String outerLike(Term x) {
    Dice dice = draft.dice;
    int level = dice.between(0, outer.size() - 1);
    String column = x.sql().substring(x.sql().indexOf('.'));
    boolean same = dice.percent(80);
    Term found =
        dice.pick(
            outer.get(level).stream()
                .filter(other -> same ? other.sql().endsWith(column) : other.type() == x.type())
                .toList());
    if (level < outer.size() - 1) {
      draft.uses(Feature.CORRELATED_TWO_LEVELS);
    }
    return found.sql();
  }

  private List<Term> exactColumns(String alias) {
    return relation.columnsOf(alias).stream().filter(Term::isExact).toList();
  }
}
