package io.kylinmr.query.sql;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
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
  static final String NAMES = "COUNT_IF STRING_AGG MEDIAN PERCENTILE_CONT PERCENTILE_DISC";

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
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    SqlParserPos at = call.getParserPosition();
    if (call.getOperator() instanceof Statistic) {
      return call;
    } else if (Statistic.OF_PAIRS.containsKey(name)) {
      return Statistic.OF_PAIRS
          .get(name)
          .createCall(call.getFunctionQuantifier(), at, call.getOperandList());
    }
    return switch (name) {
      case "WITHIN GROUP" -> ordered(call);
      case "MEDIAN" -> {
        if (call.operandCount() != 1) {
          throw misused(call, "MEDIAN(x)");
        }
        yield percentile(call, call.operand(0), SqlLiteral.createExactNumeric("0.5", at), false);
      }
      case "PERCENTILE_CONT", "PERCENTILE_DISC" -> {
        if (call.operandCount() != 2) {
          throw misused(call, name + "(0.9) WITHIN GROUP (ORDER BY x)");
        }
        yield percentile(call, call.operand(0), call.operand(1), false);
      }
      case "COUNT_IF" -> countIf(call);
      case "STRING_AGG", "LISTAGG" -> listed(call);
      case "SUM", "AVG", "MIN", "MAX" -> {
        if (call.operandCount() == 1 && SqlUtil.isNullLiteral(call.operand(0), false)) {
          call.setOperand(0, Coercion.cast(call.operand(0), SqlTypeName.INTEGER));
        }
        yield call;
      }
      default -> call;
    };
  }

  private static SqlNode ordered(SqlCall withinGroup) {
    SqlNodeList keys = withinGroup.operand(1);
    if (!(withinGroup.operand(0) instanceof SqlCall call)
        || !call.isA(Set.of(SqlKind.PERCENTILE_CONT, SqlKind.PERCENTILE_DISC))
        || call.operandCount() != 1
        || keys.size() != 1) {
      return withinGroup;
    }
    SqlNode key = keys.get(0);
    boolean descending = false;
    while (key.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
      descending |= key.getKind() == SqlKind.DESCENDING;
      key = ((SqlCall) key).operand(0);
    }
    return percentile(call, key, call.operand(0), descending);
  }

  private static SqlNode percentile(
      SqlCall call, SqlNode value, SqlNode fraction, boolean descending) {
    Statistic function =
        switch (call.getKind()) {
          case PERCENTILE_CONT -> Statistic.PERCENTILE_CONT;
          case PERCENTILE_DISC -> Statistic.PERCENTILE_DISC;
          default -> Statistic.MEDIAN;
        };
    SqlParserPos at = call.getParserPosition();
    return function.createCall(
        call.getFunctionQuantifier(),
        at,
        value,
        fraction,
        SqlLiteral.createBoolean(descending, at));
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
    if (!operands.isEmpty()) {
      // Calcite would give the whole list the length of one value.
      operands.set(0, Coercion.cast(operands.get(0), SqlTypeName.VARCHAR));
    }
    if (operands.size() == 2
        && call.getKind() == SqlKind.STRING_AGG
        && !(operands.get(1) instanceof SqlCharStringLiteral)) {
      operands.set(
          1,
          SqlStdOperatorTable.COALESCE.createCall(
              at, operands.get(1), SqlLiteral.createCharString("", at)));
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
