package io.kylinmr.metadata.filter;

import static io.kylinmr.metadata.filter.Family.DATE;
import static io.kylinmr.metadata.filter.Family.DECIMAL;
import static io.kylinmr.metadata.filter.Family.DOUBLE;
import static io.kylinmr.metadata.filter.Family.FLOAT;
import static io.kylinmr.metadata.filter.Family.INTEGER;
import static io.kylinmr.metadata.filter.Family.INTERVAL;
import static io.kylinmr.metadata.filter.Family.NULL;
import static io.kylinmr.metadata.filter.Family.TEXT;

import io.kylinmr.metadata.filter.Expression.Call;
import io.kylinmr.metadata.filter.Expression.Constant;
import io.kylinmr.metadata.filter.Expression.Text;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A way in which Hive, given a filter's text as it is, might keep other rows than a query does.
 * Release 0.1.0 built its segments so. A row on which the query fails does not count, since it has
 * no answer there.
 */
public enum HiveDifference {
  INTEGER_DIVISION("a quotient of integers is an integer"),
  DECIMAL_DIVISION("a quotient of decimals has at least 10 places"),
  CONVERSION("values are converted to other types as in a query"),
  FUNCTION("functions and LIKE are a query's"),
  TEXT_RULES("'' is one quote, trailing spaces count, and text sorts as in a query"),
  NULL_STRINGS("the cube's null strings are NULL");

  private final String rule;

  HiveDifference(String rule) {
    this.rule = rule;
  }

  /** What holds in a query, and so in a filter. */
  public String rule() {
    return rule;
  }

  /** The differences that may affect a model's filter. For given data, some may have no effect. */
  public static List<HiveDifference> in(Model model, List<String> nullStrings) {
    Filter filter = Filter.ifReadable(model).orElse(new Filter(List.of()));
    List<ColumnRef> columns = filter.columns();
    boolean padded = columns.stream().anyMatch(c -> c.type().kind() == DataType.Kind.CHAR);
    Set<HiveDifference> found = EnumSet.noneOf(HiveDifference.class);
    for (Expression condition : filter.conditions()) {
      for (Expression part : condition.parts()) {
        if (part instanceof Text text
            && (text.doubledQuote() || (padded && text.value().endsWith(" ")))) {
          found.add(TEXT_RULES);
        } else if (part instanceof Call call && !call.hiveOnly()) {
          found.addAll(in(call));
        }
      }
    }
    if (!nullStrings.isEmpty()
        && columns.stream()
            .anyMatch(
                c ->
                    c.type().isText()
                        && !model.isJoinKey(model.table(c.alias()).name(), c.name()))) {
      found.add(NULL_STRINGS);
    }
    return List.copyOf(found);
  }

  private static List<HiveDifference> in(Call call) {
    List<Expression> operands = call.operands();
    return switch (call.name()) {
      case "AND", "OR", "NOT", "IS" -> List.of();
      case "=", "IN" -> unless(compareAlike(operands), CONVERSION);
      case "<", "BETWEEN" ->
          operands.stream().anyMatch(HiveDifference::sortsOtherwiseInUtf8)
              ? List.of(TEXT_RULES)
              : unless(compareAlike(operands), CONVERSION);
      case "/" ->
          call.type() == INTEGER
              ? List.of(INTEGER_DIVISION)
              : call.type() == DECIMAL
                  ? List.of(DECIMAL_DIVISION)
                  : unless(areNumbers(operands), CONVERSION);
      case "+", "-", "*", "%" -> unless(areNumbers(operands) || movesAlike(call), CONVERSION);
      case "CAST" -> unless(castsAlike(call), CONVERSION);
      case "CASE" -> unless(choosesAlike(call), CONVERSION);
      case "IF" -> unless(mixAlike(operands.stream().skip(1).toList()), CONVERSION);
      case "COALESCE", "NULLIF", "GREATEST", "LEAST" -> unless(mixAlike(operands), CONVERSION);
      case "LIKE" ->
          unless(operands.get(1) instanceof Text && printsAlike(operands.get(0)), FUNCTION);
      case "SUBSTRING" ->
          unless(
              operands.size() > 1
                  && printsAlike(operands.get(0))
                  && operands.get(1) instanceof Constant start
                  && start.sql().matches("[1-9]\\d*"),
              FUNCTION);
      default -> unless(takesAlike(call), FUNCTION);
    };
  }

  private static List<HiveDifference> unless(boolean alike, HiveDifference difference) {
    return alike ? List.of() : List.of(difference);
  }

  private static Set<Family> typesOf(List<Expression> values) {
    return values.stream()
        .map(Expression::type)
        .filter(type -> type != NULL)
        .collect(Collectors.toSet());
  }

