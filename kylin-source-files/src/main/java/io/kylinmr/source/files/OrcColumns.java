package io.kylinmr.source.files;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.orc.TypeDescription;

/** Copies ORC's column vectors into ours. Only a decimal of over 18 digits makes an object. */
final class OrcColumns {
  private OrcColumns() {}

  static boolean canCopy(TypeDescription from, DataType to) {
    return switch (from.getCategory()) {
      case BOOLEAN -> to.kind() == DataType.Kind.BOOLEAN;
      case BYTE, SHORT, INT, LONG -> to.isInteger();
      case FLOAT, DOUBLE -> to.isFloatingPoint();
      case DECIMAL ->
          to.kind() == DataType.Kind.DECIMAL
              && from.getScale() == to.scale()
              && from.getPrecision() == to.precision();
      case STRING, CHAR, VARCHAR -> to.isText();
      case BINARY -> to.kind() == DataType.Kind.BINARY;
      case DATE -> to.kind() == DataType.Kind.DATE;
      case TIMESTAMP -> to.kind() == DataType.Kind.TIMESTAMP;
      default -> false;
    };
  }

  static void copy(
      org.apache.hadoop.hive.ql.exec.vector.ColumnVector from, ColumnVector to, int rows) {
    // A repeating vector holds its one value in the first row.
    int stored = from.isRepeating ? 1 : rows;
    if (from.noNulls) {
      Arrays.fill(to.nulls(), 0, stored, false);
    } else {
      System.arraycopy(from.isNull, 0, to.nulls(), 0, stored);
    }
    if (from instanceof LongColumnVector longs) {
      // Dates, booleans and short decimals too.
      System.arraycopy(longs.vector, 0, to.low(), 0, stored);
    } else if (from instanceof BytesColumnVector bytes) {
      System.arraycopy(bytes.vector, 0, to.bytes(), 0, stored);
      System.arraycopy(bytes.start, 0, to.start(), 0, stored);
      System.arraycopy(bytes.length, 0, to.length(), 0, stored);
    } else if (from instanceof DoubleColumnVector doubles) {
      copyDoubles(doubles.vector, to.low(), stored);
    } else if (from instanceof DecimalColumnVector decimals) {
      copyDecimals(decimals.vector, to, stored);
    } else {
      copyTimestamps((TimestampColumnVector) from, to.high(), to.low(), stored);
    }
    if (from.isRepeating) {
      repeatFirstRow(to, rows);
    }
  }

  private static void copyDoubles(double[] from, long[] to, int rows) {
    for (int row = 0; row < rows; row++) {
      to[row] = ColumnVector.sortableBits(from[row]);
    }
  }

  private static void copyDecimals(HiveDecimalWritable[] from, ColumnVector to, int rows) {
    int scale = to.type().scale();
    boolean[] nulls = to.nulls();
    long[] low = to.low();
    long[] high = to.high();
    for (int row = 0; row < rows; row++) {
      if (nulls[row]) {
        continue;
      }
      HiveDecimalWritable value = from[row];
      if (value.precision() - value.scale() + scale <= DataType.DIGITS_IN_A_LONG) {
        low[row] = value.serialize64(scale);
        high[row] = low[row] >> 63;
      } else {
        to.set(row, value.getHiveDecimal().bigDecimalValue());
      }
    }
  }

  private static void copyTimestamps(
      TimestampColumnVector from, long[] seconds, long[] nanos, int rows) {
    for (int row = 0; row < rows; row++) {
      seconds[row] = LastSecondOf1969.restore(Math.floorDiv(from.time[row], 1000));
      nanos[row] = from.nanos[row];
    }
  }

  static void repeatFirstRow(ColumnVector column, int rows) {
    Arrays.fill(column.nulls(), 1, rows, column.nulls()[0]);
    DataType.Layout layout = column.type().layout();
    if (layout == DataType.Layout.BYTES) {
      Arrays.fill(column.bytes(), 1, rows, column.bytes()[0]);
      Arrays.fill(column.start(), 1, rows, column.start()[0]);
      Arrays.fill(column.length(), 1, rows, column.length()[0]);
    } else {
      Arrays.fill(column.low(), 1, rows, column.low()[0]);
    }
    if (layout == DataType.Layout.WIDE) {
      Arrays.fill(column.high(), 1, rows, column.high()[0]);
    }
  }
}
