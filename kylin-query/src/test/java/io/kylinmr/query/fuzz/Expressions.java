package io.kylinmr.query.fuzz;

import static io.kylinmr.query.fuzz.Spelling.differs;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.UnaryOperator;

/** Expressions over some columns. Each grows from a column, so none is a bare constant. */
final class Expressions {
  private final Draft draft;
  private final Dice dice;
  private final List<Term> columns;
  private final Constants constants;

  /** Leaves out the columns that are not exact; one must be. */
  Expressions(Draft draft, List<Term> columns) {
    this.draft = draft;
    this.dice = draft.dice;
    this.columns = columns.stream().filter(Term::isExact).toList();
    constants = new Constants(draft, false);
  }

  Term column() {
    return dice.pick(columns);
  }

  /** A column, or less often an exact expression. */
  Term any() {
    return over(column());
  }

  Term over(Term column) {
    Term term = column;
    for (int steps = draft.depth(); steps > 0; steps--) {
      term = step(term);
    }
    return term;
  }

  Term number() {
    Term term = any();
    return term.type().isNumber()
        ? term
        : Term.smallInteger("CASE WHEN %s THEN 2 ELSE -1 END".formatted(test()));
  }

  /** Another column of the same type, or a constant. */
  String peer(Term term) {
    List<Term> others =
        columns.stream().filter(c -> c.type() == term.type() && !c.equals(term)).toList();
    return others.isEmpty() || dice.percent(40) ? constants.like(term) : dice.pick(others).sql();
  }

  private String test() {
    return new Conditions(draft, this, false).simple(column());
  }

  private Term step(Term x) {
    if (dice.percent(30)) {
      return choice(x);
    } else if (dice.percent(30)) {
      return new Calls(draft, columns).function(x);
    }
    return switch (x.type()) {
      case INTEGER -> ofInteger(x);
      case DECIMAL, DOUBLE -> ofFraction(x);
      case TEXT -> draft.with(Feature.STRING_FUNCTION, ofText(x));
      case DATE -> draft.with(Feature.DATE_FUNCTION, dice.percent(50) ? part(x) : ofDate(x));
      case TIMESTAMP -> draft.with(Feature.DATE_FUNCTION, dice.percent(30) ? part(x) : ofTime(x));
      default -> Term.condition("NOT " + x);
    };
  }

  private Term choice(Term x) {
    return dice.either(
        () -> x.as("COALESCE(%s, %s)".formatted(x, peer(x))),
        () -> x.as("IF(%s, %s, %s)".formatted(test(), x, peer(x))),
        () -> x.as("NULLIF(%s, %s)".formatted(x, peer(x))),
        () -> Term.condition(new Conditions(draft, this, false).simple(x)),
        () -> cased(x.as("CASE WHEN %s THEN %s END".formatted(test(), x))),
        () -> cased(x.as("CASE WHEN %s THEN %s ELSE %s END".formatted(test(), x, peer(x)))),
        () ->
            cased(
                new Term(
                    "CASE %s WHEN %s THEN 'low' WHEN %s THEN 'middle' ELSE 'high' END"
                        .formatted(x, constants.like(x), constants.like(x)),
                    Type.TEXT,
                    List.of("low", "middle", "high"))));
  }

  private Term cased(Term term) {
    return draft.with(Feature.CASE, term);
  }

  private Term ofInteger(Term x) {
    int small = dice.between(2, 7);
    return dice.either(
        () -> x.as("(%s %s %s)".formatted(x, dice.of("+", "-"), peer(x))),
        () -> x.as("(%s * %d)".formatted(x, small)),
        () -> x.as(dice.of("ABS(%s)", "(- %s)", "CAST(%s AS BIGINT)").formatted(x)),
        () -> Term.smallInteger(dice.of("MOD(%s, %d)", "(%s %% %d)").formatted(x, small)),
        () -> draft.with(Feature.INTEGER_DIVISION, x.as("(%s / %d)".formatted(x, small))),
        () -> draft.with(Feature.INTEGER_DIVISION, x.as("(100 / NULLIF(%s, 0))".formatted(x))),
        () -> new Term("(%s * 0.25)".formatted(x), Type.DECIMAL, x.samples()),
        () -> text(x));
  }

  private Term ofFraction(Term x) {
    return dice.either(
        () -> x.as("(%s %s %s)".formatted(x, dice.of("+", "-"), peer(x))),
        () -> x.as(dice.of("(%s * 3)", "ABS(%s)", "FLOOR(%s)", "CEIL(%s)").formatted(x)),
        () -> x.as((x.type() == Type.DECIMAL ? "ROUND(%s, 1)" : "ROUND(%s)").formatted(x)),
        () -> Term.smallInteger(differs("CAST(%s AS BIGINT)", "CAST(TRUNC(%s) AS BIGINT)", x)),
        () -> text(x.as("CAST(%s AS DECIMAL(20, 3))".formatted(x))));
  }

