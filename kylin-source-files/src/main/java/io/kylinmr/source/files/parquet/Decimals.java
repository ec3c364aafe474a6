package io.kylinmr.source.files.parquet;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Gives decimals and integers a column's scale. Only rounding or rescaling past a long is boxed.
 */
final class Decimals implements Conversion {
  private static final int WIDE_BYTES = 2 * Long.BYTES;

  private final DataType type;
  private final boolean inBytes;
  private final int scale;
  private final long factor;

  /** A value under this size fits the column, and a long, once it is multiplied by the factor. */
  private final long limit;

  /** A value whose high half is under this size fits the column as it is. */
  private final long highLimit;

  Decimals(StoredColumn stored, DataType type) {
    this.type = type;
    inBytes = stored.isInBytes();
    scale = stored.annotation().scale();
    int added = type.scale() - scale;
    int digits = Math.min(type.precision(), DataType.DIGITS_IN_A_LONG) - added;
    boolean quick = added >= 0 && digits >= 0;
    factor = quick ? LongMath.pow(10, added) : 0;
    limit = quick ? LongMath.pow(10, digits) : 0;
    highLimit =
        added == 0 ? BigInteger.TEN.pow(type.precision()).shiftRight(Long.SIZE).longValue() : 0;
  }

  @Override
  public void apply(ColumnVector raw, ColumnVector to, int count) {
    for (int row = 0; row < count; row++) {
      if (inBytes) {
        setBytes(raw.bytes()[row], raw.start()[row], raw.length()[row], to, row);
      } else {
        set(raw.low()[row] >> 63, raw.low()[row], to, row);
      }
    }
  }

  private void setBytes(byte[] bytes, int start, int length, ColumnVector to, int row) {
    if (length == 0 || length > WIDE_BYTES) {
      setBoxed(new BigInteger(bytes, start, length), to, row);
      return;
    }
    long low = bytes[start];
    long high = low >> 63;
    for (int at = start + 1; at < start + length; at++) {
      high = (high << Byte.SIZE) | (low >>> (Long.SIZE - Byte.SIZE));
      low = (low << Byte.SIZE) | (bytes[at] & 0xFF);
    }
    set(high, low, to, row);
  }

  private void set(long high, long low, ColumnVector to, int row) {
    if (high == low >> 63 && low > -limit && low < limit) {
      to.low()[row] = low * factor;
    } else if (high > -highLimit && high < highLimit) {
      to.low()[row] = low;
    } else {
      setBoxed(ColumnVector.toBigInteger(high, low), to, row);
      return;
    }
    if (to.high().length > 0) {
      to.high()[row] = high;
    }
  }

  private void setBoxed(BigInteger unscaled, ColumnVector to, int row) {
    BigDecimal value = new BigDecimal(unscaled, scale).setScale(type.scale(), RoundingMode.HALF_UP);
    to.set(row, value.precision() <= type.precision() ? value : null);
  }
}
