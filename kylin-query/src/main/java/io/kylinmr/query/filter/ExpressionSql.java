package io.kylinmr.query.filter;

import static io.kylinmr.query.filter.Formulas.only;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimestampString;

/**
 * Writes a query's expression as a user would in a definition. Calcite's own writer keeps the calls
 * that conversion adds, many of which no query may use.
 */
record ExpressionSql(Model model, IntFunction<ColumnRef> columns) {
  private static final SqlAbstractParserImpl.Metadata WORDS = SqlParser.create("").getMetadata();

  /** Throws a NoFormulaException for what it cannot write. */
  String of(RexNode node) {
    if (node instanceof RexInputRef input) {
      ColumnRef column = columns.apply(input.getIndex());
      return (column.alias().equals(model.factAlias()) ? "" : name(column.alias()) + ".")
          + name(column.name());
    } else if (node instanceof RexLiteral literal) {
      return constant(literal);
    }
    only(node instanceof RexCall, "a parameter");
    RexCall call = (RexCall) node;
    SqlOperator operator = call.getOperator();
    List<RexNode> operands = call.getOperands();
    only(!operands.isEmpty(), operator.getName());
    RexNode first = operands.get(0);
    RexNode last = operands.get(operands.size() - 1);
    if (first.isA(SqlKind.REINTERPRET) || call.isA(SqlKind.REINTERPRET)) {
      return difference(call.isA(SqlKind.REINTERPRET) ? call : (RexCall) first);
    } else if (call.isA(SqlKind.FLOOR) && operands.size() == 2) {
      return "FLOOR(%s TO %s)".formatted(of(first), RexFormulas.keyword(last));
    }
    if (operator.getName().equals("TO_CHAR_OF_TIME")) {
      return "TO_CHAR(%s, %s)".formatted(of(first), of(last));
    } else if (operator.getName().equals("LPAD_OR_RPAD")) {
      return "%sPAD(%s, %s, %s)"
          .formatted(
              last.isAlwaysTrue() ? "L" : "R", of(first), of(operands.get(1)), of(operands.get(2)));
    }
    return switch (call.getKind()) {
      case CASE -> choice(operands);
      case CAST -> cast(first, call.getType());
      case EXTRACT -> "EXTRACT(%s FROM %s)".formatted(RexFormulas.keyword(first), of(last));
      case POSITION -> "POSITION(%s IN %s)".formatted(of(first), of(last));
      case TRIM ->
          "TRIM(%s %s FROM %s)"
              .formatted(RexFormulas.keyword(first), of(operands.get(1)), of(last));
      case LIKE ->
          nested(first, operator)
              + " LIKE "
              + of(operands.get(1))
              + (operands.size() > 2 ? " ESCAPE " + of(last) : "");
      default -> plain(operator, operands);
    };
  }

  private String plain(SqlOperator operator, List<RexNode> operands) {
    String name = operator.equals(SqlStdOperatorTable.DIVIDE_INTEGER) ? "/" : operator.getName();
    if (operator instanceof SqlFunction) {
      return operands.stream().map(this::of).collect(joining(", ", name + "(", ")"));
    } else if (operands.size() > 1) {
      return operands.stream()
          .map(operand -> nested(operand, operator))
          .collect(joining(" " + name + " "));
    }
    String operand = nested(operands.get(0), operator);
    return operator.getSyntax() == SqlSyntax.POSTFIX ? operand + " " + name : name + " " + operand;
  }

  /** In parentheses, unless it binds more tightly than the operator around it. */
  private String nested(RexNode operand, SqlOperator around) {
    RexNode shown = operand;
    while (shown instanceof RexCall cast
        && cast.isA(SqlKind.CAST)
        && isImplied(cast.getOperands().get(0), cast.getType())) {
      shown = cast.getOperands().get(0);
    }
    boolean loose =
        shown instanceof RexCall call
            && !(call.getOperator() instanceof SqlFunction)
            && !call.isA(SqlKind.CASE)
            && call.getOperator().getLeftPrec() <= around.getLeftPrec();
    return loose ? "(" + of(shown) + ")" : of(shown);
  }

  private String choice(List<RexNode> operands) {
    StringBuilder sql = new StringBuilder("CASE");
    for (int when = 0; when < operands.size() - 1; when += 2) {
      sql.append(" WHEN ")
          .append(of(operands.get(when)))
          .append(" THEN ")
          .append(of(operands.get(when + 1)));
    }
    RexNode otherwise = operands.get(operands.size() - 1);
    return sql + (RexUtil.isNull(otherwise) ? "" : " ELSE " + of(otherwise)) + " END";
  }

  private String cast(RexNode value, RelDataType to) {
    if (isImplied(value, to)) {
      return of(value);
    }
    // Conversion will add this call again.
    boolean added =
        SqlTypeUtil.isIntType(to)
            && value instanceof RexCall call
            && call.operandCount() == 1
            && call.getOperator().equals(SqlStdOperatorTable.TRUNCATE);
    return "CAST(%s AS %s)"
        .formatted(
            of(added ? ((RexCall) value).getOperands().get(0) : value),
            to.toString().replaceFirst(" CHARACTER SET.*", ""));
  }

  private static boolean isImplied(RexNode value, RelDataType to) {
    return SqlTypeUtil.equalSansNullability(value.getType(), to)
        || (SqlTypeUtil.isCharacter(value.getType())
            && SqlTypeUtil.isCharacter(to)
            && to.getPrecision() < 0);
  }

  /** An interval as a number of its units, which Calcite gets by dividing its milliseconds. */
  private String difference(RexCall number) {
    RexNode interval = number.getOperands().get(0);
    while (interval.isA(Set.of(SqlKind.TIMES, SqlKind.DIVIDE))) {
      interval = ((RexCall) interval).getOperands().get(0);
    }
    only(interval.isA(SqlKind.MINUS), "an interval");
    List<RexNode> times = ((RexCall) interval).getOperands();
    return "TIMESTAMPDIFF(%s, %s, %s)"
        .formatted(
            interval.getType().getSqlTypeName().getEndUnit(), of(times.get(1)), of(times.get(0)));
  }

  private static String constant(RexLiteral literal) {
    SqlTypeName type = literal.getType().getSqlTypeName();
    if (literal.isNull()) {
      return "NULL";
    } else if (SqlTypeUtil.isInterval(literal.getType())) {
      long amount = RexFormulas.value(literal, Long.class);
      long unit = type.getEndUnit().multiplier.longValue();
      return "INTERVAL '%d' %s(9)".formatted(amount / unit, type.getEndUnit());
    }
    return switch (type) {
      case CHAR, VARCHAR -> "'" + RexFormulas.text(literal).replace("'", "''") + "'";
      case DATE -> "DATE '" + RexFormulas.value(literal, DateString.class) + "'";
      case TIMESTAMP -> "TIMESTAMP '" + RexFormulas.value(literal, TimestampString.class) + "'";
      case BOOLEAN -> literal.isAlwaysTrue() ? "TRUE" : "FALSE";
      case REAL, FLOAT, DOUBLE ->
          RexFormulas.value(literal, Double.class).toString().replaceFirst("^[^E]*$", "$0E0");
      default -> RexFormulas.value(literal, BigDecimal.class).toPlainString();
    };
  }

  private static String name(String name) {
    return name.matches("[A-Z_][A-Z_\\d]*")
            && !WORDS.isReservedWord(name)
            && !WORDS.isReservedFunctionName(name)
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }
}
