package io.kylinmr.query.pushdown;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rex;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites expressions so that Hive gives a cube's answer or fails, and refuses the functions that
 * it cannot. An interval becomes a number of months or milliseconds.
 */
final class HiveExpressions extends RexShuttle {
  private static final Set<String> ALIKE =
      Set.of(
          "UPPER",
          "LOWER",
          "TRIM",
          "LTRIM",
          "RTRIM",
          "REVERSE",
          "CONCAT",
          "CONCAT_WS",
          "LENGTH",
          "CHAR_LENGTH",
          "CHARACTER_LENGTH",
          "COALESCE",
          "NVL",
          "NULLIF",
          "IF",
          "GREATEST",
          "LEAST",
          "SIGN",
          "EXP",
          "CBRT",
          "SIN",
          "COS",
          "TAN",
          "ATAN",
          "DEGREES",
          "RADIANS",
          "RAND");

  /** Hive gives NULL or NaN where these overflow, or have no value. */
  private static final Set<String> PARTIAL =
      Set.of("ROUND", "POWER", "POW", "LN", "LOG10", "LOG2", "SQRT", "ASIN", "ACOS");

  private static final String DATE_TEXT = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
  private static final String TIME_TEXT = "( [0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,3})?)?";

  private static final String WEEKDAY = "PMOD(DATEDIFF(#0, DATE '1970-01-04'), 7)";
  private static final String STAMP = "CAST(#0 AS TIMESTAMP)";

  /** DATE_FORMAT is not asked for hours, since it moves those that Hive's time zone skips. */
  private static final String MILLIS =
      "(DATEDIFF(#0, DATE '1970-01-01') * 86400000L + HOUR(%1$s) * 3600000 + MINUTE(%1$s) * 60000 + CAST(DATE_FORMAT(#0, 'ssSSS') AS INT))"
          .formatted(STAMP);

  /** Text that a model joins to an integer or a date, read as a build reads it. */
  private static final String INTEGER_KEY = "CAST(TRIM(#0) AS DECIMAL(38,18))";

  private static final String DAY_KEY =
      "IF(%1$s = %2$s, CAST(TRIM(#0) AS DATE), CAST(NULL AS DATE))"
          .formatted(withoutZeros("CAST(CAST(TRIM(#0) AS DATE) AS STRING)"), withoutZeros("#0"));

  private static final String ALL = Integer.toString(Integer.MAX_VALUE);

