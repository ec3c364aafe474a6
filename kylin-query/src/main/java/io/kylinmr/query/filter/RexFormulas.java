package io.kylinmr.query.filter;

import static io.kylinmr.query.filter.Formulas.BOOLEAN;
import static io.kylinmr.query.filter.Formulas.TEXT;
import static io.kylinmr.query.filter.Formulas.checked;
import static io.kylinmr.query.filter.Formulas.convert;
import static io.kylinmr.query.filter.Formulas.not;
import static io.kylinmr.query.filter.Formulas.only;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Turns a query's expression into a formula. The types and the casts are those that the query has,
 * and the checks stand where push-down's SQL has them.
 */
class RexFormulas {
  private static final Map<SqlKind, Operator> ARITHMETIC =
      Map.of(
          SqlKind.PLUS, Operator.ADD,
          SqlKind.MINUS, Operator.SUBTRACT,
          SqlKind.MINUS_PREFIX, Operator.SUBTRACT,
          SqlKind.TIMES, Operator.MULTIPLY,
          SqlKind.DIVIDE, Operator.DIVIDE,
          SqlKind.MOD, Operator.REMAINDER);

  private static final Map<String, String> TIME_FIELDS =
      Map.of(
          "YEAR", "YEAR",
          "QUARTER", "QUARTER",
          "MONTH", "MONTH_OF_YEAR",
          "DAY", "DAY_OF_MONTH",
          "DOW", "DOW",
          "HOUR", "HOUR_OF_DAY",
          "MINUTE", "MINUTE_OF_HOUR",
          "SECOND", "SECOND_OF_MINUTE");

  private final IntFunction<Formula> inputs;

  /** {@code inputs} gives the formula of each column that the expression refers to. */
  RexFormulas(IntFunction<Formula> inputs) {
    this.inputs = inputs;
  }

  Formula of(RexNode node) {
    if (node instanceof RexInputRef input) {
      return inputs.apply(input.getIndex());
    } else if (node instanceof RexLiteral literal) {
      return constant(literal);
    }
    RexCall call = (RexCall) node;
    DataType type = typeOf(call.getType());
    List<RexNode> operands = call.getOperands();
    if (isArithmetic(call)) {
      return checked(arithmetic(call, type));
    }
    return switch (call.getKind()) {
      case AND -> Formula.junction(Operator.AND, all(operands, BOOLEAN));
      case OR -> Formulas.any(all(operands, BOOLEAN));
      case NOT -> not(as(operands.get(0), BOOLEAN));
      case IS_NULL -> Formulas.isNull(of(operands.get(0)));
      case IS_NOT_NULL -> not(Formulas.isNull(of(operands.get(0))));
      case IS_TRUE -> Formulas.isTrue(as(operands.get(0), BOOLEAN));
      case IS_NOT_TRUE -> not(Formulas.isTrue(as(operands.get(0), BOOLEAN)));
      case IS_FALSE -> Formulas.isTrue(not(as(operands.get(0), BOOLEAN)));
      case IS_NOT_FALSE -> not(Formulas.isTrue(not(as(operands.get(0), BOOLEAN))));
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          Formulas.compare(call.getKind().sql, of(operands.get(0)), of(operands.get(1)));
      case CASE -> choice(operands, type);
      case CAST -> cast(call, type);
      case PLUS_PREFIX -> of(operands.get(0));
      case PLUS, MINUS -> move(call, type);
      default -> function(call, type);
    };
  }

  Formula as(RexNode node, DataType type) {
    return convert(of(node), type);
  }

  List<Formula> all(List<RexNode> nodes, DataType type) {
    return nodes.stream().map(node -> as(node, type)).toList();
  }

