package io.kylinmr.cube.expression;

import static io.kylinmr.cube.expression.ExactNumbers.WIDE;
import static io.kylinmr.cube.expression.ExactNumbers.divide;
import static io.kylinmr.cube.expression.ExactNumbers.plus;
import static io.kylinmr.cube.expression.ExactNumbers.power;
import static io.kylinmr.cube.expression.ExactNumbers.times;
import static io.kylinmr.metadata.type.ColumnVector.fromSortableBits;

import com.google.common.math.DoubleMath;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;

/** The kernels for numbers. They fail on an overflow and on a division by zero. */
final class Arithmetic {
  private Arithmetic() {}

  static IntPredicate of(Formula formula, List<ColumnVector> in, ColumnVector out) {
    ColumnVector left = in.get(0);
    ColumnVector right = in.get(in.size() - 1);
    List<String> constants = formula.constants();
    if (formula.operator() == Operator.ROUND) {
      int digits = Integer.parseInt(constants.get(0));
      RoundingMode mode = RoundingMode.valueOf(constants.get(1));
      return left.type().isFloatingPoint()
          ? roundDoubles(left.low(), digits, mode, out)
          : round(left, digits, mode, out);
    } else if (formula.operator() == Operator.MATH) {
      return math(constants.get(0), left.low(), right.low(), out.low());
    }
    return out.type().isFloatingPoint()
        ? ofDoubles(formula.operator(), left.low(), right.low(), out)
        : exact(formula, new ExactNumbers(left), new ExactNumbers(right), new ExactNumbers(out));
  }

  private static IntPredicate ofDoubles(
      Operator operator, long[] left, long[] right, ColumnVector out) {
    DoubleBinaryOperator operation =
        switch (operator) {
          case ADD -> Double::sum;
          case SUBTRACT -> (one, other) -> one - other;
          case MULTIPLY -> (one, other) -> one * other;
          case DIVIDE -> (one, other) -> one / other;
          case REMAINDER -> (one, other) -> one % other;
          default -> (one, same) -> Math.abs(one);
        };
    boolean divides = divides(operator);
    return row -> {
      double other = fromSortableBits(right[row]);
      setFloating(out, row, operation.applyAsDouble(fromSortableBits(left[row]), other));
      return !divides || other != 0;
    };
  }

  /** Rounding a double's sum, product or quotient of two floats gives the float's own. */
  static void setFloating(ColumnVector out, int row, double value) {
    out.low()[row] =
        ColumnVector.sortableBits(out.type().kind() == DataType.Kind.FLOAT ? (float) value : value);
  }

  /** It fails where finite operands have no finite result. */
  private static IntPredicate math(String name, long[] left, long[] right, long[] out) {
    DoubleBinaryOperator function =
        switch (name) {
          case "POWER" -> Math::pow;
          case "EXP" -> (one, same) -> Math.exp(one);
          case "LN" -> (one, same) -> Math.log(one);
          default -> (one, same) -> Math.log(one) / Math.log(10);
        };
    return row -> {
      double one = fromSortableBits(left[row]);
      double result = function.applyAsDouble(one, fromSortableBits(right[row]));
      out[row] = ColumnVector.sortableBits(result);
      return Double.isFinite(result) || !Double.isFinite(one);
    };
  }

  /** As in a query, a double is rounded by the digits that it prints. */
  private static IntPredicate roundDoubles(
      long[] in, int digits, RoundingMode mode, ColumnVector out) {
    return row -> {
      double value = fromSortableBits(in[row]);
      if (!Double.isFinite(value)) {
        setFloating(out, row, value);
        return mode == RoundingMode.FLOOR || mode == RoundingMode.CEILING;
      }
      setFloating(
          out,
          row,
          digits == 0 && Math.abs(value) < 0x1p52
              ? (double) DoubleMath.roundToLong(value, mode)
              : BigDecimal.valueOf(value).setScale(digits, mode).doubleValue());
      return true;
    };
  }

  private static boolean divides(Operator operator) {
    return operator == Operator.DIVIDE || operator == Operator.REMAINDER;
  }

  /** One operation, on unscaled longs and on numbers of any size. */
  private record Operation(LongBinaryOperator narrow, BinaryOperator<BigDecimal> wide) {}

  private static IntPredicate exact(
      Formula formula, ExactNumbers left, ExactNumbers right, ExactNumbers out) {
    Operation operation = operation(formula, left.scale(), right.scale(), out.scale());
    boolean divides = divides(formula.operator());
    return row -> {
      long other = right.unscaled(row);
      if (divides && other == 0) {
        return false;
      }
      long result = operation.narrow().applyAsLong(left.unscaled(row), other);
      return result == WIDE
          ? out.set(row, operation.wide().apply(left.decimal(row), right.decimal(row)))
          : out.set(row, result);
    };
  }

  /** The result has the scale that loses nothing, or for a quotient at least the dividend's. */
  private static Operation operation(Formula formula, int leftScale, int rightScale, int scale) {
    if (formula.operator() == Operator.DIVIDE) {
      RoundingMode mode = RoundingMode.valueOf(formula.constants().get(0));
      long shift = power(scale - leftScale + rightScale);
      return new Operation(
          (one, other) -> divide(times(one, shift), other, mode),
          (one, other) -> one.divide(other, scale, mode));
    }
    long left = power(scale - leftScale);
    long right = power(scale - rightScale);
    return switch (formula.operator()) {
      case ADD ->
          new Operation(
              (one, other) -> plus(times(one, left), times(other, right)), BigDecimal::add);
      case SUBTRACT ->
          new Operation(
              (one, other) -> plus(times(one, left), -times(other, right)), BigDecimal::subtract);
      case MULTIPLY -> new Operation(ExactNumbers::times, BigDecimal::multiply);
      case REMAINDER ->
          new Operation(
              (one, other) -> remainder(times(one, left), times(other, right)),
              BigDecimal::remainder);
      default -> new Operation((one, same) -> one < 0 ? -one : one, (one, same) -> one.abs());
    };
  }

  private static long remainder(long left, long right) {
    return left == WIDE || right == WIDE ? WIDE : left % right;
  }

  /** Keeps at most {@code digits} after the point, for which the result must have room. */
  static IntPredicate round(ColumnVector in, int digits, RoundingMode mode, ColumnVector out) {
    ExactNumbers values = new ExactNumbers(in);
    ExactNumbers results = new ExactNumbers(out);
    int kept = Math.min(digits, values.scale());
    long down = power(values.scale() - kept);
    long up = power(results.scale() - kept);
    return row -> {
      long value = values.unscaled(row);
      long result = times(down == 1 ? value : divide(value, down, mode), up);
      return result == WIDE
          ? results.set(row, values.decimal(row).setScale(kept, mode))
          : results.set(row, result);
    };
  }
}
