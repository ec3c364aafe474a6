package io.kylinmr.query.fuzz;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Fills the placeholders of {@link Call}s with some columns, and with constants. */
record Calls(Draft draft, List<Term> columns) {
  private static final Map<Type, List<Object>> SAMPLES =
      Map.of(
          Type.INTEGER, List.of(-3L, 0L, 1L, 2L, 5L),
          Type.DECIMAL,
              List.of(new BigDecimal("-2.55"), new BigDecimal("0.50"), new BigDecimal("12.00")),
          Type.DOUBLE, List.of(-0.75, 2.5, 3.0),
          Type.TEXT, List.of("a", "ab", "b a", ""),
          Type.DATE, List.of(LocalDate.of(2024, 1, 31), LocalDate.of(2023, 12, 25)),
          Type.TIMESTAMP,
              List.of(
                  LocalDateTime.of(2024, 1, 31, 3, 15, 30), LocalDateTime.of(2023, 12, 25, 0, 0)),
          Type.BOOLEAN, List.of(true, false),
          Type.QUOTIENT, List.of(1L));

  /** An exact function of this term. */
  Term function(Term x) {
    return draft.with(
        Feature.LISTED_FUNCTION,
        over(x, Call.FUNCTIONS.stream().filter(call -> call.type() != Type.QUOTIENT)));
  }

  Term anyFunction() {
    return draft.with(
        Feature.LISTED_FUNCTION, over(draft.dice.pick(columns), Call.FUNCTIONS.stream()));
  }

  Term aggregate() {
    return draft.with(Feature.LISTED_AGGREGATE, fill(draft.dice.pick(Call.AGGREGATES), Map.of()));
  }

  private Term over(Term x, Stream<Call> calls) {
    Function<Call, List<String>> places =
        call -> call.placeholders().stream().filter(letter -> typeOf(letter) == x.type()).toList();
    Call call = draft.dice.pick(calls.filter(some -> !places.apply(some).isEmpty()).toList());
    String letter = draft.dice.pick(places.apply(call));
    return fill(call, Map.of(letter, fitted(letter, x)));
  }

  private Term fill(Call call, Map<String, String> given) {
    Map<String, String> arguments = new HashMap<>(given);
    call.placeholders().forEach(letter -> arguments.computeIfAbsent(letter, this::argument));
    String sql = call.with(arguments::get);
    if (call.ours().contains("INTERVAL") || call.ours().contains("(9)")) {
      draft.with(Feature.INTERVAL, sql);
    }
    return call.type() == Type.BOOLEAN
        ? Term.condition(sql)
        : new Term(
            (call.type() == Type.TEXT ? "CAST(%s AS VARCHAR)" : "(%s)").formatted(sql),
            call.type(),
            SAMPLES.get(call.type()));
  }

  private String argument(String letter) {
    Type type = typeOf(letter);
    List<Term> alike = columns.stream().filter(column -> column.type() == type).toList();
    String constant =
        (type.isNumber() ? "(%s)" : "%s")
            .formatted(Spelling.literal(draft.dice.pick(SAMPLES.get(type))));
    return alike.isEmpty() || draft.dice.percent(25)
        ? constant
        : fitted(letter, draft.dice.pick(alike));
  }

  /** The calls are written for numbers that neither overflow nor round as a FLOAT does. */
  private static String fitted(String letter, Term x) {
    return switch (letter) {
      case "i", "j" -> "CAST(%s AS BIGINT)".formatted(x);
      case "k" -> "CAST(MOD(%s, 6) AS INTEGER)".formatted(x);
      case "f" -> "CAST(%s AS DOUBLE)".formatted(x);
      default -> x.sql();
    };
  }

  private static Type typeOf(String letter) {
    return switch (letter) {
      case "i", "j", "k" -> Type.INTEGER;
      case "p" -> Type.DECIMAL;
      case "f" -> Type.DOUBLE;
      case "s", "r" -> Type.TEXT;
      case "d", "e" -> Type.DATE;
      case "t", "u" -> Type.TIMESTAMP;
      default -> Type.BOOLEAN;
    };
  }
}
