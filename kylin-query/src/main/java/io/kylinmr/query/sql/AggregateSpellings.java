package io.kylinmr.query.sql;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/**
 * Respells aggregates as the ones that the planner knows. Validation looks for aggregates before it
 * knows any type, so these cannot be {@link Expansions}.
 */
final class AggregateSpellings {
  static final String NAMES = "COUNT_IF STRING_AGG";

  private AggregateSpellings() {}

  static SqlNode rewrite(SqlCall call) {
    if (call instanceof SqlSelect select && select.getGroup() != null) {
      // Tableau groups by 1.1000000000000001, which Calcite would take for the first column.
      select
          .getGroup()
          .replaceAll(
              key ->
                  key instanceof SqlNumericLiteral number && !number.isInteger()
                      ? Coercion.cast(key, SqlTypeName.DOUBLE)
                      : key);
    }
    return switch (call.getOperator().getName().toUpperCase(Locale.ROOT)) {
      case "COUNT_IF" -> countIf(call);
      case "STRING_AGG" -> listed(call);
      case "SUM", "AVG", "MIN", "MAX" -> {
        if (call.operandCount() == 1 && SqlUtil.isNullLiteral(call.operand(0), false)) {
          call.setOperand(0, Coercion.cast(call.operand(0), SqlTypeName.INTEGER));
        }
        yield call;
      }
      default -> call;
    };
  }

  private static SqlNode countIf(SqlCall call) {
    if (call.operandCount() != 1 || call.getFunctionQuantifier() != null) {
      throw misused(call, "COUNT_IF(x > 0)");
    }
    SqlParserPos at = call.getParserPosition();
    return SqlStdOperatorTable.COUNT.createCall(
        at,
        new SqlCase(
            at,
            null,
            SqlNodeList.of(call.<SqlNode>operand(0)),
            SqlNodeList.of(SqlLiteral.createExactNumeric("1", at)),
            SqlLiteral.createNull(at)));
  }

  private static SqlNode listed(SqlCall call) {
    SqlParserPos at = call.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    SqlNode order =
        !operands.isEmpty() && Util.last(operands) instanceof SqlNodeList
            ? operands.remove(operands.size() - 1)
            : null;
    if (operands.size() == 2 && !SqlUtil.isLiteral(operands.get(1))) {
      operands.set(
          1,
          SqlStdOperatorTable.COALESCE.createCall(
              at, operands.get(1), SqlLiteral.createCharString("", at)));
    } else if (operands.size() == 2 && SqlUtil.isNullLiteral(operands.get(1), false)) {
      operands.set(1, SqlLiteral.createCharString("", at));
    }
    SqlCall list =
        SqlStdOperatorTable.LISTAGG.createCall(call.getFunctionQuantifier(), at, operands);
    return order == null ? list : SqlStdOperatorTable.WITHIN_GROUP.createCall(at, list, order);
  }

  private static RuntimeException misused(SqlCall call, String example) {
    return Mistakes.at(
        call,
        Kind.UNKNOWN_FUNCTION,
        "%s is written as in %s.".formatted(call.getOperator().getName(), example));
  }
}
