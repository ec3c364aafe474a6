package io.kylinmr.query.pushdown;

import io.kylinmr.query.api.UnanswerableException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.util.Optionality;

/** Operators that are written as a piece of Hive SQL, in which #0 is the first operand. */
final class Template {
  private static final Pattern OPERAND = Pattern.compile("#(\\d+)");
  private static final int MAX_LENGTH = 4_000_000;

  private Template() {}

  static SqlOperator scalar(String sql) {
    return new SqlSpecialOperator(sql, SqlKind.OTHER_FUNCTION) {
      @Override
      public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
        write(sql, writer, call);
      }
    };
  }

  /** SQL that has no operands, whatever it seems to have. */
  static SqlNode verbatim(String sql) {
    return new SqlSpecialOperator(sql, SqlKind.OTHER_FUNCTION) {
      @Override
      public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
        writer.literal(sql);
      }
    }.createCall(SqlParserPos.ZERO);
  }

  static SqlAggFunction aggregate(String sql, RelDataType type) {
    return new SqlAggFunction(
        sql,
        null,
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.explicit(type),
        null,
        null,
        SqlFunctionCategory.SYSTEM,
        false,
        false,
        Optionality.FORBIDDEN) {
      @Override
      public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
        write(sql, writer, call);
      }
    };
  }

  /** Puts pieces of SQL in place of the operands. */
  static String fill(String sql, List<String> operands) {
    StringBuilder filled = new StringBuilder();
    Matcher operand = OPERAND.matcher(sql);
    while (operand.find()) {
      operand.appendReplacement(filled, "");
      filled.append(operands.get(Integer.parseInt(operand.group(1))));
      // An operand may be written twice, so nesting doubles the length.
      if (filled.length() > MAX_LENGTH) {
        throw new UnanswerableException(
            "No cube can answer this, and an expression is nested too deeply to push down to Hive. Simplify it.");
      }
    }
    return operand.appendTail(filled).toString();
  }

  static UnanswerableException refusal(String what) {
    return new UnanswerableException(
        "No cube can answer this, and %s cannot be pushed down to Hive. Write it another way, or add what the cube lacks."
            .formatted(what));
  }

  private static void write(String sql, SqlWriter writer, SqlCall call) {
    List<String> operands =
        call.getOperandList().stream()
            .map(operand -> "(" + operand.toSqlString(writer.getDialect()).getSql() + ")")
            .toList();
    writer.literal("(" + fill(sql, operands) + ")");
  }
}
