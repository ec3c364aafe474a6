package io.kylinmr.query.filter;

import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.List;

/** Builds formulas from others, and holds them to what the evaluator takes. */
final class Formulas {
  static final DataType BOOLEAN = DataType.of(DataType.Kind.BOOLEAN);
  static final DataType TEXT = DataType.parse("string");

  /** In days or months. No time that is moved this far overflows in Hive. */
  static final long LONGEST_MOVE = 100_000;

  private Formulas() {}

  static void only(boolean condition, String otherwise) {
    if (!condition) {
      throw new NoFormulaException(otherwise);
    }
  }

  static Formula checked(Formula value) {
    return Formula.of(Operator.CHECKED, value.type(), value);
  }

  static Formula not(Formula condition) {
    return condition.operator() == Operator.CONSTANT && !isNullConstant(condition)
        ? Formula.constant(BOOLEAN, condition.constants().contains("false"))
        : Formula.of(Operator.NOT, BOOLEAN, condition);
  }

  static Formula isNull(Formula value) {
    return Formula.of(Operator.IS_NULL, BOOLEAN, value);
  }

  static Formula isTrue(Formula condition) {
    return Formula.of(
        Operator.CASE,
        BOOLEAN,
        condition,
        Formula.constant(BOOLEAN, true),
        Formula.constant(BOOLEAN, false));
  }

  static Formula coalesce(List<Formula> values, DataType type) {
    List<Formula> operands = new ArrayList<>();
    for (Formula value : values.subList(0, values.size() - 1)) {
      operands.addAll(List.of(not(isNull(value)), value));
    }
    operands.add(values.get(values.size() - 1));
    return Formula.of(Operator.CASE, type, operands);
  }

  /** OR, with one IN for each run of terms that compare the same value with constants. */
  static Formula any(List<Formula> terms) {
    List<Formula> merged = new ArrayList<>();
    for (int start = 0; start < terms.size(); ) {
      Formula first = terms.get(start);
      List<String> listed = new ArrayList<>();
      for (Formula term : terms.subList(start, terms.size())) {
        if (!isEqualToConstant(term) || !term.operands().get(0).equals(first.operands().get(0))) {
          break;
        }
        listed.addAll(term.operands().get(1).constants());
      }
      merged.add(
          listed.size() < 2
              ? first
              : Formula.of(Operator.IN, BOOLEAN, first.operands().get(0)).with(listed.toArray()));
      start += Math.max(1, listed.size());
    }
    return Formula.junction(Operator.OR, merged);
  }

  private static boolean isEqualToConstant(Formula term) {
    return term.operator() == Operator.COMPARE
        && term.constants().contains("=")
        && term.operands().get(1).operator() == Operator.CONSTANT
        && !isNullConstant(term.operands().get(1));
  }

  private static boolean isNullConstant(Formula value) {
    return value.operator() == Operator.CONSTANT && value.constants().isEmpty();
  }

  /** Calcite has cast the sides to one type, but may have left out a cast that loses nothing. */
  static Formula compare(String sign, Formula left, Formula right) {
    DataType one = isNullConstant(left) ? right.type() : left.type();
    DataType other = isNullConstant(right) ? one : right.type();
    DataType common = one;
    if (one.isNumeric() && other.isNumeric() && (isDouble(one) || isDouble(other))) {
      common = DataType.DOUBLE;
    } else if (Family.of(one).isExact() && Family.of(other).isExact() && !isLike(one, other)) {
      int scale = Math.max(one.scale(), other.scale());
      int digits = Math.max(one.integerDigits(), other.integerDigits()) + scale;
      only(digits <= DataType.MAX_DECIMAL_DIGITS, "a comparison that needs over 38 digits");
      common = DataType.decimal(digits, scale);
    } else {
      only(
          isLike(one, other) && one.kind() != DataType.Kind.BINARY,
          "a comparison of %s with %s".formatted(one, other));
    }
    return Formula.of(Operator.COMPARE, BOOLEAN, storedAs(left, common), storedAs(right, common))
        .with(sign);
  }

  private static boolean isDouble(DataType type) {
    return type.equals(DataType.DOUBLE);
  }

  /** Whether vectors hold equal values of these types in the same way. */
  private static boolean isLike(DataType one, DataType other) {
    return Family.of(one).isExact()
        ? Family.of(other).isExact()
            && one.layout() == other.layout()
            && one.scale() == other.scale()
        : Family.of(one) == Family.of(other);
  }

  private static Formula storedAs(Formula value, DataType type) {
    return isLike(value.type(), type) ? value : convert(value, type);
  }

  /** A CAST, unless every value is already one of the type. */
  static Formula convert(Formula value, DataType type) {
    Formula cast = uncheckedCast(value, type);
    return cast.operator() == Operator.CAST ? checked(cast) : cast;
  }

  static Formula uncheckedCast(Formula value, DataType type) {
    Family from = Family.of(value.type());
    Family to = Family.of(type);
    if (isNullConstant(value)) {
      return Formula.of(Operator.CONSTANT, type);
    } else if (type.subsumes(value.type()) || (from == Family.TEXT && to == Family.TEXT)) {
      return value;
    }
    only(
        switch (to) {
          case INTEGER -> from == Family.TEXT || (from.isExact() && value.type().scale() == 0);
          case DECIMAL -> from == Family.TEXT || from.isExact();
          case DOUBLE -> from == Family.TEXT || from.isNumber();
          case DATE, TIMESTAMP -> from == Family.TEXT || from.isTime();
          case TEXT -> from.isExact() || from == Family.DATE;
          default -> false;
        },
        "a CAST of %s to %s".formatted(value.type(), type.isText() ? "text" : type));
    return Formula.of(Operator.CAST, type, value);
  }

  static Formula left(Formula text, int length) {
    return checked(
        Formula.of(
            Operator.SUBSTRING,
            TEXT,
            text,
            Formula.constant(DataType.BIGINT, 1),
            Formula.constant(DataType.BIGINT, Math.max(0, length))));
  }

  /** CONCAT_WS: the separator before each text that is not NULL, less the first separator. */
  static Formula join(Formula separator, List<Formula> texts) {
    List<Formula> parts = new ArrayList<>();
    for (Formula text : texts) {
      Formula separated = Formula.of(Operator.CONCAT, TEXT, separator, text);
      parts.add(
          Formula.of(Operator.CASE, TEXT, isNull(text), Formula.constant(TEXT, ""), separated));
    }
    Formula start =
        Formula.of(
            Operator.ADD,
            DataType.BIGINT,
            Formula.of(Operator.LENGTH, DataType.BIGINT, separator),
            Formula.constant(DataType.BIGINT, 1));
    return checked(
        Formula.of(Operator.SUBSTRING, TEXT, Formula.of(Operator.CONCAT, TEXT, parts), start));
  }
}
