package io.kylinmr.query.sql;

import com.google.common.base.Ascii;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.syntax.TimeText;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlDatetimeSubtractionOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/** The expressions that we turn into algebra ourselves. */
final class Convertlets {
  private Convertlets() {}

  /**
   * Replaces some of Calcite's convertlets. Its own compute variances from sums of squares, which
   * lose digits, and fail on an interval's FLOOR.
   */
  static @Nullable SqlRexConvertlet convertletOf(SqlCall call) {
    StandardConvertletTable standard = StandardConvertletTable.INSTANCE;
    if (SqlFunctionList.VARIANCES.contains(call.getKind())) {
      return (context, same) ->
          standard.convertAggregateFunction(context, (SqlAggFunction) call.getOperator(), call);
    } else if (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL))
        && call.operand(0) instanceof SqlIntervalLiteral) {
      return (context, same) ->
          standard.convertFunction(context, (SqlFunction) call.getOperator(), call);
    } else if (call.getOperator() instanceof SqlDatetimeSubtractionOperator
        && call.operandCount() == 3) {
      return (context, same) ->
          wholeUnits(
              new Rex(context.getRexBuilder()),
              standard.convertDatetimeMinus(
                  context, (SqlDatetimeSubtractionOperator) call.getOperator(), call));
    }
    return standard.get(call);
  }

  /** Cuts an interval to its last unit. Calcite would keep hidden hours in an interval of days. */
  private static RexNode wholeUnits(Rex rex, RexNode interval) {
    RelDataType type = interval.getType();
    TimeUnit last = type.getSqlTypeName().getEndUnit();
    if (last == TimeUnit.SECOND || last == TimeUnit.MONTH) {
      return interval;
    }
    RexNode unit = rex.builder().makeBigintLiteral(last.multiplier);
    RexNode units = rex.call(type, SqlStdOperatorTable.DIVIDE, interval, unit);
    return rex.call(type, SqlStdOperatorTable.MULTIPLY, units, unit);
  }

  /** Null for one that is left to Calcite. */
  static @Nullable RexNode convert(SqlNode node, SqlRexContext context) {
    if (!(node instanceof SqlCall call)) {
      return null;
    } else if (call.getKind() == SqlKind.ROW) {
      throw Mistakes.at(
          call,
          Kind.NOT_SUPPORTED,
          "A row of values can only be compared with another, or stand before IN. Name its values one by one.");
    } else if (call.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN))
        && call.operand(1) instanceof SqlNodeList values) {
      return inList(call, values, context);
    } else if (call.getKind() == SqlKind.CAST && call.operand(1) instanceof SqlDataTypeSpec type) {
      return cast(call, type.deriveType(context.getValidator()), context);
    } else if (call.getKind() == SqlKind.CAST
        && call.operand(1) instanceof SqlIntervalQualifier unit) {
      return toInterval(call, unit, context);
    }
    return null;
  }

  /** Calcite looks for these lists beforehand, and misses those in an aggregate of ORDER BY. */
  private static RexNode inList(SqlCall call, SqlNodeList values, SqlRexContext context) {
    Rex rex = new Rex(context.getRexBuilder());
    List<RexNode> equalities =
        values.stream()
            .map(value -> RowValues.compare(SqlStdOperatorTable.EQUALS, call.operand(0), value))
            .map(context::convertExpression)
            .toList();
    RexNode any = rex.or(equalities);
    return call.getKind() == SqlKind.IN ? any : rex.call(SqlStdOperatorTable.NOT, any);
  }

  private static RexNode toInterval(
      SqlCall cast, SqlIntervalQualifier unit, SqlRexContext context) {
    Rex rex = new Rex(context.getRexBuilder());
    RexNode value = context.convertExpression(cast.operand(0));
    RelDataType type =
        rex.types()
            .createTypeWithNullability(
                rex.types().createSqlIntervalType(unit), value.getType().isNullable());
    if (RexUtil.isNull(value)) {
      return rex.builder().makeNullLiteral(type);
    } else if (SqlTypeUtil.isCharacter(value.getType())) {
      throw Mistakes.at(
          cast,
          Kind.NOT_SUPPORTED,
          "Text cannot be cast to an interval. Cast it to a number first.");
    }
    boolean interval = SqlTypeUtil.isInterval(value.getType());
    RexNode left =
        interval ? value : rex.builder().makeIntervalLiteral(unit.getUnit().multiplier, unit);
    RexNode right = interval ? rex.integer(1) : value;
    return wholeUnits(rex, rex.call(type, SqlStdOperatorTable.MULTIPLY, left, right));
  }

  private static @Nullable RexNode cast(SqlCall cast, RelDataType to, SqlRexContext context) {
    if ((SqlTypeUtil.isDate(to) || (SqlTypeUtil.isTimestamp(to) && to.getPrecision() > 0))
        && cast.operand(0) instanceof SqlCharStringLiteral literal) {
      String text = literal.getValueAs(String.class);
      // Only a cast that the user has written may drop a time of day.
      boolean written = !cast.operand(1).getParserPosition().equals(SqlParserPos.ZERO);
      if (SqlTypeUtil.isTimestamp(to)) {
        text = text.equals(TimeText.asDate(text)) ? text : TimeText.asTimestamp(text);
      } else if (written || TimeText.isDay(text)) {
        text = TimeText.asDate(text);
      }
      return context.getRexBuilder().makeCast(to, context.getRexBuilder().makeLiteral(text));
    }
    // ODBC's drivers write a boolean as '1', and Calcite knows only the whole words.
    if (SqlTypeUtil.isBoolean(to) && cast.operand(0) instanceof SqlCharStringLiteral literal) {
      String word = Ascii.toLowerCase(literal.getValueAs(String.class).trim());
      if (word.matches("t|y|yes|on|1|f|n|no|off|0")) {
        return context.getRexBuilder().makeLiteral(word.matches("t|y|yes|on|1"));
      }
    }
    boolean toSeconds =
        SqlTypeUtil.isDatetime(to) && !SqlTypeUtil.isDate(to) && to.getPrecision() == 0;
    if (!(SqlTypeUtil.isIntType(to) || SqlTypeUtil.isCharacter(to) || toSeconds)
        || SqlUtil.isNullLiteral(cast.operand(0), false)) {
      return null;
    }
    Rex rex = new Rex(context.getRexBuilder());
    RexNode value = context.convertExpression(cast.operand(0));
    RelDataType from = value.getType();
    boolean fixedPoint = SqlTypeUtil.isDecimal(from) && from.getScale() > 0;
    if (toSeconds && SqlTypeUtil.isTimestamp(from)) {
      // Calcite would keep the milliseconds.
      value =
          rex.call(SqlStdOperatorTable.FLOOR, value, rex.builder().makeFlag(TimeUnitRange.SECOND));
    } else if (SqlTypeUtil.isIntType(to)
        && (fixedPoint || SqlTypeUtil.isApproximateNumeric(from))) {
      // As in Hive, a cast to an integer drops the fraction, though a cast to a decimal rounds.
      value = rex.call(SqlStdOperatorTable.TRUNCATE, value);
    } else if (to.getSqlTypeName() == SqlTypeName.VARCHAR
        && to.getPrecision() >= 0
        && SqlTypeUtil.isCharacter(from)
        && from.getPrecision() < 0) {
      // Calcite holds that text of no declared length fits any length, and would drop the cast.
      value = rex.call(SqlLibraryOperators.LEFT, value, rex.integer(to.getPrecision()));
    } else if (fixedPoint) {
      // This changes no value. It keeps Calcite from dropping an inner cast that only adds zeros.
      value = rex.call(SqlStdOperatorTable.ROUND, value, rex.integer(from.getScale()));
    }
    return rex.builder()
        .makeCast(rex.types().createTypeWithNullability(to, from.isNullable()), value);
  }
}
