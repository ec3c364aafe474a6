package io.kylinmr.query.columnar;

import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Builds an expression of loops over codes. Where a value has no code, or a result would have none,
 * a loop throws an {@link ArithmeticException}.
 */
final class Kernels {
  /** A larger expression is mostly a list of values, which Calcite's code looks up in a set. */
  private static final int MOST_CALLS = 64;

  private final Rex rex;
  private int calls;
  private boolean usesCalcite;

  private Kernels(Rex rex) {
    this.rex = rex;
  }

  /** Null if all of it is better left to Calcite's code. */
  static @Nullable Expression of(RexNode expression, Rex rex) {
    Kernels kernels = new Kernels(rex);
    Expression whole = kernels.kernel(expression);
    boolean byValue = kernels.usesCalcite && Rex.columnsOf(expression).cardinality() <= 1;
    return byValue || kernels.calls > MOST_CALLS ? null : whole;
  }

  private Expression operand(RexNode node) {
    Expression kernel = kernel(node);
    usesCalcite |= kernel == null;
    return kernel == null ? new CalciteExpression(node) : kernel;
  }

  private @Nullable Expression kernel(RexNode node) {
    if (node instanceof RexInputRef column) {
      return (batch, run) -> batch.column(column.getIndex());
    } else if (node instanceof RexLiteral literal) {
      return constant(literal);
    }
    return node instanceof RexCall call && ++calls <= MOST_CALLS ? call(call) : null;
  }

  private static @Nullable Expression constant(RexLiteral literal) {
    Object value =
        switch (literal.getType().getSqlTypeName()) {
          case BOOLEAN -> literal.getValueAs(Boolean.class);
          case DOUBLE -> literal.getValueAs(Double.class);
          default -> CalciteValues.of(literal);
        };
    return value == null && !literal.isNull()
        ? null
        : (batch, run) -> Vectors.repeat(value, batch.size(), literal.getType());
  }

