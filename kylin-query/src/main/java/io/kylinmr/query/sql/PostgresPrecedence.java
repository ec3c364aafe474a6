package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;

/**
 * Does arithmetic before {@code ||}, as PostgreSQL does. Calcite reads {@code 'Q' || n + 1} as a
 * sum.
 */
final class PostgresPrecedence extends SqlShuttle {
  private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "%");

  @Override
  public SqlNode visit(SqlCall written) {
    SqlCall call = (SqlCall) requireNonNull(super.visit(written));
    SqlOperator operator = call.getOperator();
    return operator instanceof SqlBinaryOperator
            && ARITHMETIC.contains(operator.getName())
            && (isBareConcat(call.operand(0)) || isBareConcat(call.operand(1)))
        ? regrouped(operator, call.getParserPosition(), call.operand(0), call.operand(1))
        : call;
  }

  private static SqlNode regrouped(
      SqlOperator operator, SqlParserPos at, SqlNode left, SqlNode right) {
    if (right instanceof SqlCall text && isBareConcat(text)) {
      SqlNode first = regrouped(operator, left.getParserPosition(), left, text.operand(0));
      return SqlStdOperatorTable.CONCAT.createCall(at, first, text.operand(1));
    } else if (left instanceof SqlCall text && isBareConcat(text)) {
      SqlNode last = regrouped(operator, right.getParserPosition(), text.operand(1), right);
      return SqlStdOperatorTable.CONCAT.createCall(at, text.operand(0), last);
    }
    return operator.createCall(at, left, right);
  }

  /** Of parentheses, the tree keeps only that a call starts before its first operand. */
  private static boolean isBareConcat(SqlNode node) {
    return node instanceof SqlCall call
        && call.getOperator().equals(SqlStdOperatorTable.CONCAT)
        && call.getParserPosition().startsAt(call.operand(0).getParserPosition());
  }
}
