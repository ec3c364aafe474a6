package io.kylinmr.metadata.model;

import io.kylinmr.metadata.type.DataType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A filter or a computed column as tasks work it out: every part has its exact type, and every
 * conversion is written out. The operands of a comparison, and the results of a CASE, are stored
 * alike.
 *
 * @param constants what the operator needs besides its operands, as text
 * @param column null unless the operator is COLUMN
 */
public record Formula(
    Operator operator,
    DataType type,
    List<Formula> operands,
    List<String> constants,
    @Nullable ColumnRef column) {

  /** Those from NOT on give NULL if an operand is NULL. Those from ADD on also do if they fail. */
  public enum Operator {
    COLUMN,
    /** Its constant is in Java's spelling. Without one it is NULL. */
    CONSTANT,
    /** Like OR, it goes from left to right, and stops for a row once its result is known. */
    AND,
    OR,
    /** Pairs of a condition and a result, and then the result for all other rows. */
    CASE,
    IS_NULL,
    /** Its operand, but an error where that failed while none of its own inputs was NULL. */
    CHECKED,

    NOT,
    /** Its constant is =, &lt;&gt;, &lt;, &lt;=, &gt; or &gt;=. */
    COMPARE,
    /** Whether the operand is one of the constants. */
    IN,
    /** Its constants are the pattern, and any escape character. */
    LIKE,
    /** Whether the constant, a regular expression, is found. */
    RLIKE,
    LENGTH,
    /** Of the first operand in the second. */
    POSITION,
    UPPER,
    LOWER,
    LTRIM,
    RTRIM,
    CONCAT,
    /** Its constant is the delimiter. The second operand counts from 1, or back from -1. */
    SPLIT_PART,
    /** Its constant names a ChronoField, or is QUARTER, WEEK, ISOYEAR, or DOW with Sunday as 1. */
    EXTRACT,
    LAST_DAY,
    /** Its constant is a unit from YEAR to SECOND. A WEEK starts on Sunday. */
    START_OF,
    /** The whole MILLIS or MONTHS, as its constant says, from the first operand to the second. */
    TIME_BETWEEN,
    /** Adds its constant. */
    ADD_MONTHS,
    /** Adds its constant, which for a date is whole days. */
    ADD_MILLIS,

    /** Like the next four, it takes only floating-point or only exact numbers. */
    ADD,
    SUBTRACT,
    MULTIPLY,
    /** Its constant is the RoundingMode of an exact result. */
    DIVIDE,
    REMAINDER,
    ABS,
    /** Its constants are the digits after the point, and a RoundingMode. */
    ROUND,
    /** Of doubles. Its constant is POWER, EXP, LN or LOG10. */
    MATH,
    /** Adds to a time the second operand's MILLIS or MONTHS, as its constant says. */
    MOVE,
    /** To the second operand's length, by its first constant; on the left if the second is true. */
    PAD,
    /** Of the first constant by the second. */
    REPLACE,
    CAST,
    SUBSTRING;

    public boolean canFail() {
      return compareTo(ADD) >= 0;
    }

    public boolean isArithmetic() {
      return canFail() && compareTo(REMAINDER) <= 0;
    }
  }

  public Formula {
    operands = List.copyOf(operands);
    constants = List.copyOf(constants);
  }

  public static Formula of(ColumnRef column) {
    return new Formula(Operator.COLUMN, column.type(), List.of(), List.of(), column);
  }

  public static Formula of(Operator operator, DataType type, List<Formula> operands) {
    return new Formula(operator, type, operands, List.of(), null);
  }

  public static Formula of(Operator operator, DataType type, Formula... operands) {
    return of(operator, type, List.of(operands));
  }

  public static Formula constant(DataType type, Object value) {
    return of(Operator.CONSTANT, type).with(value);
  }

  /** AND or OR. A constant that settles it guards the other terms, wherever it stands. */
  public static Formula junction(Operator word, List<Formula> terms) {
    DataType type = DataType.of(DataType.Kind.BOOLEAN);
    Formula settled = constant(type, word == Operator.OR);
    return terms.contains(settled)
        ? settled
        : terms.size() == 1 ? terms.get(0) : of(word, type, terms);
  }

  /** The same with these constants. */
  public Formula with(Object... values) {
    return new Formula(
        operator, type, operands, Stream.of(values).map(Object::toString).toList(), column);
  }

  /** This and everything in it. */
  public List<Formula> parts() {
    return Stream.concat(Stream.of(this), operands.stream().flatMap(part -> part.parts().stream()))
        .toList();
  }

  public List<ColumnRef> columns() {
    return parts().stream().flatMap(part -> Stream.ofNullable(part.column)).distinct().toList();
  }

  public int depth() {
    return 1 + operands.stream().mapToInt(Formula::depth).max().orElse(0);
  }
}