  private @Nullable Expression call(RexCall call) {
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case CAST -> operands.size() == 1 ? converted(operands.get(0), call.getType()) : null;
      case PLUS, MINUS, TIMES, DIVIDE ->
          arithmetic(call.getKind(), call.getType(), operands.get(0), operands.get(1));
      case MINUS_PREFIX ->
          arithmetic(SqlKind.MINUS, call.getType(), rex.integer(0), operands.get(0));
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          comparison(call.getKind(), operands.get(0), operands.get(1));
      case SEARCH -> {
        RexNode expanded = rex.expandSearch(call);
        yield expanded.isA(SqlKind.SEARCH) ? null : kernel(expanded);
      }
      case AND, OR -> logic(operands, call.isA(SqlKind.OR) ? 1 : 0).orElse(new ShortCircuit(call));
      case NOT -> truth(operands.get(0), 1, 0, Vector.NULL);
      case IS_TRUE -> truth(operands.get(0), 0, 1, 0);
      case IS_NOT_TRUE -> truth(operands.get(0), 1, 0, 1);
      case IS_FALSE -> truth(operands.get(0), 1, 0, 0);
      case IS_NOT_FALSE -> truth(operands.get(0), 0, 1, 1);
      case IS_NULL, IS_NOT_NULL -> nullTest(operand(operands.get(0)), call.isA(SqlKind.IS_NULL));
      case CASE -> choice(call);
      default -> null;
    };
  }

  /** Null unless the conversion needs no rounding. */
  private @Nullable Expression converted(RexNode value, RelDataType type) {
    NumberCoding from = NumberCoding.of(value.getType());
    NumberCoding to = NumberCoding.of(type);
    if (RexLiteral.isNullLiteral(value)) {
      return (batch, run) -> Vectors.repeat(null, batch.size(), type);
    } else if (from != null && to != null && from.isExact() && to.isExact()) {
      return from.scale() > to.scale() ? null : checked(scaled(value, from, to.scale()), type, to);
    } else if (from != null && from.isExact() && NumberCoding.DOUBLE.equals(to)) {
      Codes doubles = doubles(value, from);
      return (batch, run) -> new Coded(doubles.of(batch, run), NumberCoding.DOUBLE);
    }
    boolean anyLength =
        type.getSqlTypeName() == SqlTypeName.VARCHAR
            && type.getPrecision() < 0
            && SqlTypeUtil.isCharacter(value.getType());
    return anyLength || SqlTypeUtil.equalSansNullability(value.getType(), type)
        ? operand(value)
        : null;
  }

  /** An operand's codes, in the coding that a loop expects. */
  private interface Codes {
    long[] of(Batch batch, Run run);
  }

  private Codes codes(RexNode node, NumberCoding coding) {
    Expression operand = operand(node);
    return (batch, run) -> {
      if (operand.evaluate(batch, run) instanceof Coded coded && coded.coding.equals(coding)) {
        return coded.codes;
      }
      throw new ArithmeticException();
    };
  }

  private Codes scaled(RexNode node, NumberCoding coding, int scale) {
    Codes own = codes(node, coding);
    return (batch, run) -> Arithmetic.shift(own.of(batch, run), scale - coding.scale());
  }

  private Codes doubles(RexNode node, NumberCoding coding) {
    Codes own = codes(node, coding);
    return coding.isExact()
        ? (batch, run) -> Arithmetic.toDoubles(own.of(batch, run), coding.scale())
        : own;
  }

  private static Expression checked(Codes exact, RelDataType type, NumberCoding coding) {
    long largest = Arithmetic.largestOf(type);
    return (batch, run) -> new Coded(Arithmetic.within(exact.of(batch, run), largest), coding);
  }

  private static boolean isNumber(@Nullable NumberCoding coding) {
    return coding != null && (coding.isExact() || coding.equals(NumberCoding.DOUBLE));
  }

  private @Nullable Expression arithmetic(
      SqlKind kind, RelDataType type, RexNode left, RexNode right) {
    NumberCoding a = NumberCoding.of(left.getType());
    NumberCoding b = NumberCoding.of(right.getType());
    NumberCoding result = NumberCoding.of(type);
    if (a == null || b == null || result == null || !isNumber(a) || !isNumber(b)) {
      return null;
    } else if (!a.isExact() || !b.isExact()) {
      Codes x = doubles(left, a);
      Codes y = doubles(right, b);
      return result.equals(NumberCoding.DOUBLE)
          ? (batch, run) ->
              new Coded(Arithmetic.ofDoubles(kind, x.of(batch, run), y.of(batch, run)), result)
          : null;
    }
    boolean decimals = a.type() == SqlTypeName.DECIMAL || b.type() == SqlTypeName.DECIMAL;
    boolean rounds = kind == SqlKind.DIVIDE && result.type() == SqlTypeName.DECIMAL;
    boolean adds = kind == SqlKind.PLUS || kind == SqlKind.MINUS;
    int scale = adds ? Math.max(a.scale(), b.scale()) : a.scale() + b.scale();
    int digits = result.scale() - a.scale() + b.scale();
    if (!result.isExact()
        || (decimals && result.type() != SqlTypeName.DECIMAL)
        || (rounds ? digits < 0 : scale != result.scale())) {
      return null;
    }
    Codes x = scaled(left, a, adds ? scale : a.scale());
    Codes y = scaled(right, b, adds ? scale : b.scale());
    return checked(
        rounds
            ? (batch, run) -> Arithmetic.quotients(x.of(batch, run), y.of(batch, run), digits)
            : (batch, run) -> Arithmetic.exact(kind, x.of(batch, run), y.of(batch, run)),
        type,
        result);
  }

  private @Nullable Expression comparison(SqlKind kind, RexNode left, RexNode right) {
    NumberCoding a = NumberCoding.of(left.getType());
    NumberCoding b = NumberCoding.of(right.getType());
    if (a == null
        || b == null
        || a.type() == SqlTypeName.REAL
        || !(a.equals(b) || (isNumber(a) && isNumber(b)))) {
      return null;
    }
    boolean inexact = a.equals(NumberCoding.DOUBLE) || b.equals(NumberCoding.DOUBLE);
    int scale = Math.max(a.scale(), b.scale());
    Codes x = inexact ? doubles(left, a) : scaled(left, a, scale);
    Codes y = inexact ? doubles(right, b) : scaled(right, b, scale);
    return (batch, run) ->
        new Coded(
            Arithmetic.compare(kind, x.of(batch, run), y.of(batch, run), inexact),
            NumberCoding.BOOLEAN);
  }

  /** {@code decisive} is the truth that settles the result. */
  private Expression logic(List<RexNode> operands, long decisive) {
    List<Codes> parts = operands.stream().map(part -> codes(part, NumberCoding.BOOLEAN)).toList();
    return (batch, run) -> {
      long[] result = new long[batch.size()];
      Arrays.fill(result, 1 - decisive);
      for (Codes part : parts) {
        long[] truths = part.of(batch, run);
        for (int row = 0; row < result.length; row++) {
          result[row] =
              result[row] == decisive || truths[row] == 1 - decisive ? result[row] : truths[row];
        }
      }
      return new Coded(result, NumberCoding.BOOLEAN);
    };
  }

  private Expression truth(RexNode condition, long ofFalse, long ofTrue, long ofNull) {
    Codes operand = codes(condition, NumberCoding.BOOLEAN);
    return (batch, run) -> {
      long[] truths = operand.of(batch, run);
      long[] result = new long[truths.length];
      for (int row = 0; row < result.length; row++) {
        result[row] = truths[row] == Vector.NULL ? ofNull : truths[row] == 0 ? ofFalse : ofTrue;
      }
      return new Coded(result, NumberCoding.BOOLEAN);
    };
  }

  private static Expression nullTest(Expression operand, boolean wantsNull) {
    return (batch, run) -> {
      Vector values = operand.evaluate(batch, run);
      long[] result = new long[values.size()];
      for (int row = 0; row < result.length; row++) {
        boolean isNull =
            values instanceof Coded coded
                ? coded.codes[row] == Vector.NULL
                : values.get(row) == null;
        result[row] = isNull == wantsNull ? 1 : 0;
      }
      return new Coded(result, NumberCoding.BOOLEAN);
    };
  }

  private @Nullable Expression choice(RexCall call) {
    List<Integer> columns = Rex.columnsOf(call).asList();
    List<RexNode> operands = ((RexCall) Rex.renumber(call, columns)).getOperands();
    List<Expression> conditions = new ArrayList<>();
    List<Expression> branches = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      boolean isCondition = RexUtil.isCasePredicate(call, i);
      Expression part =
          isCondition ? operand(operands.get(i)) : converted(operands.get(i), call.getType());
      if (part == null) {
        return null;
      }
      (isCondition ? conditions : branches).add(part);
    }
    return new CaseExpression(columns, conditions, branches);
  }
}
