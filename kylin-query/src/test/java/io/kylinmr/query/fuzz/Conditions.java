package io.kylinmr.query.fuzz;

import java.util.List;

/** Conditions for WHERE, ON, HAVING and CASE. */
final class Conditions {
  /** Calcite turns a list of 20 or more into a join, unless it is told not to. */
  private static final int LONG_LIST = 25;

  private final Draft draft;
  private final Dice dice;
  private final Expressions expressions;
  private final Constants constants;

  /** An expression that is repeated in GROUP BY can have no {@code parameters}. */
  Conditions(Draft draft, Expressions expressions, boolean parameters) {
    this.draft = draft;
    this.dice = draft.dice;
    this.expressions = expressions;
    constants = new Constants(draft, parameters);
  }

  /** May be joined to others by AND without brackets. */
  String any() {
    return nested(draft.depth());
  }

  private String nested(int depth) {
    if (depth == 0) {
      return dice.percent(3) ? dice.of("1 = 1", "1 = 0") : simple(expressions.any());
    }
    String one = nested(depth - 1);
    return dice.either(
        () -> "(%s AND %s)".formatted(one, nested(depth - 1)),
        () -> "(%s OR %s)".formatted(one, nested(depth - 1)),
        () -> "(%s OR %s)".formatted(one, nested(depth - 1)),
        () -> "NOT (%s)".formatted(one),
        () -> "(%s) IS %s".formatted(one, dice.of("TRUE", "NOT TRUE", "FALSE", "NOT FALSE")),
        () -> "CASE WHEN %s THEN %s ELSE %s END".formatted(one, nested(0), nested(0)),
        () -> sameColumnTwice(expressions.column()),
        this::ofRows);
  }

  /** DuckDB compares rows as structures, in which NULL is a value, so it gets them written out. */
  private String ofRows() {
    Term x = expressions.column();
    Term y = expressions.column();
    Object[] values = {
      x, y, expressions.peer(x), expressions.peer(y), expressions.peer(x), expressions.peer(y)
    };
    return draft.with(
        Feature.ROW_VALUE,
        dice.either(
            () -> Spelling.differs("(%s, %s) = (%s, %s)", "(%1$s = %3$s AND %2$s = %4$s)", values),
            () ->
                Spelling.differs("(%s, %s) <> (%s, %s)", "(%1$s <> %3$s OR %2$s <> %4$s)", values),
            () ->
                Spelling.differs(
                    "(%s, %s) <= (%s, %s)",
                    "(%1$s < %3$s OR (%1$s = %3$s AND %2$s <= %4$s))", values),
            () ->
                Spelling.differs(
                    "(%s, %s) IN ((%s, %s), (%s, %s))",
                    "((%1$s = %3$s AND %2$s = %4$s) OR (%1$s = %5$s AND %2$s = %6$s))", values)));
  }

  /** Ranges that overlap, touch or exclude each other. */
  private String sameColumnTwice(Term x) {
    return "(%s %s %s)".formatted(simple(x), dice.of("AND", "OR"), simple(x));
  }

  String simple(Term x) {
    if (x.type() == Type.BOOLEAN) {
      return dice.of("%s", "NOT %s", "%s = TRUE", "%s <> TRUE", "%s IS NOT TRUE", "%s IS NULL")
          .formatted(x);
    }
    if (x.type() == Type.TEXT && dice.percent(30)) {
      return draft.with(Feature.LIKE, like(x));
    }
    String not = dice.of("", "", "NOT ");
    String order = dice.of("<", "<=", ">", ">=");
    return dice.either(
        () -> "%s %s %s".formatted(x, dice.of("=", "=", "<>"), constants.against(x)),
        () -> "%s %s %s".formatted(constants.against(x), dice.of("=", "<>", order), x),
        () -> draft.with(Feature.RANGE, "%s %s %s".formatted(x, order, constants.against(x))),
        () -> draft.with(Feature.RANGE, "%s %s %s".formatted(x, order, constants.against(x))),
        () ->
            draft.with(
                Feature.RANGE,
                "%s %sBETWEEN %s AND %s"
                    .formatted(
                        x, not, constants.against(x.half(false)), constants.like(x.half(true)))),
        () -> draft.with(Feature.IN_LIST, "%s %sIN (%s)".formatted(x, not, list(x))),
        () -> "%s IS %sNULL".formatted(x, dice.of("", "NOT ", "NOT ")),
        () ->
            dice.percent(30)
                ? "(%s IS %sDISTINCT FROM %s)".formatted(x, not, expressions.peer(x))
                : "%s %s %s".formatted(x, dice.of("=", "<>", order), expressions.peer(x)));
  }

  private String list(Term x) {
    List<String> items =
        dice.percent(10)
            ? dice.times(LONG_LIST, LONG_LIST, () -> Spelling.literal(constants.near(x)))
            : dice.times(1, 4, () -> constants.like(x));
    if (dice.percent(8)) {
      items.add("NULL");
    }
    return Spelling.list(items);
  }

  private String like(Term x) {
    String text = (String) constants.near(x);
    int cut =
        text.offsetByCodePoints(
            0, draft.constants.between(0, text.codePointCount(0, text.length())));
    String start = text.substring(0, cut);
    String end = text.substring(cut);
    String not = dice.of("", "", "NOT ");
    if (dice.percent(20)) {
      String escaped = start.replace("%", "!%").replace("_", "!_");
      return "%s %sLIKE %s ESCAPE '!'".formatted(x, not, constants.write(escaped + "%"));
    }
    String pattern =
        dice.of(start + "%", start + "%", "%" + end, "%" + start + "%", "_" + end, text);
    return "%s %sLIKE %s".formatted(x, not, constants.write(pattern));
  }
}
