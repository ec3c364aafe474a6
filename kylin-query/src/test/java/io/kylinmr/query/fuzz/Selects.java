package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Single SELECTs that read one scope. */
final class Selects {
  private final Draft draft;
  private final Dice dice;
  private final Scope scope;
  private final Expressions dimensions;
  private final Aggregates aggregates;

  Selects(Draft draft, Scope scope) {
    this.draft = draft;
    this.dice = draft.dice;
    this.scope = scope;
    dimensions = new Expressions(draft, scope.dimensions());
    aggregates = new Aggregates(draft, scope);
  }

  Aggregates aggregates() {
    return aggregates;
  }

  /** FROM and a new WHERE. */
  String filtered() {
    Conditions conditions = new Conditions(draft, dimensions, dice.percent(25));
    return scope.clauses(dice.times(0, dice.of(1, 1, 2), conditions::any));
  }

  /** Expressions of different columns. */
  List<Term> keys(int least, int most) {
    List<Term> keys = new ArrayList<>();
    for (Term column : dice.some(least, most, scope.dimensions())) {
      Term key = dimensions.over(column);
      keys.add(key.equals(column) ? key : draft.with(Feature.GROUP_BY_EXPRESSION, key));
    }
    return keys;
  }

  /** The keys, then these aggregates, and nothing else. */
  Relation grouped(List<Term> keys, List<Term> values) {
    return Relation.select("SELECT", both(keys, values), filtered() + groupBy(keys), keys.size());
  }

  Relation aggregate() {
    List<Term> keys = keys(dice.of(0, 1, 1), 3);
    if (scope.offers("EXTENDED_COLUMN", "A0", "REMARK") && dice.percent(15)) {
      draft.uses(Feature.EXTENDED_COLUMN);
      keys =
          dice.of(List.of(scope.fact("A0"), scope.fact("REMARK")), List.of(scope.fact("REMARK")));
    }
    List<Term> values = dice.times(1, 3, aggregates::any);
    List<Term> exact = both(keys, List.of(aggregates.exact()));
    if (dice.percent(20)) {
      values.add(new Expressions(draft, exact).any());
    }
    if (!keys.isEmpty() && dice.percent(15)) {
      values.add(new Windows(draft, keys, exact).any());
    }
    String groupBy = groupBy(keys);
    List<Term> items = both(keys, values);
    int unique = keys.size();
    if (!keys.isEmpty() && dice.percent(10)) {
      items.remove(0);
      unique = Relation.NO_KEY;
    } else if (!keys.isEmpty() && dice.percent(15)) {
      draft.uses(Feature.ORDINAL);
      String prefix = dice.of("", "C");
      int first = prefix.isEmpty() ? 1 : 0;
      groupBy = groupBy(IntStream.range(0, unique).mapToObj(i -> prefix + (first + i)).toList());
    }
    Relation all = Relation.select("SELECT", items, filtered() + groupBy + having(exact), unique);
    return new Relation(
        all.sql(), all.columns(), unique, dice.times(0, dice.of(0, 1), aggregates::exact));
  }

  Relation groupingSets() {
    List<Term> keys = dice.some(1, 3, scope.dimensions());
    if (dice.percent(30)) {
      keys.set(0, dimensions.over(keys.get(0)));
    }
    String all = Spelling.list(keys);
    String sets =
        dice.either(
            () -> draft.with(Feature.ROLLUP, "ROLLUP(%s)".formatted(all)),
            () -> draft.with(Feature.CUBE, "CUBE(%s)".formatted(all)),
            () ->
                keys.size() == 1
                    ? "GROUPING SETS (%s, ())".formatted(all)
                    : "%s, ROLLUP(%s)"
                        .formatted(keys.get(0), Spelling.list(keys.subList(1, keys.size()))),
            () -> {
              List<String> some = dice.times(1, 2, () -> Spelling.list(dice.some(0, 2, keys)));
              return draft.with(
                  Feature.GROUPING_SETS,
                  "GROUPING SETS ((%s), (%s))".formatted(all, String.join("), (", some)));
            });
    List<Term> values = dice.times(1, 2, aggregates::any);
    if (dice.percent(50)) {
      values.add(Term.smallInteger("GROUPING(%s)".formatted(Spelling.list(dice.some(1, 2, keys)))));
    }
    String rest =
        filtered() + " GROUP BY " + sets + having(both(keys, List.of(aggregates.exact())));
    return Relation.select("SELECT", both(keys, values), rest, Relation.NO_KEY);
  }

  Relation distinct() {
    draft.uses(Feature.SELECT_DISTINCT);
    List<Term> keys = keys(1, 3);
    return dice.percent(75)
        ? Relation.select("SELECT DISTINCT", keys, filtered(), keys.size())
        : grouped(keys, List.of());
  }

  /** Functions of all kinds, or aggregates that need the rows themselves. */
  Relation calls() {
    Calls calls = new Calls(draft, scope.dimensions());
    return dice.percent(50)
        ? Relation.select(
            "SELECT", dice.times(2, 4, calls::anyFunction), filtered(), Relation.NO_KEY)
        : grouped(keys(0, 1), dice.times(1, 3, calls::aggregate));
  }

  /** Sorted by expressions, where the scope's columns have the names that the result's get. */
  Relation withRepeatedNames() {
    List<Term> keys = keys(1, 2);
    boolean grouped = dice.percent(60);
    List<Term> items =
        dice.shuffled(grouped ? both(keys, dice.times(1, 2, aggregates::exact)) : keys);
    String rest = filtered() + (grouped ? groupBy(keys) + having(items) : "");
    Relation all = Relation.select("SELECT", items, rest, Relation.NO_KEY);
    // A key that is only a name would mean the result's column.
    List<Term> formulas =
        items.stream().filter(item -> !Spelling.ours(item.sql()).matches("\\(*C\\d+\\)*")).toList();
    return new Relation(all.sql(), all.columns(), Relation.NO_KEY, dice.some(1, 2, formulas));
  }

  /** One row for each source row. */
  Relation details() {
    draft.uses(Feature.NO_AGGREGATE);
    List<Term> items = dice.times(1, 3, dimensions::any);
    if (scope.offers("RAW", "M1") && dice.percent(50)) {
      draft.uses(Feature.RAW);
      items.add(scope.fact("M1"));
    } else if (dice.percent(15)) {
      items.add(new Windows(draft, List.of(), scope.dimensions()).any());
    }
    return Relation.select("SELECT", items, filtered(), Relation.NO_KEY);
  }

  /** Ties at the limit could fall either way, so the key breaks them. */
  String topSellers() {
    draft.uses(Feature.TOP_N);
    String sum = "SUM(%s)".formatted(scope.fact("M0"));
    return "SELECT %s, %s AS TOTAL%s GROUP BY %1$s ORDER BY %s DESC, 1 LIMIT %d"
        .formatted(
            scope.fact("SELLER"),
            sum,
            filtered(),
            dice.of(sum, "2", "TOTAL"),
            draft.constants.between(1, 20));
  }

  private String having(List<Term> columns) {
    if (dice.percent(75)) {
      return "";
    }
    draft.uses(Feature.HAVING);
    Conditions conditions =
        new Conditions(draft, new Expressions(draft, columns), dice.percent(20));
    return " HAVING "
        + (dice.percent(60)
            ? conditions.simple(columns.get(columns.size() - 1))
            : conditions.any());
  }

  private static String groupBy(List<?> keys) {
    return keys.isEmpty() ? "" : " GROUP BY " + Spelling.list(keys);
  }

  static List<Term> both(List<Term> first, List<Term> second) {
    List<Term> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
