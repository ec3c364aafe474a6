package io.kylinmr.query.filter;

import static io.kylinmr.query.filter.Formulas.BOOLEAN;
import static io.kylinmr.query.filter.Formulas.TEXT;
import static io.kylinmr.query.filter.Formulas.checked;
import static io.kylinmr.query.filter.Formulas.only;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.type.DataType;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes the formulas of computed columns. Unlike a filter's, they never go to Hive and need not
 * agree with its SQL. So they have more functions, and like a query they check every step.
 *
 * <p>An interval is its number of months or of milliseconds.
 */
final class ColumnFormulas extends RexFormulas {
  private static final DataType LONG = DataType.BIGINT;
  private static final Map<String, String> TIME_FIELDS =
      Map.of("WEEK", "WEEK", "DOY", "DAY_OF_YEAR", "ISODOW", "DAY_OF_WEEK", "ISOYEAR", "ISOYEAR");
  private static final Pattern TEMPLATE_PART = Pattern.compile("YYYY|MM|DD|HH24|MI|SS|Q|[-/:. _]");
  private static final Map<String, String> NUMBERS_OF_TIME =
      Map.of(
          "YYYY",
          "YEAR",
          "Q",
          "QUARTER",
          "MM",
          "MONTH_OF_YEAR",
          "DD",
          "DAY_OF_MONTH",
          "HH24",
          "HOUR_OF_DAY",
          "MI",
          "MINUTE_OF_HOUR",
          "SS",
          "SECOND_OF_MINUTE");
  private static final Map<String, RoundingMode> ROUNDINGS =
      Map.of(
          "FLOOR", RoundingMode.FLOOR,
          "CEIL", RoundingMode.CEILING,
          "ROUND", RoundingMode.HALF_UP,
          "TRUNCATE", RoundingMode.DOWN);

  ColumnFormulas(IntFunction<Formula> inputs) {
    super(inputs);
  }

  @Override
  Formula of(RexNode node) {
    if (SqlTypeUtil.isInterval(node.getType())) {
      return interval(node);
    } else if (node instanceof RexLiteral literal
        && literal.getType().getSqlTypeName() == SqlTypeName.REAL
        && !literal.isNull()) {
      return Formula.constant(
          typeOf(literal.getType()), (double) value(literal, Double.class).floatValue());
    } else if (node instanceof RexCall call && !(node instanceof RexOver)) {
      Formula own = call(call, typeOf(call.getType()));
      return own != null ? own : super.of(call);
    }
    only(node instanceof RexInputRef || node instanceof RexLiteral, node.getKind().name());
    return super.of(node);
  }

  @Override
  Formula term(RexNode operand) {
    return of(operand);
  }

  @Override
  Formula as(RexNode node, DataType type) {
    return converted(of(node), type);
  }

  @Override
  Formula floating(Formula operand, DataType type) {
    return converted(operand, type);
  }

  private static Formula converted(Formula value, DataType type) {
    DataType from = value.type();
    if (type.isFloatingPoint()
        && from.isInteger()
        && value.operator() == Operator.CONSTANT
        && !value.constants().isEmpty()) {
      long number = Long.parseLong(value.constants().get(0));
      return Formula.constant(
          type, type.equals(DataType.DOUBLE) ? (double) number : (double) (float) number);
    }
    boolean more =
        switch (type.kind()) {
          // Other numbers would be rounded twice on their way to a float.
          case FLOAT ->
              from.equals(DataType.DOUBLE)
                  || (from.isNumeric()
                      && !from.isFloatingPoint()
                      && from.integerDigits() + from.scale() <= 15);
          case DECIMAL -> from.isFloatingPoint();
          case VARCHAR -> from.kind() == DataType.Kind.TIMESTAMP;
          default -> false;
        };
    return more ? checked(Formula.of(Operator.CAST, type, value)) : Formulas.convert(value, type);
  }