  static DataType typeOf(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DOUBLE, DATE, TIMESTAMP ->
          DataType.parse(type.getSqlTypeName().name());
      case DECIMAL -> {
        only(type.getScale() >= 0 && type.getScale() <= type.getPrecision(), "a " + type);
        yield DataType.decimal(type.getPrecision(), type.getScale());
      }
      case REAL -> DataType.of(DataType.Kind.FLOAT);
      case FLOAT -> DataType.DOUBLE;
      case CHAR, VARCHAR, NULL -> TEXT;
      default -> throw new NoFormulaException("a value of the type " + type.getSqlTypeName());
    };
  }

  private static Formula constant(RexLiteral literal) {
    DataType type = typeOf(literal.getType());
    if (literal.isNull()) {
      return Formula.of(Operator.CONSTANT, type);
    }
    return Formula.constant(
        type,
        switch (Family.of(type)) {
          case BOOLEAN -> value(literal, Boolean.class);
          case INTEGER, DECIMAL -> {
            BigDecimal number = value(literal, BigDecimal.class);
            only(number.stripTrailingZeros().scale() <= type.scale(), "the number " + number);
            yield number.toPlainString();
          }
          case DOUBLE -> value(literal, Double.class);
          case DATE -> LocalDate.ofEpochDay(value(literal, Integer.class));
          case TIMESTAMP ->
              LocalDateTime.ofInstant(
                  Instant.ofEpochMilli(value(literal, Long.class)), ZoneOffset.UTC);
          case TEXT -> text(literal);
          default -> throw new NoFormulaException("a constant of the type " + type);
        });
  }

  static <T> T value(RexNode constant, Class<T> type) {
    if (constant instanceof RexLiteral literal && !literal.isNull()) {
      return requireNonNull(literal.getValueAs(type));
    }
    throw new NoFormulaException("a pattern, an interval or a number of digits that varies");
  }

  static String text(RexNode constant) {
    String text = value(constant, String.class);
    only(UTF_8.newEncoder().canEncode(text), "half of a surrogate pair");
    return text;
  }

  static boolean isArithmetic(RexNode node) {
    return node.isA(ARITHMETIC.keySet()) && SqlTypeUtil.isNumeric(node.getType());
  }

  /** Only the root of a tree of arithmetic must fit its type. The other parts have 38 digits. */
  Formula term(RexNode operand) {
    DataType own = typeOf(operand.getType());
    DataType wide =
        own.isFloatingPoint() ? own : DataType.decimal(DataType.MAX_DECIMAL_DIGITS, own.scale());
    return isArithmetic(operand) ? arithmetic((RexCall) operand, wide) : of(operand);
  }

  /** An operand of arithmetic on floating-point numbers of this type. */
  Formula floating(Formula operand, DataType type) {
    only(type.equals(DataType.DOUBLE), "arithmetic on floats");
    return Formulas.uncheckedCast(operand, type);
  }

  private Formula arithmetic(RexCall call, DataType type) {
    Operator operator = requireNonNull(ARITHMETIC.get(call.getKind()));
    List<Formula> operands = new ArrayList<>();
    if (call.isA(SqlKind.MINUS_PREFIX)) {
      operands.add(Formula.constant(DataType.BIGINT, 0));
    }
    call.getOperands().forEach(operand -> operands.add(term(operand)));
    if (type.isFloatingPoint()) {
      operands.replaceAll(operand -> floating(operand, type));
      return Formula.of(operator, type, operands);
    }
    int left = operands.get(0).type().scale();
    int right = operands.get(1).type().scale();
    int scale = operator == Operator.MULTIPLY ? left + right : Math.max(left, right);
    only(
        operands.stream().allMatch(operand -> Family.of(operand.type()).isExact())
            && (operator == Operator.DIVIDE ? type.scale() >= left : type.scale() == scale),
        "arithmetic that rounds");
    Formula result = Formula.of(operator, type, operands);
    return operator != Operator.DIVIDE
        ? result
        : result.with(
            SqlTypeUtil.isIntType(call.getType()) ? RoundingMode.DOWN : RoundingMode.HALF_UP);
  }

  /** SUBSTR is a CASE on its start, of which a constant leaves one branch. */
  private Formula choice(List<RexNode> operands, DataType type) {
    List<Formula> kept = new ArrayList<>();
    int when = 0;
    for (; when < operands.size() - 1 && !operands.get(when).isAlwaysTrue(); when += 2) {
      if (!(operands.get(when) instanceof RexLiteral)) {
        kept.add(as(operands.get(when), BOOLEAN));
        kept.add(as(operands.get(when + 1), type));
      }
    }
    kept.add(as(operands.get(Math.min(when + 1, operands.size() - 1)), type));
    return kept.size() == 1 ? kept.get(0) : Formula.of(Operator.CASE, type, kept);
  }

  private Formula cast(RexCall cast, DataType type) {
    only(cast.operandCount() == 1, "a CAST with a format");
    RexNode operand = cast.getOperands().get(0);
    RelDataType to = cast.getType();
    if (type.isInteger()
        && operand instanceof RexCall inner
        && inner.getOperator().getName().equals("TRUNCATE")
        && inner.operandCount() == 1) {
      Formula value = of(inner.getOperands().get(0));
      if (!value.type().isFloatingPoint()) {
        return checked(Formula.of(Operator.ROUND, type, value).with(0, RoundingMode.DOWN));
      }
      // Hive goes by the digits that it prints, which are not all of a large double's.
      only(!type.equals(DataType.BIGINT), "a CAST of a double to BIGINT");
      return checked(Formula.of(Operator.CAST, type, value));
    } else if (!type.isText() || to.getPrecision() < 0) {
      return as(operand, type);
    } else if (to.getSqlTypeName() == SqlTypeName.CHAR) {
      only(SqlTypeUtil.equalSansNullability(operand.getType(), to), "a CAST to CHAR, which pads");
      return of(operand);
    }
    return Formulas.left(as(operand, type), to.getPrecision());
  }

  /** A date or a timestamp, and a constant interval. */
  private Formula move(RexCall call, DataType type) {
    int place = SqlTypeUtil.isInterval(call.getOperands().get(0).getType()) ? 0 : 1;
    RexNode interval = call.getOperands().get(place);
    long amount = value(interval, Long.class) * (call.isA(SqlKind.MINUS) ? -1 : 1);
    boolean months = interval.getType().getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH;
    long day = Duration.ofDays(1).toMillis();
    only(
        Math.abs(months ? amount : amount / day) <= Formulas.LONGEST_MOVE
            && (months || type.kind() != DataType.Kind.DATE || amount % day == 0),
        "the interval " + interval);
    return Formula.of(
            months ? Operator.ADD_MONTHS : Operator.ADD_MILLIS,
            type,
            time(call.getOperands().get(1 - place)))
        .with(amount);
  }

  Formula time(RexNode node) {
    only(SqlTypeUtil.isDatetime(node.getType()), "a part of an interval");
    return of(node);
  }

  private Formula function(RexCall call, DataType type) {
    List<RexNode> operands = call.getOperands();
    String name = call.getOperator().getName();
    return switch (name) {
      case "COALESCE" -> Formulas.coalesce(all(operands, type), type);
      case "ABS" -> checked(Formula.of(Operator.ABS, type, as(operands.get(0), type)));
      case "FLOOR" -> round(call, RoundingMode.FLOOR, type);
      case "CEIL" -> round(call, RoundingMode.CEILING, type);
      case "ROUND" -> round(call, RoundingMode.HALF_UP, type);
      case "LAST_DAY" -> Formula.of(Operator.LAST_DAY, type, time(operands.get(0)));
      case "EXTRACT" -> {
        String field = TIME_FIELDS.get(keyword(operands.get(0)));
        only(field != null, "EXTRACT of " + keyword(operands.get(0)));
        yield Formula.of(Operator.EXTRACT, type, time(operands.get(1))).with(requireNonNull(field));
      }
      default -> ofText(name, operands, type);
    };
  }

  static String keyword(RexNode flag) {
    return String.valueOf(((RexLiteral) flag).getValue());
  }

  Formula round(RexCall call, RoundingMode mode, DataType type) {
    Formula value = of(call.getOperands().get(0));
    String name = call.getOperator().getName();
    only(Family.of(value.type()).isExact(), name + " of a " + value.type());
    long digits = call.operandCount() == 1 ? 0 : value(call.getOperands().get(1), Long.class);
    only(
        digits >= -DataType.DIGITS_IN_A_LONG
            && digits <= DataType.MAX_DECIMAL_DIGITS
            && Math.min(digits, value.type().scale()) <= type.scale(),
        name + " to " + digits + " digits");
    return checked(Formula.of(Operator.ROUND, type, value).with(digits, mode));
  }

  private Formula ofText(String name, List<RexNode> operands, DataType type) {
    only(!operands.isEmpty(), name);
    RexNode first = operands.get(0);
    List<RexNode> rest = operands.subList(1, operands.size());
    return switch (name) {
      case "CHAR_LENGTH", "CHARACTER_LENGTH", "LENGTH" ->
          Formula.of(Operator.LENGTH, type, as(first, TEXT));
      case "UPPER", "LOWER", "LTRIM", "RTRIM" ->
          Formula.of(Operator.valueOf(name), type, as(first, TEXT));
      case "TRIM" -> trim(keyword(first), text(rest.get(0)), as(rest.get(1), TEXT));
      case "||", "CONCAT" -> Formula.of(Operator.CONCAT, type, all(operands, TEXT));
      case "CONCAT_WS" -> Formulas.join(as(first, TEXT), all(rest, TEXT));
      case "POSITION" -> {
        only(operands.size() == 2, "INSTR with a start");
        yield Formula.of(Operator.POSITION, type, all(operands, TEXT));
      }
      case "LEFT" -> Formulas.left(as(first, TEXT), value(rest.get(0), Integer.class));
      case "SUBSTRING" -> {
        List<Formula> parts = new ArrayList<>(List.of(as(first, TEXT)));
        parts.addAll(all(rest, DataType.BIGINT));
        yield checked(Formula.of(Operator.SUBSTRING, type, parts));
      }
      case "REPLACE" -> {
        String part = text(rest.get(0));
        String by = text(rest.get(1));
        only(by.getBytes(UTF_8).length <= part.getBytes(UTF_8).length, "a REPLACE that lengthens");
        yield Formula.of(Operator.REPLACE, type, as(first, TEXT)).with(part, by);
      }
      case "LIKE" ->
          Formula.of(Operator.LIKE, type, as(first, TEXT))
              .with(rest.stream().map(RexFormulas::text).toArray());
      default -> throw new NoFormulaException(name);
    };
  }

  private static Formula trim(String side, String character, Formula text) {
    only(character.equals(" "), "TRIM of other characters than spaces");
    Formula left = side.equals("TRAILING") ? text : Formula.of(Operator.LTRIM, TEXT, text);
    return side.equals("LEADING") ? left : Formula.of(Operator.RTRIM, TEXT, left);
  }
}
