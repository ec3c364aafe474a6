package io.kylinmr.query.pushdown;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Templates for exact arithmetic and casts. Hive's integers wrap round, but its decimals become
 * NULL, as do its failed casts. So we count in decimals, and fail on a NULL that no operand
 * explains.
 */
final class HiveNumbers {
  /** Hive may round any result to this many digits after the point. */
  private static final int SAFE_SCALE = 6;

  private static final Set<SqlKind> ARITHMETIC =
      Set.of(
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES,
          SqlKind.DIVIDE,
          SqlKind.MOD,
          SqlKind.MINUS_PREFIX);

  private HiveNumbers() {}

  static boolean isArithmetic(RexNode node) {
    return node.isA(ARITHMETIC) && SqlTypeUtil.isNumeric(node.getType());
  }

  /** A whole tree of arithmetic, whose leaves it adds to the template's operands. */
  static String arithmetic(RexNode node, List<RexNode> leaves) {
    if (!isArithmetic(node)) {
      leaves.add(node);
      return "#" + (leaves.size() - 1);
    }
    List<RexNode> operands = ((RexCall) node).getOperands();
    List<String> sql = new ArrayList<>();
    operands.forEach(operand -> sql.add(arithmetic(operand, leaves)));
    RelDataType type = node.getType();
    boolean exact = SqlTypeUtil.isExactNumeric(type);
    if (sql.size() == 1) {
      return "(- %s)".formatted(SqlTypeUtil.isIntType(type) ? shift(sql.get(0), 0) : sql.get(0));
    }
    String sign = node.isA(SqlKind.MOD) ? "%" : ((RexCall) node).getOperator().getName();
    if (!exact) {
      return "(%s %s %s)".formatted(cast(sql.get(0), type), sign, cast(sql.get(1), type));
    }
    int left = scale(operands.get(0).getType());
    int right = scale(operands.get(1).getType());
    if (node.isA(SqlKind.DIVIDE)) {
      return quotient(sql.get(0), sql.get(1), right, type);
    }
    boolean times = node.isA(SqlKind.TIMES);
    int scale = times ? left + right : Math.max(left, right);
    if (scale > SAFE_SCALE) {
      String whole =
          "(%s %s %s)"
              .formatted(
                  shift(sql.get(0), times ? left : scale),
                  sign,
                  shift(sql.get(1), times ? right : scale));
      return unshift(whole, scale, type);
    }
    return "(%s %s %s)".formatted(scale == 0 ? shift(sql.get(0), 0) : sql.get(0), sign, sql.get(1));
  }

  /** Divides whole numbers, with one more digit than a decimal keeps, by which it is rounded. */
  static String quotient(String dividend, String divisor, int divisorScale, RelDataType type) {
    int digits = SqlTypeUtil.isDecimal(type) ? type.getScale() + 1 : 0;
    String whole =
        Template.fill(
            "CAST((#0 - #0 % #1) / #1 AS DECIMAL(38,0))",
            List.of(shift(dividend, digits + divisorScale), shift(divisor, divisorScale)));
    return digits == 0 ? whole : unshift(whole, digits, type);
  }

  /** Moves the point by way of text, since a product would be rounded. */
  static String shift(String value, int digits) {
    return digits == 0
        ? "CAST(%s AS DECIMAL(38,0))".formatted(value)
        : "CAST(CONCAT(CAST(%s AS STRING), 'E%d') AS DECIMAL(38,0))".formatted(value, digits);
  }

  private static String unshift(String whole, int digits, RelDataType type) {
    return "CAST(CONCAT(CAST(%s AS STRING), 'E-%d') AS DECIMAL(38,%d))"
        .formatted(whole, digits, scale(type));
  }

  private static int scale(RelDataType type) {
    return SqlTypeUtil.isDecimal(type) ? type.getScale() : 0;
  }

  /**
   * The number as text. Hive's planner would otherwise drop a check of it, as it holds that only
   * NULLs give NULL, and that a value fits its own type.
   */
  static String opaque(String value) {
    return "CONCAT(CAST(%s AS STRING), '')".formatted(value);
  }

  /** The value as that type. It fails if it is NULL though none of the operands is. */
  static String checked(String value, RelDataType type, int operands) {
    return orFail(
        cast(value, type),
        IntStream.range(0, operands)
            .mapToObj("#%d IS NULL"::formatted)
            .collect(Collectors.joining(" OR ")));
  }

  static String orFail(String value, String mayBeNull) {
    return "COALESCE(%s, ASSERT_TRUE(%s))".formatted(value, mayBeNull);
  }

  static String cast(String value, RelDataType type) {
    String name =
        switch (type.getSqlTypeName()) {
          case INTEGER -> "INT";
          case REAL -> "FLOAT";
          case FLOAT -> "DOUBLE";
          case DECIMAL -> "DECIMAL(%d,%d)".formatted(type.getPrecision(), type.getScale());
          case CHAR, VARCHAR -> "STRING";
          case VARBINARY, BINARY -> "BINARY";
          case BOOLEAN, TINYINT, SMALLINT, BIGINT, DOUBLE, DATE, TIMESTAMP ->
              type.getSqlTypeName().name();
          default -> throw Template.refusal("a CAST to " + type.getSqlTypeName());
        };
    return "CAST(%s AS %s)".formatted(value, name);
  }
}
