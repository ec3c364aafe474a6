package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.InvalidInputException;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** Compares rows such as (a, b) field by field, where Calcite would take NULL for a value. */
final class RowValues {
  private RowValues() {}

  /** A value that is no row is its own only field. */
  static List<SqlNode> fieldsOf(SqlNode value) {
    return value instanceof SqlCall row && row.getKind() == SqlKind.ROW
        ? row.getOperandList()
        : List.of(value);
  }

  static boolean areCompared(SqlNode node) {
    return node instanceof SqlCall call
        && call.isA(SqlKind.BINARY_COMPARISON)
        && call.getOperandList().stream().allMatch(side -> side.getKind() == SqlKind.ROW);
  }

  /** The same comparison of two values or rows, with no row in it. */
  static SqlNode compare(SqlOperator operator, SqlNode left, SqlNode right) {
    SqlParserPos at = right.getParserPosition();
    if (left.getKind() != SqlKind.ROW || right.getKind() != SqlKind.ROW) {
      return operator.createCall(at, left, right);
    }
    List<SqlNode> lefts = fieldsOf(left);
    List<SqlNode> rights = fieldsOf(right);
    if (lefts.size() != rights.size()) {
      throw new InvalidInputException(
          "At %s, a row of %d values is compared with one of %d. Give both as many."
              .formatted(at, lefts.size(), rights.size()));
    }
    SqlNode rest = compare(operator, Util.last(lefts), Util.last(rights));
    for (int i = lefts.size() - 2; i >= 0; i--) {
      rest = before(operator, lefts.get(i), rights.get(i), rest);
    }
    return rest;
  }

  private static SqlNode before(SqlOperator operator, SqlNode left, SqlNode right, SqlNode rest) {
    SqlParserPos at = right.getParserPosition();
    return switch (operator.getKind()) {
      case EQUALS, IS_NOT_DISTINCT_FROM ->
          SqlStdOperatorTable.AND.createCall(at, compare(operator, left, right), rest);
      case NOT_EQUALS, IS_DISTINCT_FROM ->
          SqlStdOperatorTable.OR.createCall(at, compare(operator, left, right), rest);
      default -> {
        boolean less =
            Set.of(SqlKind.LESS_THAN, SqlKind.LESS_THAN_OR_EQUAL).contains(operator.kind);
        SqlOperator strict =
            less ? SqlStdOperatorTable.LESS_THAN : SqlStdOperatorTable.GREATER_THAN;
        SqlNode tied = compare(SqlStdOperatorTable.EQUALS, left, right);
        yield SqlStdOperatorTable.OR.createCall(
            at, compare(strict, left, right), SqlStdOperatorTable.AND.createCall(at, tied, rest));
      }
    };
  }
}
