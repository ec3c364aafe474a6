package io.kylinmr.query.sql;

import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.syntax.TimeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** A call as the rules of {@link Expansions} see it. Operands count from 1, as in their SQL. */
final class TypedCall {
  private final SqlCall call;
  private final SqlValidatorScope scope;
  private final List<SqlNode> operands;

  TypedCall(SqlCall call, SqlValidatorScope scope) {
    this.call = call;
    this.scope = scope;
    operands = new ArrayList<>(call.getOperandList());
  }

  SqlCall call() {
    return call;
  }

  SqlValidatorScope scope() {
    return scope;
  }

  String name() {
    return call.getOperator().getName().toUpperCase(Locale.ROOT);
  }

  int count() {
    return call.operandCount();
  }

  SqlNode operand(int number) {
    return operands.get(number - 1);
  }

  RelDataType type(int number) {
    return scope.getValidator().deriveType(scope, operand(number));
  }

  boolean isText(int number) {
    return SqlTypeUtil.isCharacter(type(number));
  }

  boolean isDate(int number) {
    return SqlTypeUtil.isDate(type(number));
  }

  boolean isTimestamp(int number) {
    return SqlTypeUtil.isTimestamp(type(number));
  }

  boolean isInterval(int number) {
    return SqlTypeUtil.isInterval(type(number));
  }

  boolean isNull(int number) {
    return SqlTypeUtil.isNull(type(number));
  }

  boolean isWhole(int number) {
    return SqlTypeUtil.isExactNumeric(type(number)) && type(number).getScale() == 0;
  }

  /** Null unless the operand is text in quotes. */
  @Nullable String literal(int number) {
    return operand(number) instanceof SqlCharStringLiteral text
        ? text.getValueAs(String.class)
        : null;
  }

  /** Makes text one more operand, so that it never becomes a part of the SQL. */
  String constant(String text) {
    operands.add(SqlLiteral.createCharString(text, call.getParserPosition()));
    return "$" + operands.size();
  }

  /** SQL for an operand as a date or a timestamp. Text may spell either. */
  String time(int number) {
    String text = literal(number);
    if (text != null && text.length() <= 10 && TimeText.isDay(text)) {
      return "CAST($%d AS DATE)".formatted(number);
    }
    return (isText(number) || isNull(number) ? "CAST($%d AS TIMESTAMP)" : "$%d").formatted(number);
  }

  /** SQL for an operand's day. */
  String day(int number) {
    if (isDate(number)) {
      return "$" + number;
    } else if (!isTimestamp(number) && !isText(number) && !isNull(number)) {
      throw mismatch();
    }
    return "CAST(%s AS DATE)".formatted(literal(number) == null ? time(number) : "$" + number);
  }

  /** Fails unless the call has so many operands. */
  TypedCall taking(int least, int most) {
    if (count() < least || count() > most) {
      throw mismatch();
    }
    return this;
  }

  InvalidQueryException mismatch() {
    String types =
        IntStream.rangeClosed(1, count())
            .filter(number -> !(operand(number) instanceof SqlIntervalQualifier))
            .mapToObj(number -> type(number).getSqlTypeName().getSpaceName())
            .collect(Collectors.joining(", "));
    return error(
        Kind.UNKNOWN_FUNCTION,
        "%s cannot take (%s). Cast the arguments, or see the manual's page Types and functions."
            .formatted(name(), types));
  }

  InvalidQueryException error(Kind kind, String message) {
    return Mistakes.at(call, kind, message);
  }
}
