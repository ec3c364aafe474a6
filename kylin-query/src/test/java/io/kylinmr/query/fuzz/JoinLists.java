package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.List;

/** Joins of several aggregates of different sizes, whose keys are not where the tables stand. */
final class JoinLists {
  private final Draft draft;
  private final Dice dice;
  private final Selects selects;

  JoinLists(Draft draft, Selects selects) {
    this.draft = draft;
    this.dice = draft.dice;
    this.selects = selects;
  }

  Relation any() {
    draft.uses(Feature.JOINS_IN_ANY_ORDER);
    List<Term> keys = selects.keys(1, 2);
    List<List<Term>> tables = new ArrayList<>();
    List<String> from = new ArrayList<>();
    List<String> where = new ArrayList<>();
    for (int left = dice.between(2, 4); left > 0; left--) {
      // Only one has two keys, so that the rows do not multiply.
      Relation table =
          selects.grouped(
              left == 2 ? keys : keys.subList(0, 1), List.of(selects.aggregates().exact()));
      String alias = draft.newName("S");
      String item = "(%s) %s".formatted(table.sql(), alias);
      List<Term> columns = table.columnsOf(alias);
      if (tables.isEmpty()) {
        from.add(item);
      } else if (dice.percent(35)) {
        String join = dice.of("LEFT", "LEFT", "RIGHT", "FULL");
        String on = link(tables.get(tables.size() - 1), columns);
        from.add("(%s %s JOIN %s ON %s)".formatted(from.remove(from.size() - 1), join, item, on));
      } else {
        from.add(item);
        where.add(link(dice.pick(tables), columns));
      }
      tables.add(columns);
    }
    return Relation.select(
        "SELECT",
        tables.stream().flatMap(List::stream).toList(),
        " FROM "
            + Spelling.list(dice.shuffled(from))
            + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", dice.shuffled(where))),
        Relation.NO_KEY);
  }

  private String link(List<Term> left, List<Term> right) {
    String form = dice.of("%s = %s", "%2$s = %1$s", "(%s IS NOT DISTINCT FROM %s)");
    String key = form.formatted(left.get(0), right.get(0));
    if (dice.percent(55)) {
      return key;
    }
    draft.uses(Feature.KEY_INSIDE_OR);
    Conditions tests =
        new Conditions(draft, new Expressions(draft, Selects.both(left, right)), false);
    return "((%s AND (%s)) OR ((%s) AND %1$s))".formatted(key, tests.any(), tests.any());
  }
}
