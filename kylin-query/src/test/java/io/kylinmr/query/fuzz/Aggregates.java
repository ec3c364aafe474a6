package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Aggregate calls that a cube's measures and dimensions can answer, and a few that they cannot. */
final class Aggregates {
  private final Draft draft;
  private final Dice dice;
  private final Scope scope;
  private final Expressions dimensions;
  private final Conditions conditions;

  Aggregates(Draft draft, Scope scope) {
    this.draft = draft;
    this.dice = draft.dice;
    this.scope = scope;
    dimensions = new Expressions(draft, scope.dimensions());
    conditions = new Conditions(draft, dimensions, false);
  }

  Term any() {
    if (scope.measured("SUM").isEmpty()) {
      return dice.percent(30) ? rows() : ofDimension();
    }
    if (draft.dares(30, "aggregate that may have no measure")) {
      return doubtful();
    }
    List<Computed> computed =
        scope.cube().computed().stream().filter(it -> !it.dimension() && it.isIn(scope)).toList();
    if (!computed.isEmpty() && dice.percent(25)) {
      return ofExpression(dice.pick(computed));
    }
    return dice.either(
        this::rows,
        this::declared,
        this::declared,
        this::linear,
        this::conditional,
        this::average,
        this::ofDimension,
        this::distinct);
  }

  Term exact() {
    return Stream.generate(this::any).filter(Term::isExact).findFirst().orElseThrow();
  }

  private Term rows() {
    return Term.smallInteger(
        dice.either(
            () -> "COUNT(*)",
            () -> dice.of("COUNT(*)", "COUNT(1)", "SUM(1)", "SUM(3)", "MAX(2)"),
            () -> "COUNT(CASE WHEN %s THEN 1 END)".formatted(conditions.any()),
            () -> "SUM(CASE WHEN %s THEN 1 ELSE 0 END)".formatted(conditions.any()),
            () -> "COUNT(*) FILTER (WHERE %s)".formatted(conditions.any())));
  }

  private Term declared() {
    String function = dice.of("SUM", "SUM", "MIN", "MAX", "COUNT");
    if (scope.measured(function).isEmpty()) {
      return declared();
    }
    Term column = scope.term(dice.pick(scope.measured(function)));
    String sql =
        dice.either(
            () -> "%s(%s)".formatted(function, column),
            () -> "%s(%s)".formatted(function, column),
            () -> "%s(%s)".formatted(function, column),
            () -> "%s(%s) FILTER (WHERE %s)".formatted(function, column, conditions.any()),
            () -> "%s(CASE WHEN %s THEN %s END)".formatted(function, conditions.any(), column));
    return function.equals("COUNT") ? Term.smallInteger(sql) : column.as(sql);
  }

  private Term ofExpression(Computed computed) {
    Term x =
        computed
            .named(draft, scope, false)
            .filter(any -> dice.percent(40))
            .orElseGet(() -> computed.spelled(draft, scope));
    if (dice.percent(15)) {
      return Term.quotient("AVG(%s)".formatted(x));
    }
    String sql =
        dice.pick(computed.measures()).formatted(x)
            + (dice.percent(20) ? " FILTER (WHERE %s)".formatted(conditions.any()) : "");
    return sql.startsWith("COUNT") ? Term.smallInteger(sql) : x.as(sql);
  }

  private Term linear() {
    Field field = dice.pick(scope.measured("SUM"));
    Term x = scope.term(field);
    List<String> forms =
        new ArrayList<>(List.of("%s * 3", "2 * %s", "- %s", "COALESCE(%s, 0)", "%s * 0.25"));
    if (x.type() == Type.INTEGER) {
      forms.add("CAST(%s AS BIGINT)");
    }
    if (isCounted(field)) {
      forms.addAll(List.of("%s + 7", "10 - %s", "2 * (%s - 1)", "COALESCE(%s, 5)"));
    }
    for (Field other : scope.measured("SUM")) {
      if (!scope.star().mayBeNull(field) && !scope.star().mayBeNull(other) && mix(field, other)) {
        forms.add(dice.of("%s + ", "%s - 2 * ") + scope.term(other));
      }
    }
    String form = dice.pick(forms);
    Term sum = x.as("SUM(%s)".formatted(form.formatted(x)));
    // These forms may turn an integer into a decimal, which must then not be divided as one.
    boolean widened = x.type() == Type.INTEGER && form.contains("0.25");
    return draft.with(
        Feature.LINEAR_SUM, widened ? new Term(sum.sql(), Type.DECIMAL, x.samples()) : sum);
  }

  /**
   * Whether they combine into the first's type. A FLOAT would round each row, which no sum shows.
   */
  private static boolean mix(Field first, Field second) {
    return first.type() == second.type()
        || (second.type() == Type.INTEGER && !first.column().sqlType().equals("FLOAT"));
  }

