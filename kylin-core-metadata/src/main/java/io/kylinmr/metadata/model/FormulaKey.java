package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A text that two formulas share only if they give every row the same value. It ignores the order
 * of operands, and casts that lose nothing. It ignores parentheses only among decimals, since
 * integers overflow and doubles round in the middle of a formula.
 *
 * @param names tells columns apart
 */
public record FormulaKey(Function<ColumnRef, String> names) {
  public static final FormulaKey BY_ALIAS = new FormulaKey(ColumnRef::toString);

  public String of(Formula whole) {
    Formula formula = plain(whole);
    Operator operator = formula.operator();
    DataType type = formula.type();
    List<Formula> operands = formula.operands();
    return switch (operator) {
      case COLUMN -> quoted(names.apply(requireNonNull(formula.column())));
      case CONSTANT -> constant(formula);
      case AND, OR, IN -> {
        Operator word = operator == Operator.AND ? operator : Operator.OR;
        yield inAnyOrder(word.name(), chain(formula, word));
      }
      case ADD, MULTIPLY ->
          isDecimal(formula)
              ? inAnyOrder(operator.name(), chain(formula, operator))
              : inAnyOrder(operator + " " + type, operands.stream());
      case SUBTRACT -> inOrder(isDecimal(formula) ? "SUBTRACT" : "SUBTRACT " + type, operands);
      case COMPARE -> comparison(formula.constants().get(0), operands);
      // The text of a number shows its scale.
      case CAST ->
          inOrder("CAST " + (type.isText() ? operands.get(0).type().scale() : type), operands);
      default ->
          inOrder(
              operator
                  + (operator.canFail() && !type.isText() ? " " + type : "")
                  + formula.constants().stream().map(FormulaKey::quoted).collect(joining()),
              operands);
    };
  }

  /** The formula under any casts that keep each value for which they do not fail. */
  static Formula uncast(Formula whole) {
    Formula formula = plain(whole);
    return keepsDigitsAfterPoint(formula) ? uncast(formula.operands().get(0)) : formula;
  }

  /** The formula under the parts that do nothing to a value. */
  private static Formula plain(Formula formula) {
    List<Formula> operands = formula.operands();
    boolean passes =
        formula.operator() == Operator.CHECKED
            || (formula.operator() == Operator.CASE && operands.size() == 1)
            || (keepsDigitsAfterPoint(formula)
                && formula.type().integerDigits() >= operands.get(0).type().integerDigits()
                // A decimal of 10 digits may not fit an integer of 10.
                && (isDecimal(formula) || formula.type().subsumes(operands.get(0).type())));
    return passes ? plain(operands.get(0)) : formula;
  }

  private static boolean keepsDigitsAfterPoint(Formula formula) {
    boolean rounds = formula.operator() == Operator.ROUND;
    if (!rounds && formula.operator() != Operator.CAST) {
      return false;
    }
    DataType from = formula.operands().get(0).type();
    return isExact(from)
        && isExact(formula.type())
        && from.scale()
            <= (rounds ? Integer.parseInt(formula.constants().get(0)) : formula.type().scale());
  }

  /** The terms of a run of one operator. IN is a run of OR. */
  private static Stream<Formula> chain(Formula whole, Operator operator) {
    Formula formula = plain(whole);
    if (formula.operator() == Operator.IN && operator == Operator.OR) {
      Formula value = formula.operands().get(0);
      return formula.constants().stream()
          .map(text -> Formula.constant(value.type(), text))
          .map(constant -> Formula.of(Operator.COMPARE, formula.type(), value, constant).with("="));
    }
    return formula.operator() == operator && (isDecimal(formula) || !operator.isArithmetic())
        ? formula.operands().stream().flatMap(operand -> chain(operand, operator))
        : Stream.of(formula);
  }

  private String comparison(String sign, List<Formula> sides) {
    return switch (sign) {
      case "=", "<>" -> inAnyOrder(sign, sides.stream());
      case ">", ">=" -> inOrder(sign.replace('>', '<'), Lists.reverse(sides));
      default -> inOrder(sign, sides);
    };
  }

  private static String constant(Formula formula) {
    if (formula.constants().isEmpty()) {
      return "NULL";
    }
    String text = formula.constants().get(0);
    DataType type = formula.type();
    return isExact(type)
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : (type.isText() ? "TEXT" : type.kind()) + quoted(text);
  }

  private String inOrder(String name, List<Formula> operands) {
    return operands.stream().map(this::of).collect(joining(",", name + "(", ")"));
  }

  private String inAnyOrder(String name, Stream<Formula> operands) {
    return operands.map(this::of).sorted().collect(joining(",", name + "(", ")"));
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "' ";
  }

  private static boolean isDecimal(Formula formula) {
    return formula.type().kind() == DataType.Kind.DECIMAL;
  }

  private static boolean isExact(DataType type) {
    return type.isNumeric() && !type.isFloatingPoint();
  }
}