  private Term ofText(Term x) {
    int from = dice.between(1, 3);
    int length = dice.between(0, 4);
    return dice.either(
        () -> x.as(dice.of("UPPER(%s)", "LOWER(%s)", "TRIM(%s)").formatted(x)),
        () -> x.as("TRIM(%s 'a' FROM %s)".formatted(dice.of("LEADING", "TRAILING", "BOTH"), x)),
        () -> x.as("SUBSTRING(%s FROM %d FOR %d)".formatted(x, from, length)),
        () -> x.as(dice.of("SUBSTRING(%s, %d)", "SUBSTRING(%s, %d, 2)").formatted(x, from)),
        () -> x.as("(%s || %s)".formatted(x, peer(x))),
        () -> x.as("REPLACE(%s, 'a', %s)".formatted(x, dice.of("''", "'xy'"))),
        () -> x.as(differs("CONCAT(%s, %s)", "(%s || %s)", x, peer(x))),
        () ->
            x.as(
                dice.of("LEFT(%s, %d)", "RIGHT(%s, %d)", "SUBSTR(%s, %d)", "LTRIM(%s)", "RTRIM(%s)")
                    .formatted(x, from)),
        () -> Term.smallInteger(dice.of("CHAR_LENGTH(%s)", "LENGTH(%s)").formatted(x)),
        () -> Term.smallInteger("POSITION('a' IN %s)".formatted(x)));
  }

  private Term part(Term x) {
    return dice.either(
        () -> new Term("YEAR(%s)".formatted(x), Type.INTEGER, List.of(2023L, 2024L)),
        () -> new Term("EXTRACT(YEAR FROM %s)".formatted(x), Type.INTEGER, List.of(2023L, 2024L)),
        () -> Term.smallInteger("EXTRACT(%s FROM %s)".formatted(dice.of("MONTH", "DAY"), x)),
        () ->
            Term.smallInteger(
                "%s(%s)"
                    .formatted(dice.of("QUARTER", "MONTH", "WEEK", "DAYOFMONTH", "DAYOFYEAR"), x)),
        () -> Term.smallInteger(differs("DAYOFWEEK(%s)", "(DAYOFWEEK(%s) + 1)", x)));
  }

  private Term ofDate(Term x) {
    String unit = dice.of("DAY", "MONTH", "YEAR");
    int count = dice.between(-3, 14);
    String moved = "CAST(%s + INTERVAL (%d) %s AS DATE)";
    return dice.either(
        () -> x.as(differs("(%s + INTERVAL '%d' %s)", moved, x, count, unit)),
        () -> x.as(differs("TIMESTAMPADD(%3$s, %2$d, %1$s)", moved, x, count, unit)),
        () ->
            x.as(
                differs(
                    "FLOOR(%s TO %s)",
                    "CAST(DATE_TRUNC('%2$s', %1$s) AS DATE)",
                    x,
                    dice.of("MONTH", "QUARTER", "YEAR"))),
        () -> x.as("LAST_DAY(%s)".formatted(x)),
        () ->
            Term.smallInteger(
                differs("TIMESTAMPDIFF(DAY, %s, %s)", "DATE_DIFF('day', %s, %s)", x, peer(x))),
        () -> cast(x, Type.TIMESTAMP, day -> ((LocalDate) day).atStartOfDay()),
        () -> text(x));
  }

  private Term ofTime(Term x) {
    String unit = dice.of("MINUTE", "HOUR", "DAY", "MONTH");
    return dice.either(
        () -> Term.smallInteger("%s(%s)".formatted(dice.of("HOUR", "MINUTE", "SECOND"), x)),
        () -> x.as("(%s - INTERVAL '%d' %s)".formatted(x, dice.between(1, 30), unit)),
        () -> x.as(differs("FLOOR(%s TO %s)", "DATE_TRUNC('%2$s', %1$s)", x, unit)),
        () -> text(x),
        () ->
            Term.smallInteger(
                differs(
                    "TIMESTAMPDIFF(%s, %s, %s)",
                    "DATE_SUB('%s', %s, %s)", dice.of("HOUR", "DAY"), x, peer(x))),
        () -> cast(x, Type.DATE, time -> ((LocalDateTime) time).toLocalDate()));
  }

  private static Term text(Term x) {
    return cast(x, Type.TEXT, Object::toString);
  }

  private static Term cast(Term x, Type type, UnaryOperator<Object> convert) {
    return new Term(
        "CAST(%s AS %s)".formatted(x, type == Type.TEXT ? "VARCHAR" : type),
        type,
        x.samples().stream().map(convert).toList());
  }
}