  private Term conditional() {
    Field field = dice.pick(scope.measured("SUM"));
    Term x = scope.term(field);
    Term other =
        scope.term(dice.pick(scope.measured("SUM").stream().filter(f -> mix(field, f)).toList()));
    String otherwise =
        dice.either(
            () -> "ELSE 0",
            () -> dice.of("ELSE NULL", "ELSE 1", "ELSE - " + x),
            () -> "ELSE " + other,
            () -> "WHEN %s THEN 2 * %s".formatted(conditions.any(), other));
    return draft.with(
        Feature.SUM_OF_CASE,
        x.as("SUM(CASE WHEN %s THEN %s %s END)".formatted(conditions.any(), x, otherwise)));
  }

  private Term average() {
    List<Field> counted = scope.measured("SUM").stream().filter(this::isCounted).toList();
    if (counted.isEmpty()) {
      return declared();
    }
    Term x = scope.term(dice.pick(counted));
    if (dice.percent(25)) {
      String sql = "(SUM(%s) / COUNT(*))".formatted(x);
      return x.type() == Type.INTEGER
          ? draft.with(Feature.INTEGER_DIVISION, x.as(sql))
          : Term.quotient(sql);
    }
    String argument =
        dice.percent(75)
            ? x.sql()
            : dice.of(x + " * 2 + 1", "CASE WHEN %s THEN %s END".formatted(conditions.any(), x));
    return draft.with(Feature.AVG, Term.quotient("AVG(%s)".formatted(argument)));
  }

  private boolean isCounted(Field field) {
    return !scope.star().mayBeNull(field) || scope.cube().has("COUNT", field);
  }

  private Term ofDimension() {
    Term x = dimensions.any();
    Term number = dimensions.number();
    if (dice.percent(30)) {
      return draft.with(
          Feature.DISTINCT_DIMENSION,
          dice.percent(80)
              ? Term.smallInteger("COUNT(DISTINCT %s)".formatted(x))
              : number.as("SUM(DISTINCT %s)".formatted(number)));
    }
    return draft.with(
        Feature.AGGREGATE_OF_DIMENSION,
        dice.either(
            () -> x.as("MIN(%s)".formatted(x)),
            () -> x.as("MAX(%s)".formatted(x)),
            () -> Term.smallInteger("COUNT(%s)".formatted(x)),
            () -> number.as("SUM(%s)".formatted(number)),
            () -> Term.quotient("AVG(%s)".formatted(number))));
  }

  private Term distinct() {
    if (!scope.offers("DISTINCT_OF", "BUYER")) {
      return ofDimension();
    }
    Term buyer = scope.fact("BUYER");
    return Term.smallInteger(
        dice.either(
            () -> draft.with(Feature.EXACT_DISTINCT, "COUNT(DISTINCT %s)".formatted(buyer)),
            () ->
                draft.with(
                    Feature.DISTINCT_UNDER_CASE,
                    dice.of(
                            "COUNT(DISTINCT CASE WHEN %s THEN %s END)",
                            "COUNT(DISTINCT CASE WHEN %s THEN NULL ELSE %s END)",
                            "COUNT(DISTINCT %2$s) FILTER (WHERE %1$s)")
                        .formatted(conditions.any(), buyer)),
            () -> draft.with(Feature.INTERSECT_COUNT, intersection(buyer))));
  }

  private String intersection(Term buyer) {
    Term by = dimensions.column();
    List<String> values =
        dice.times(1, 3, () -> Spelling.literal(draft.constants.pick(by.samples())));
    String common =
        values.stream()
            .map(
                value ->
                    "LIST(DISTINCT %s) FILTER (WHERE %1$s IS NOT NULL AND %s = %s)"
                        .formatted(buyer, by, value))
            .reduce("LIST_INTERSECT(%s, %s)"::formatted)
            .orElseThrow();
    return Spelling.differs(
        "INTERSECT_COUNT(%s, %s, ARRAY[%s])",
        "COALESCE(LEN(%4$s), 0)", buyer, by, Spelling.list(values), common);
  }

  /** Each has a tempting rewrite that is wrong where there are NULLs, or always. */
  private Term doubtful() {
    Term x = scope.term(new Field(Star.FACT, dice.pick(scope.star().fact().metrics())));
    Term y = scope.term(new Field(Star.FACT, dice.pick(scope.star().fact().metrics())));
    return Term.quotient(
        dice.of(
                "SUM(%s + %s)",
                "SUM(%s - %s)",
                "SUM(%s + 1)",
                "AVG(%s)",
                "AVG(%s + %s)",
                "SUM(%s / 2)",
                "SUM(ABS(%s))",
                "SUM(%s * MOD(CAST(FLOOR(%s) AS BIGINT), 3))",
                "MAX(%s + %s)",
                "MIN(- %s)",
                "MAX(%s * -2)",
                "MIN(%s)",
                "COUNT(%s)",
                "COUNT(%s + %s)",
                "COUNT(DISTINCT %s)",
                "SUM(DISTINCT %s)",
                "SUM(COALESCE(%s, %s))",
                "MIN(COALESCE(%s, 0))",
                "SUM(CASE WHEN %s > 0 THEN %s END)",
                "SUM(CASE WHEN %s IS NULL THEN 1 ELSE 0 END)",
                "SUM(ROUND(%s))",
                "SUM(%s * 0)",
                "SUM(%s - %1$s)",
                "SUM(CAST(FLOOR(%s) AS BIGINT))")
            .formatted(x, y));
  }
}
