package io.kylinmr.query.sql;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.syntax.TimeText;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlTimestampLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Constants that are finer than a millisecond, which Calcite would cut. Every other timestamp is of
 * whole milliseconds, so a bound can be moved to the one that keeps the same rows.
 */
final class FineTimes {
  private static final Pattern FINE = Pattern.compile("(.{19}\\.\\d{3})0*+[1-9]\\d*+");

  private FineTimes() {}

  static boolean isFine(String text) {
    return cut(text) != null;
  }

  /** Rounds the operands of a call where that cannot change its result. */
  static void roundIn(SqlCall call) {
    if (call.getKind() == SqlKind.CAST && isType(call.operand(1), "DATE")) {
      round(call, 0, false);
    } else if (call.getOperator() instanceof SqlBetweenOperator between
        && between.flag == SqlBetweenOperator.Flag.ASYMMETRIC) {
      round(call, 1, true);
      round(call, 2, false);
    } else if (call.isA(SqlKind.ORDER_COMPARISON)) {
      int bound = cut(call.<SqlNode>operand(1)) == null ? 0 : 1;
      SqlKind kind = bound == 1 ? call.getKind() : call.getKind().reverse();
      round(call, bound, kind == SqlKind.LESS_THAN || kind == SqlKind.GREATER_THAN_OR_EQUAL);
    }
  }

  private static void round(SqlCall call, int operand, boolean up) {
    SqlNode constant = call.operand(operand);
    LocalDateTime time = cut(constant);
    LocalDateTime rounded = time != null && up ? time.plus(1, ChronoUnit.MILLIS) : time;
    if (rounded != null && rounded.getYear() <= 9999) {
      call.setOperand(operand, Parameters.literal(rounded, constant.getParserPosition()));
    }
  }

  /** Fails on such a constant, and on a list with one. */
  static void refuse(@Nullable SqlNode node) {
    if (node instanceof SqlNodeList list) {
      list.forEach(FineTimes::refuse);
    } else if (node != null && cut(node) != null) {
      throw Mistakes.at(
          node,
          Kind.NOT_SUPPORTED,
          "A timestamp that is finer than a millisecond can only be a bound, as in t < x. Round it.");
    }
  }

  /** Its whole milliseconds. Null for any other node. */
  private static @Nullable LocalDateTime cut(@Nullable SqlNode node) {
    if (node instanceof SqlTimestampLiteral literal) {
      return cut(literal.getValueAs(TimestampString.class).toString());
    } else if (node instanceof SqlUnknownLiteral literal && literal.tag.equals("TIMESTAMP")) {
      return cut(literal.getValue());
    } else if (node instanceof SqlCall cast
        && cast.getKind() == SqlKind.CAST
        && isType(cast.operand(1), "TIMESTAMP")) {
      return cast.operand(0) instanceof SqlCharStringLiteral text
          ? cut(text.getValueAs(String.class))
          : cut(cast.<SqlNode>operand(0));
    }
    return null;
  }

  private static @Nullable LocalDateTime cut(String text) {
    Matcher fine = FINE.matcher(TimeText.asTimestamp(text));
    try {
      return fine.matches() ? LocalDateTime.parse(fine.group(1).replace(' ', 'T')) : null;
    } catch (DateTimeParseException noTime) {
      return null;
    }
  }

  /** A TIMESTAMP(3) asks for the cut. */
  private static boolean isType(SqlNode node, String name) {
    return node instanceof SqlDataTypeSpec type
        && type.getTypeNameSpec() instanceof SqlBasicTypeNameSpec written
        && written.getTypeName().getSimple().equals(name)
        && (written.getPrecision() < 0 || written.getPrecision() > 3);
  }
}