  /** A float mixes with other numbers as a float in Hive, and as a double in a query. */
  private static boolean areNumbers(List<Expression> values) {
    return Set.of(INTEGER, DECIMAL, DOUBLE).containsAll(typesOf(values));
  }

  private static boolean mixAlike(List<Expression> values) {
    return typesOf(values).size() <= 1
        || areNumbers(values)
        || typesOf(values).stream().allMatch(Family::isTime);
  }

  private static boolean compareAlike(List<Expression> values) {
    Set<Family> types = typesOf(values);
    if (types.equals(Set.of(TEXT, INTEGER))) {
      // Hive compares them as doubles, which hold every number of 15 digits.
      return values.stream()
              .allMatch(
                  value ->
                      value.type() == TEXT
                          ? !(value instanceof Text text) || text.value().length() <= 15
                          : !(value instanceof Constant number) || number.sql().length() <= 15)
          && values.stream().filter(value -> !value.columns().isEmpty()).count() <= 1;
    } else if (types.contains(FLOAT) && types.size() > 1) {
      return values.stream()
          .allMatch(
              value ->
                  value.type() == FLOAT
                      || (value instanceof Constant number && number.sql().matches("\\d{1,7}")));
    }
    return mixAlike(values)
        || (types.size() == 2
            && types.stream().allMatch(type -> type.isTime() || type == TEXT)
            && values.stream()
                .noneMatch(
                    value -> hasFraction(value) || isLooseTime(value, types.contains(DATE))));
  }

  private static boolean hasFraction(Expression value) {
    return value instanceof Text text && text.value().contains(".");
  }

  /**
   * A query also reads 20240131, 2024/01/31, 10:30, a T, a zone, and a time of day beside a date.
   */
  private static boolean isLooseTime(Expression value, boolean ofDate) {
    return value instanceof Text text
        && !text.value()
            .trim()
            .matches("\\d+-\\d+-\\d+" + (ofDate ? "( 00:00:00[.0]*)?" : "( \\d+:\\d+:[\\d.]+)?"));
  }

  private static boolean sortsOtherwiseInUtf8(Expression value) {
    return value instanceof Text text
        && text.value().chars().anyMatch(c -> c >= Character.MIN_SURROGATE);
  }

  /** Hive's sum of a date and some hours is a timestamp, and a query's is a date. */
  private static boolean movesAlike(Call call) {
    return call.operands().stream()
        .allMatch(
            operand ->
                operand.type().isTime()
                    || (operand.type() == INTERVAL
                        && (call.type() != DATE
                            || (operand instanceof Constant amount
                                && amount.sql().matches(".*(YEAR|MONTH|DAY)(\\(\\d+\\))?")))));
  }

  private static boolean castsAlike(Call cast) {
    Expression value = cast.operands().get(0);
    return switch (cast.type()) {
      case INTEGER, DOUBLE -> value.type().isNumber() || value.type() == TEXT;
      case DECIMAL -> Set.of(INTEGER, DECIMAL, TEXT).contains(value.type());
      case DATE -> value.type().isTime() || (value.type() == TEXT && !isLooseTime(value, true));
      case TIMESTAMP ->
          value.type().isTime()
              || (value.type() == TEXT && !hasFraction(value) && !isLooseTime(value, false));
      case TEXT -> printsAlike(value) && !cast.form().contains(" CHAR");
      default -> false;
    };
  }

  private static boolean choosesAlike(Call choice) {
    List<Expression> operands = choice.operands();
    int first = choice.form().startsWith("CASE ?") ? 1 : 0;
    List<Expression> tests = new ArrayList<>(operands.subList(0, first));
    List<Expression> results = new ArrayList<>();
    IntStream.range(first, operands.size())
        .forEach(
            i ->
                ((i - first) % 2 == 0 && i < operands.size() - 1 ? tests : results)
                    .add(operands.get(i)));
    return mixAlike(tests) && mixAlike(results);
  }

  private static boolean printsAlike(Expression value) {
    return Set.of(TEXT, INTEGER, DATE, NULL).contains(value.type());
  }

  /** Functions agree on operands of the types that they are meant for. */
  private static boolean takesAlike(Call call) {
    return switch (call.name()) {
      case "YEAR", "QUARTER", "MONTH", "DAYOFMONTH", "DAYOFWEEK", "HOUR", "MINUTE", "SECOND" ->
          typesOf(call.operands()).stream().allMatch(Family::isTime);
      default ->
          (call.type() == TEXT || call.type() == DATE || call.name().matches(".*LENGTH|INSTR"))
              ? call.operands().stream().allMatch(HiveDifference::printsAlike)
              : areNumbers(call.operands());
    };
  }
}
