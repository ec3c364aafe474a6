package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/** COUNT, MIN, MAX, and SUM of integers and decimals: all are arithmetic on whole numbers. */
record ExactType(String measure, Argument argument, Operation operation) implements MeasureType {
  private static final BigInteger DECIMAL_LIMIT = BigInteger.TEN.pow(DataType.MAX_DECIMAL_DIGITS);

  enum Operation {
    COUNT,
    SUM,
    MIN,
    MAX
  }

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    ColumnVector values = argument.values().apply(rows);
    if (operation == Operation.COUNT) {
      long[] counts = new long[rows.size()];
      boolean[] nulls = values.nulls();
      for (int row = 0; row < counts.length; row++) {
        counts[row] = nulls[row] ? 0 : 1;
      }
      return new ExactColumn(this, counts, null, false);
    }
    return ExactColumn.of(
        this,
        Arrays.copyOf(values.low(), rows.size()),
        values.high().length == 0 ? null : values.high(),
        values.nulls());
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return ExactColumn.read(this, in, cells);
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    double countBytes = Math.log1p(rowsPerCell) / Math.log(256);
    double valueBytes = argument.type().isFloatingPoint() ? Double.BYTES : 2;
    return switch (operation) {
      case COUNT -> countBytes + 0.1;
      case SUM -> countBytes + valueBytes;
      case MIN, MAX -> valueBytes;
    };
  }

  Object box(long high, long low) {
    DataType type = operation == Operation.COUNT ? DataType.BIGINT : argument.type();
    if (type.kind() == DataType.Kind.DECIMAL) {
      return high == low >> 63
          ? BigDecimal.valueOf(low, type.scale())
          : new BigDecimal(ColumnVector.toBigInteger(high, low), type.scale());
    }
    if (high != low >> 63) {
      // Only a query's partial sums get here. The query checks the final total itself.
      return new BigDecimal(ColumnVector.toBigInteger(high, low));
    }
    return type.isFloatingPoint() ? (Object) ColumnVector.fromSortableBits(low) : (Object) low;
  }

  /** Checks a total that is too large for one long. */
  void checkWide(BigInteger total) {
    if (argument.type().kind() != DataType.Kind.DECIMAL
        || total.abs().compareTo(DECIMAL_LIMIT) >= 0) {
      throw overflow(total);
    }
  }

  InvalidInputException overflow(BigInteger total) {
    boolean decimal = argument.type().kind() == DataType.Kind.DECIMAL;
    return new InvalidInputException(
        "The sum of %s in measure %s overflows: it reaches %s, which is more than %s can hold. Correct the rows, or make the column %s."
            .formatted(
                argument.label(),
                measure,
                new BigDecimal(total, argument.type().scale()).toPlainString(),
                decimal ? "38 digits" : "BIGINT",
                decimal ? "a double" : "a decimal(38,0)"));
  }
}