  /** Null for a call that means what it does in a filter. */
  private @Nullable Formula call(RexCall call, DataType type) {
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case REINTERPRET -> as(operands.get(0), type);
      case CAST -> cast(call, type);
      case PLUS, MINUS -> SqlTypeUtil.isDatetime(call.getType()) ? move(call, type) : null;
      case EXTRACT -> extract(keyword(operands.get(0)), operands.get(1), type);
      case IS_NOT_DISTINCT_FROM -> same(of(operands.get(0)), of(operands.get(1)));
      case IS_DISTINCT_FROM -> Formulas.not(same(of(operands.get(0)), of(operands.get(1))));
      default -> function(call, call.getOperator().getName(), type);
    };
  }

  private @Nullable Formula function(RexCall call, String name, DataType type) {
    List<RexNode> operands = call.getOperands();
    return switch (name) {
      case "FLOOR", "CEIL", "ROUND", "TRUNCATE" -> rounded(call, name, type);
      case "RINT" ->
          checked(
              Formula.of(Operator.ROUND, type, as(operands.get(0), type))
                  .with(0, RoundingMode.HALF_EVEN));
      case "LPAD_OR_RPAD" ->
          checked(
              Formula.of(Operator.PAD, TEXT, as(operands.get(0), TEXT), as(operands.get(1), LONG))
                  .with(text(operands.get(2)), value(operands.get(3), Boolean.class)));
      case "TO_CHAR_OF_TIME" -> written(time(operands.get(0)), text(operands.get(1)));
      case "SIGN" -> sign(of(operands.get(0)), type);
      case "POWER", "POW" -> math("POWER", operands);
      case "EXP", "LN", "LOG10" -> math(name, operands);
      case "LEFT" ->
          checked(
              Formula.of(
                  Operator.SUBSTRING,
                  TEXT,
                  as(operands.get(0), TEXT),
                  number(1),
                  atLeastZero(as(operands.get(1), LONG))));
      case "RIGHT" -> right(as(operands.get(0), TEXT), as(operands.get(1), LONG));
      case "STARTS_WITH" ->
          Formulas.compare(
              "=",
              Formula.of(Operator.POSITION, LONG, Lists.reverse(all(operands, TEXT))),
              number(1));
      case "ENDS_WITH" -> {
        Formula end = as(operands.get(1), TEXT);
        yield Formulas.compare("=", right(as(operands.get(0), TEXT), length(end)), end);
      }
      case "DAYNAME" -> nameOf(ChronoField.DAY_OF_WEEK, DayOfWeek.values(), time(operands.get(0)));
      case "MONTHNAME" -> nameOf(ChronoField.MONTH_OF_YEAR, Month.values(), time(operands.get(0)));
      case "SPLIT_PART" ->
          Formula.of(
                  Operator.SPLIT_PART, TEXT, as(operands.get(0), TEXT), as(operands.get(2), LONG))
              .with(text(operands.get(1)));
      case "REPLACE" ->
          checked(
              Formula.of(Operator.REPLACE, TEXT, as(operands.get(0), TEXT))
                  .with(text(operands.get(1)), text(operands.get(2))));
      default -> null;
    };
  }

  private @Nullable Formula cast(RexCall cast, DataType type) {
    RexNode operand = cast.getOperands().get(0);
    RelDataType to = cast.getType();
    only(
        !SqlTypeUtil.isTimestamp(to)
            || to.getPrecision() >= 3
            || SqlTypeUtil.isDate(operand.getType())
            || (to.getPrecision() == 0 && operand.isA(SqlKind.FLOOR)),
        "a CAST to " + to);
    only(!SqlTypeUtil.isInterval(operand.getType()), "a CAST of an interval");
    return type.isInteger()
            && SqlTypeUtil.isApproximateNumeric(operand.getType())
            && operand instanceof RexCall inner
            && inner.getOperator().getName().equals("TRUNCATE")
        ? checked(
            Formula.of(
                Operator.CAST,
                type,
                of(inner.operandCount() == 1 ? inner.getOperands().get(0) : inner)))
        : null;
  }

  private Formula rounded(RexCall call, String name, DataType type) {
    RexNode operand = call.getOperands().get(0);
    RoundingMode mode = requireNonNull(ROUNDINGS.get(name));
    if (SqlTypeUtil.isDatetime(operand.getType())) {
      only(name.equals("FLOOR"), "CEIL of a time");
      return Formula.of(Operator.START_OF, type, of(operand))
          .with(keyword(call.getOperands().get(1)));
    } else if (!type.isFloatingPoint()) {
      return round(call, mode, type);
    }
    long digits = call.operandCount() == 1 ? 0 : value(call.getOperands().get(1), Long.class);
    only(Math.abs(digits) <= DataType.MAX_DECIMAL_DIGITS, name + " to " + digits + " digits");
    return checked(Formula.of(Operator.ROUND, type, as(operand, type)).with(digits, mode));
  }

  private static Formula sign(Formula value, DataType type) {
    IntFunction<Formula> constant = number -> converted(number(number), type);
    Formula zero = converted(number(0), value.type());
    return Formula.of(
        Operator.CASE,
        type,
        Formulas.compare(">", value, zero),
        constant.apply(1),
        Formulas.compare("<", value, zero),
        constant.apply(-1),
        converted(value, type));
  }

  /** The English name of a field's value, picked from a list of them all. */
  private static Formula nameOf(ChronoField field, Enum<?>[] values, Formula time) {
    String names =
        Stream.of(values)
            .map(value -> CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, value.name()))
            .collect(joining(" "));
    Formula place = Formula.of(Operator.EXTRACT, LONG, time).with(field.name());
    return Formula.of(Operator.SPLIT_PART, TEXT, Formula.constant(TEXT, names), place).with(" ");
  }

  /** TO_CHAR, if its template has only plain numbers and punctuation. */
  private static Formula written(Formula time, String template) {
    String upper = Ascii.toUpperCase(template);
    List<String> parts = TEMPLATE_PART.matcher(upper).results().map(MatchResult::group).toList();
    only(
        String.join("", parts).equals(upper)
            && !upper.matches(".*(DDD|SSSS).*")
            && NUMBERS_OF_TIME.keySet().stream().anyMatch(parts::contains),
        "TO_CHAR with the template '" + template + "'");
    List<Formula> texts = new ArrayList<>();
    for (String part : parts) {
      String field = NUMBERS_OF_TIME.get(part);
      if (field == null) {
        texts.add(Formula.constant(TEXT, part));
      } else {
        Formula digits = converted(Formula.of(Operator.EXTRACT, LONG, time).with(field), TEXT);
        int width = part.equals("HH24") ? 2 : part.length();
        texts.add(checked(Formula.of(Operator.PAD, TEXT, digits, number(width)).with("0", true)));
      }
    }
    return Formula.of(Operator.CONCAT, TEXT, texts);
  }

  private Formula math(String name, List<RexNode> operands) {
    return checked(
        Formula.of(Operator.MATH, DataType.DOUBLE, all(operands, DataType.DOUBLE)).with(name));
  }

  private static Formula right(Formula text, Formula count) {
    Formula before = checked(Formula.of(Operator.SUBTRACT, LONG, length(text), count));
    Formula start = checked(Formula.of(Operator.ADD, LONG, before, number(1)));
    return checked(Formula.of(Operator.SUBSTRING, TEXT, text, start));
  }

  private static Formula atLeastZero(Formula count) {
    return Formula.of(
        Operator.CASE, LONG, Formulas.compare("<", count, number(0)), number(0), count);
  }

  private static Formula length(Formula text) {
    return Formula.of(Operator.LENGTH, LONG, text);
  }

  private static Formula number(long value) {
    return Formula.constant(LONG, value);
  }

  private static Formula same(Formula left, Formula right) {
    Formula bothNull =
        Formula.of(Operator.AND, BOOLEAN, Formulas.isNull(left), Formulas.isNull(right));
    return Formula.of(
        Operator.OR, BOOLEAN, bothNull, Formulas.isTrue(Formulas.compare("=", left, right)));
  }

  private @Nullable Formula extract(String unit, RexNode time, DataType type) {
    if (unit.equals("EPOCH") && time.getType().getFamily() == SqlTypeFamily.INTERVAL_DAY_TIME) {
      return quotient(of(time), number(1000));
    } else if (unit.equals("EPOCH")) {
      Formula epoch = Formula.constant(DataType.of(DataType.Kind.DATE), LocalDate.EPOCH);
      return quotient(millisBetween(epoch, startOf("SECOND", time(time))), number(1000));
    } else if (unit.equals("MILLISECOND")) {
      return millisBetween(startOf("MINUTE", time(time)), time(time));
    }
    String field = TIME_FIELDS.get(unit);
    return field == null ? null : Formula.of(Operator.EXTRACT, type, time(time)).with(field);
  }

  private static Formula startOf(String unit, Formula time) {
    return Formula.of(Operator.START_OF, time.type(), time).with(unit);
  }

  private static Formula millisBetween(Formula from, Formula to) {
    return Formula.of(Operator.TIME_BETWEEN, LONG, from, to).with("MILLIS");
  }

  /** Null if the interval is a constant. */
  private @Nullable Formula move(RexCall call, DataType type) {
    int place = SqlTypeUtil.isInterval(call.getOperands().get(0).getType()) ? 0 : 1;
    RexNode interval = call.getOperands().get(place);
    if (interval instanceof RexLiteral literal && !literal.isNull()) {
      return null;
    }
    Formula amount =
        call.isA(SqlKind.MINUS)
            ? checked(Formula.of(Operator.SUBTRACT, LONG, number(0), of(interval)))
            : of(interval);
    return checked(
        Formula.of(Operator.MOVE, type, time(call.getOperands().get(1 - place)), amount)
            .with(unitOf(interval)));
  }

  private Formula interval(RexNode node) {
    if (node instanceof RexLiteral literal) {
      return literal.isNull()
          ? Formula.of(Operator.CONSTANT, LONG)
          : number(value(literal, Long.class));
    }
    only(node instanceof RexCall, "an interval");
    List<RexNode> operands = ((RexCall) node).getOperands();
    if (((RexCall) node).getOperator().equals(SqlStdOperatorTable.MINUS_DATE)) {
      return Formula.of(Operator.TIME_BETWEEN, LONG, time(operands.get(1)), time(operands.get(0)))
          .with(unitOf(node));
    }
    only(
        node.isA(Set.of(SqlKind.TIMES, SqlKind.CHECKED_TIMES, SqlKind.DIVIDE))
            && operands.stream()
                .allMatch(
                    it ->
                        SqlTypeUtil.isInterval(it.getType())
                            || SqlTypeUtil.isIntType(it.getType())),
        "this arithmetic on an interval");
    return node.isA(SqlKind.DIVIDE)
        ? quotient(of(operands.get(0)), as(operands.get(1), LONG))
        : checked(Formula.of(Operator.MULTIPLY, LONG, all(operands, LONG)));
  }

  private static Formula quotient(Formula dividend, Formula divisor) {
    return checked(Formula.of(Operator.DIVIDE, LONG, dividend, divisor).with(RoundingMode.DOWN));
  }

  private static String unitOf(RexNode interval) {
    return interval.getType().getSqlTypeName().isYearMonth() ? "MONTHS" : "MILLIS";
  }
}