  /** By name and keyword, or by name and number of operands, and whether the first is binary. */
  private static final Map<String, String> TEMPLATES =
      Map.ofEntries(
          entry("EXTRACT YEAR", "YEAR(#0)"),
          entry("EXTRACT QUARTER", "QUARTER(#0)"),
          entry("EXTRACT MONTH", "MONTH(#0)"),
          entry("EXTRACT WEEK", "WEEKOFYEAR(#0)"),
          entry("EXTRACT DAY", "DAY(#0)"),
          entry("EXTRACT DOW", WEEKDAY + " + 1"),
          entry("EXTRACT ISODOW", "PMOD(DATEDIFF(#0, DATE '1970-01-05'), 7) + 1"),
          entry("EXTRACT DOY", "DATEDIFF(#0, TRUNC(#0, 'YEAR')) + 1"),
          entry("EXTRACT HOUR", "HOUR(CAST(#0 AS TIMESTAMP))"),
          entry("EXTRACT MINUTE", "MINUTE(CAST(#0 AS TIMESTAMP))"),
          entry("EXTRACT SECOND", "SECOND(CAST(#0 AS TIMESTAMP))"),
          entry("FLOOR YEAR", "TRUNC(#0, 'YEAR')"),
          entry("FLOOR QUARTER", "TRUNC(#0, 'QUARTER')"),
          entry("FLOOR MONTH", "TRUNC(#0, 'MONTH')"),
          entry("FLOOR WEEK", "DATE_SUB(#0, " + WEEKDAY + ")"),
          entry("FLOOR DAY", "TO_DATE(#0)"),
          entry(
              "FLOOR HOUR", "CONCAT(SUBSTR(CAST(%s AS STRING), 1, 13), ':00:00')".formatted(STAMP)),
          entry(
              "FLOOR MINUTE", "CONCAT(SUBSTR(CAST(%s AS STRING), 1, 16), ':00')".formatted(STAMP)),
          entry("FLOOR SECOND", "SUBSTR(CAST(%s AS STRING), 1, 19)".formatted(STAMP)),
          // Hive's own are in its time zone, and a query's are in UTC.
          entry(
              "CURRENT_DATE 0",
              "DATE_ADD(DATE '1970-01-01', CAST(UNIX_TIMESTAMP() DIV 86400 AS INT))"),
          entry(
              "CURRENT_TIMESTAMP 0",
              "TO_UTC_TIMESTAMP(UNIX_TIMESTAMP() * 1000 + CAST(DATE_FORMAT(CURRENT_TIMESTAMP, 'SSS') AS INT), 'UTC')"),
          entry("LAST_DAY 1", "LAST_DAY(#0)"),
          entry("DAYNAME 1", "DATE_FORMAT(#0, 'EEEE')"),
          entry("MONTHNAME 1", "DATE_FORMAT(#0, 'MMMM')"),
          entry("FLOOR 1", "#0 - #0 % 1 - IF(#0 % 1 < 0, 1, 0)"),
          entry("CEIL 1", "#0 - #0 % 1 + IF(#0 % 1 > 0, 1, 0)"),
          entry("TRUNCATE 1", "#0 - #0 % 1"),
          entry("TRUNCATE 2", "TRUNC(#0, #1)"),
          entry("PI 0", "PI()"),
          entry("RINT 1", "BROUND(#0)"),
          entry(
              "POSITION 2",
              "IF(#0 = '', LENGTH(#1) * 0 + 1, LENGTH(SUBSTR(#1, 1, INSTR(#1, #0))))"),
          entry("OCTET_LENGTH 1 BYTES", "LENGTH(#0)"),
          entry("SUBSTRING 2 BYTES", "SUBSTR(#0, CAST(GREATEST(#1, 1) AS INT))"),
          entry(
              "SUBSTRING 3 BYTES",
              "SUBSTR(#0, CAST(GREATEST(#1, 1) AS INT), CAST(#2 + LEAST(#1, 1) - 1 AS INT))"),
          entry("REPLACE 3", "REPLACE(#0, #1, IF(#1 = '' AND #2 IS NOT NULL, '', #2))"),
          entry("SUBSTRING 2", substring("#0", "GREATEST(#1, 1) - 1", ALL)),
          entry("SUBSTRING 3", substring("#0", "GREATEST(#1, 1) - 1", "#2 + (LEAST(#1, 1) - 1L)")),
          entry("LEFT 2", substring("#0", "0", "#1")),
          entry("RIGHT 2", substring("#0", "LENGTH(#0) - GREATEST(#1, 0)", ALL)),
          entry("STARTS_WITH 2", substring("#0", "0", "LENGTH(#1)") + " = #1"),
          entry("ENDS_WITH 2", substring("#0", "LENGTH(#0) - LENGTH(#1)", ALL) + " = #1"));

  private final Rex rex;

  HiveExpressions(Rex rex) {
    this.rex = rex;
  }

  @Override
  public RexNode visitLiteral(RexLiteral literal) {
    if (literal.getType().getSqlTypeName() == SqlTypeName.TIME) {
      throw Template.refusal("a TIME");
    }
    return SqlTypeUtil.isInterval(literal.getType()) && !literal.isNull()
        ? rex.call(literal.getType(), Template.scalar(literal.getValueAs(Long.class) + "L"))
        : literal;
  }

  @Override
  public RexNode visitOver(RexOver original) {
    return new HiveWindows(rex).of((RexOver) super.visitOver(original));
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (call.isA(SqlKind.SEARCH) && HiveTextOrder.isText(call.getOperands().get(0))) {
      return rex.expandSearch(call).accept(this);
    } else if (HiveTextOrder.needsKeys(call)) {
      return call.clone(
          call.getType(),
          visitList(call.getOperands()).stream().map(it -> HiveTextOrder.key(it, rex)).toList());
    }
    List<RexNode> operands = new ArrayList<>();
    String sql;
    if (HiveNumbers.isArithmetic(call)) {
      sql = HiveNumbers.arithmetic(call, operands);
      if (!SqlTypeUtil.isIntType(call.getType())) {
        sql = HiveNumbers.opaque(sql);
      }
      sql = HiveNumbers.checked(sql, call.getType(), operands.size());
    } else {
      operands.addAll(call.getOperands());
      sql = template(call, operands);
    }
    return sql == null
        ? super.visitCall(call)
        : rex.builder().makeCall(call.getType(), Template.scalar(sql), visitList(operands));
  }

  /** Null if Hive reads the call as we do. It leaves in {@code operands} those of the template. */
  private @Nullable String template(RexCall call, List<RexNode> operands) {
    RelDataType type = call.getType();
    String name = call.getOperator().getName();
    if (call.isA(SqlKind.CAST) && operands.size() == 1) {
      return cast(operands.get(0).getType(), type);
    } else if (call.isA(SqlKind.SAFE_CAST)) {
      return SqlTypeUtil.isDate(type) ? DAY_KEY : INTEGER_KEY;
    } else if (call.isA(SqlKind.LIKE)) {
      return like(operands);
    } else if (call.isA(SqlKind.SIMILAR)) {
      throw Template.refusal(name);
    } else if (call.isA(SqlKind.REINTERPRET)) {
      return "#0";
    } else if (call.isA(SqlKind.DIVIDE)) {
      return "#0 DIV #1";
    } else if (call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))
        && operands.stream().anyMatch(operand -> SqlTypeUtil.isDatetime(operand.getType()))) {
      return timeArithmetic(call);
    } else if (PARTIAL.contains(name)) {
      String first = SqlTypeUtil.isIntType(type) ? HiveNumbers.shift("#0", 0) : "#0";
      String value = "%s(%s%s)".formatted(name, first, operands.size() == 1 ? "" : ", #1");
      return HiveNumbers.checked(
          "NULLIF(%s, 'NaN')".formatted(HiveNumbers.opaque(value)), type, operands.size());
    } else if (name.equals("ABS") && SqlTypeUtil.isNumeric(type)) {
      return SqlTypeUtil.isIntType(type)
          ? HiveNumbers.checked("ABS(%s)".formatted(HiveNumbers.shift("#0", 0)), type, 1)
          : HiveNumbers.cast("ABS(#0)", type);
    } else if (!(call.getOperator() instanceof SqlFunction) || ALIKE.contains(name)) {
      return null;
    }
    String form = String.valueOf(operands.size());
    for (RexNode operand : call.getOperands()) {
      if (SqlTypeUtil.isInterval(operand.getType())) {
        throw Template.refusal(name + " of an interval");
      } else if (operand instanceof RexLiteral literal
          && literal.getValue() instanceof Enum<?> keyword) {
        form = keyword.name();
        operands.remove(operand);
      }
    }
    if (!operands.isEmpty() && SqlTypeUtil.isBinary(operands.get(0).getType())) {
      form += " BYTES";
    }
    String sql = name.equals("SPLIT_PART") ? splitPart(operands) : TEMPLATES.get(name + " " + form);
    if (sql == null) {
      throw Template.refusal(operands.size() < call.operandCount() ? name + " with " + form : name);
    }
    if (name.equals("SUBSTRING") && operands.size() == 3) {
      return HiveNumbers.checked("IF(#2 < 0, NULL, %s)".formatted(sql), type, 3);
    }
    return HiveNumbers.cast(sql, type);
  }

  /** Hive may take 2024-02-30 for 1 March, so a day must print back as it was written. */
  private static String withoutZeros(String day) {
    return "REGEXP_REPLACE(REGEXP_EXTRACT(%s, '[0-9]+-[0-9]+-[0-9]+', 0), '(?<![0-9])0+', '')"
        .formatted(day);
  }

  /** Hive's own SUBSTR counts an emoji twice, and can split it. */
  private static String substring(String text, String skipped, String kept) {
    String count = "CAST(CAST(LEAST(GREATEST(%s, 0), " + ALL + ") AS INT) AS STRING)";
    return "REGEXP_EXTRACT(%s, CONCAT('(?s).{0,', %s, '}+(.{0,', %s, '}+)'), 1)"
        .formatted(text, count.formatted(skipped), count.formatted(kept));
  }

  private static String cast(RelDataType from, RelDataType to) {
    String cast = HiveNumbers.cast("#0", to);
    if (SqlTypeUtil.isCharacter(to)) {
      int length = to.getPrecision();
      String padded =
          to.getSqlTypeName() == SqlTypeName.CHAR
              ? "CONCAT(%s, SPACE(%d))".formatted(cast, length)
              : cast;
      return length == RelDataType.PRECISION_NOT_SPECIFIED
          ? cast
          : substring(padded, "0", Integer.toString(length));
    } else if (RexUtil.isLosslessCast(from, to)
        || SqlTypeUtil.isDatetime(from)
        || SqlTypeUtil.isBinary(to)
        || (SqlTypeUtil.isNumeric(from) && SqlTypeUtil.isApproximateNumeric(to))) {
      return cast;
    }
    String value = SqlTypeUtil.isCharacter(from) ? "TRIM(#0)" : "#0";
    if (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isBoolean(to)) {
      value =
          "CASE WHEN UPPER(TRIM(#0)) IN ('TRUE', 'T', 'YES', 'Y', 'ON', '1') THEN TRUE"
              + " WHEN UPPER(TRIM(#0)) IN ('FALSE', 'F', 'NO', 'N', 'OFF', '0') THEN FALSE END";
    } else if (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isDatetime(to)) {
      // Hive also takes other forms, and turns a day that does not exist into one that does.
      value =
          "IF(%1$s RLIKE '^%2$s\\\\z' AND INSTR(CAST(%3$s AS STRING), SUBSTR(%1$s, 1, 19)) = 1, %1$s, NULL)"
              .formatted(
                  value,
                  SqlTypeUtil.isDate(to) ? DATE_TEXT : DATE_TEXT + TIME_TEXT,
                  HiveNumbers.cast(value, to));
    } else if (SqlTypeUtil.isIntType(to)) {
      value =
          HiveNumbers.shift(
              SqlTypeUtil.isCharacter(from)
                  ? "IF(TRIM(#0) RLIKE '^[-+]?[0-9]+\\\\z', TRIM(#0), NULL)"
                  : value,
              0);
    } else if (from.getSqlTypeName() == SqlTypeName.REAL) {
      value = "CAST(#0 AS DOUBLE)";
    }
    return HiveNumbers.checked(value, to, 1);
  }

  /** To Hive's LIKE a backslash is an escape, and no other character can be one. */
  private String like(List<RexNode> operands) {
    if (operands.size() == 2 && !(operands.get(1) instanceof RexLiteral)) {
      return "#0 RLIKE CONCAT('(?s)\\\\A', REPLACE(REPLACE(REGEXP_REPLACE(#1, '[\\\\p{Punct}&&[^%_]]', '\\\\\\\\\\u00240'), '_', '.'), '%', '.*'), '\\\\z')";
    }
    String pattern = constant(operands.get(1), "LIKE with ESCAPE and a varying or NULL pattern");
    String escape =
        operands.size() == 2 ? null : constant(operands.remove(2), "LIKE with a varying ESCAPE");
    StringBuilder regex = new StringBuilder("(?s)\\A");
    boolean escaped = false;
    for (String character : pattern.codePoints().mapToObj(Character::toString).toList()) {
      if (!escaped && character.equals(escape)) {
        escaped = true;
        continue;
      }
      regex.append(
          !escaped && character.equals("%")
              ? ".*"
              : !escaped && character.equals("_") ? "." : Pattern.quote(character));
      escaped = false;
    }
    if (escaped) {
      throw Template.refusal("a LIKE pattern that ends in its ESCAPE");
    }
    operands.set(1, rex.builder().makeLiteral(regex + "\\z"));
    return "#0 RLIKE #1";
  }

  private String splitPart(List<RexNode> operands) {
    String varying = "SPLIT_PART without a constant separator and a constant, positive position";
    String separator = constant(operands.get(1), varying);
    BigDecimal position =
        operands.get(2) instanceof RexLiteral literal ? literal.getValueAs(BigDecimal.class) : null;
    if (separator.isEmpty() || position == null || position.signum() < 1) {
      throw Template.refusal(varying);
    }
    operands.set(1, rex.builder().makeLiteral(Pattern.quote(separator)));
    return "IF(#0 IS NULL, NULL, COALESCE(SPLIT(#0, #1)[%d], ''))"
        .formatted(position.intValueExact() - 1);
  }

  private static String constant(RexNode text, String otherwise) {
    if (text instanceof RexLiteral literal && !literal.isNull()) {
      return requireNonNull(literal.getValueAs(String.class));
    }
    throw Template.refusal(otherwise);
  }

  private static String timeArithmetic(RexCall call) {
    RelDataType type = call.getType();
    if (type.getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
      throw Template.refusal("TIMESTAMPDIFF in months, quarters or years");
    } else if (SqlTypeUtil.isInterval(type)) {
      return MILLIS + " - " + Template.fill(MILLIS, List.of("#1"));
    }
    int interval = SqlTypeUtil.isInterval(call.getOperands().get(0).getType()) ? 0 : 1;
    String sql;
    if (call.getOperands().get(interval).getType().getFamily()
        == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
      sql = "#0 + INTERVAL (CAST(#1 AS INT)) MONTH";
    } else if (SqlTypeUtil.isDate(type)) {
      sql = "DATE_ADD(#0, CAST(#1 DIV 86400000 AS INT))";
    } else {
      sql =
          "CAST(#0 AS TIMESTAMP) + INTERVAL (CAST(#1 DIV 86400000 AS INT)) DAY + INTERVAL (CAST(#1 % 86400000 * 0.001 AS STRING)) SECOND";
    }
    String amount = (call.isA(SqlKind.MINUS) ? "(- #%d)" : "#%d").formatted(interval);
    return HiveNumbers.cast(Template.fill(sql, List.of("#" + (1 - interval), amount)), type);
  }
}
