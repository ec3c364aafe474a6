package io.kylinmr.metadata.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link RowBatch}. Hot loops use its arrays; everything else uses {@link #get} and
 * {@link #set}.
 *
 * <pre>
 * type              boxed as       arrays
 * integers          Long           low
 * boolean           Boolean        low: 0 or 1
 * date              LocalDate      low: days since 1970
 * float, double     Double         low: {@link #sortableBits}
 * decimal(18-, s)   BigDecimal     low: the unscaled value
 * decimal(19+, s)   BigDecimal     high, low: the unscaled value in 128 bits
 * timestamp         LocalDateTime  high: seconds since 1970; low: nanoseconds
 * text              String         bytes, start, length: UTF-8
 * binary            ByteBuffer     bytes, start, length
 * </pre>
 *
 * <p>{@link #nulls} is always filled in. Under a NULL the other arrays hold anything.
 */
public final class ColumnVector {
  private final DataType type;
  private final boolean[] nulls;
  private final long[] low;
  private final long[] high;
  private final byte[][] bytes;
  private final int[] start;
  private final int[] length;
  private long @Nullable [] dictionaryIndexes;

  public ColumnVector(DataType type, int capacity) {
    this.type = type;
    int texts = type.layout() == DataType.Layout.BYTES ? capacity : 0;
    nulls = new boolean[capacity];
    low = new long[capacity - texts];
    high = new long[type.layout() == DataType.Layout.WIDE ? capacity : 0];
    bytes = new byte[texts][];
    start = new int[texts];
    length = new int[texts];
  }

  /** A vector of one row. */
  public static ColumnVector of(DataType type, @Nullable Object value) {
    ColumnVector vector = new ColumnVector(type, 1);
    vector.set(0, value);
    return vector;
  }

  /** A long that sorts as the number does. As in SQL, both zeros are equal, and so are all NaNs. */
  public static long sortableBits(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  public static double fromSortableBits(long bits) {
    return Double.longBitsToDouble(bits ^ ((bits >> 63) & Long.MAX_VALUE));
  }

  /** The signed 128-bit integer with these halves. */
  public static BigInteger toBigInteger(long high, long low) {
    return high == low >> 63
        ? BigInteger.valueOf(low)
        : new BigInteger(ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array());
  }

  public DataType type() {
    return type;
  }

  public boolean[] nulls() {
    return nulls;
  }

  public long[] low() {
    return low;
  }

  public long[] high() {
    return high;
  }

  public byte[][] bytes() {
    return bytes;
  }

  public int[] start() {
    return start;
  }

  public int[] length() {
    return length;
  }

  /**
   * Each row's index in the column's dictionary, or -1 for NULL, if its reader knows them. The
   * other arrays may then be left unfilled.
   */
  public long @Nullable [] dictionaryIndexes() {
    return dictionaryIndexes;
  }

  /** Gives the vector {@link #dictionaryIndexes}, for its reader to fill from now on. */
  public long[] withDictionaryIndexes() {
    dictionaryIndexes = new long[nulls.length];
    return dictionaryIndexes;
  }

  /** Fills a vector of the same type and capacity. Texts are shared. */
  public void copyTo(ColumnVector other) {
    System.arraycopy(nulls, 0, other.nulls, 0, nulls.length);
    System.arraycopy(low, 0, other.low, 0, low.length);
    System.arraycopy(high, 0, other.high, 0, high.length);
    System.arraycopy(bytes, 0, other.bytes, 0, bytes.length);
    System.arraycopy(start, 0, other.start, 0, start.length);
    System.arraycopy(length, 0, other.length, 0, length.length);
  }

  /** Moves some rows, which must be in ascending order, to the front. */
  void keep(int[] rows, int count) {
    for (int row = 0; row < count; row++) {
      nulls[row] = nulls[rows[row]];
    }
    for (int row = 0; row < count && low.length > 0; row++) {
      low[row] = low[rows[row]];
    }
    for (int row = 0; row < count && high.length > 0; row++) {
      high[row] = high[rows[row]];
    }
    for (int row = 0; row < count && bytes.length > 0; row++) {
      bytes[row] = bytes[rows[row]];
      start[row] = start[rows[row]];
      length[row] = length[rows[row]];
    }
  }

  /** Sets to NULL the rows that hold one of these texts. */
  public void nullify(List<String> texts, int rows) {
    for (int i = 0; i < texts.size() && type.isText(); i++) {
      byte[] text = texts.get(i).getBytes(UTF_8);
      for (int row = 0; row < rows; row++) {
        nulls[row] =
            nulls[row]
                || Arrays.equals(
                    bytes[row], start[row], start[row] + length[row], text, 0, text.length);
      }
    }
  }

  public boolean hasNulls(int rows) {
    // Each flag is compared with the next, which the library does eight at a time.
    return rows > 0 && (nulls[0] || !Arrays.equals(nulls, 0, rows - 1, nulls, 1, rows));
  }

  public @Nullable Object get(int row) {
    if (nulls[row]) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> low[row] != 0;
      case TINYINT, SMALLINT, INTEGER, BIGINT -> low[row];
      case FLOAT, DOUBLE -> fromSortableBits(low[row]);
      case DECIMAL ->
          high.length == 0
              ? BigDecimal.valueOf(low[row], type.scale())
              : new BigDecimal(toBigInteger(high[row], low[row]), type.scale());
      case DATE -> LocalDate.ofEpochDay(low[row]);
      case TIMESTAMP -> LocalDateTime.ofEpochSecond(high[row], (int) low[row], ZoneOffset.UTC);
      case CHAR, VARCHAR, TIME -> new String(bytes[row], start[row], length[row], UTF_8);
      case BINARY ->
          ByteBuffer.wrap(Arrays.copyOfRange(bytes[row], start[row], start[row] + length[row]));
    };
  }

  /** Takes the boxed forms above, and any {@link Number} for an integer, float or double. */
  public void set(int row, @Nullable Object value) {
    nulls[row] = value == null;
    if (value == null) {
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> low[row] = (Boolean) value ? 1 : 0;
      case TINYINT, SMALLINT, INTEGER, BIGINT -> low[row] = ((Number) value).longValue();
      case FLOAT, DOUBLE -> low[row] = sortableBits(((Number) value).doubleValue());
      case DECIMAL -> setUnscaled(row, ((BigDecimal) value).setScale(type.scale()).unscaledValue());
      case DATE -> low[row] = ((LocalDate) value).toEpochDay();
      case TIMESTAMP -> {
        high[row] = ((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC);
        low[row] = ((LocalDateTime) value).get(ChronoField.NANO_OF_SECOND);
      }
      case CHAR, VARCHAR, TIME -> setBytes(row, ((String) value).getBytes(UTF_8));
      case BINARY -> {
        byte[] copy = new byte[((ByteBuffer) value).remaining()];
        ((ByteBuffer) value).duplicate().get(copy);
        setBytes(row, copy);
      }
    }
  }

  private void setUnscaled(int row, BigInteger unscaled) {
    if (high.length == 0) {
      low[row] = unscaled.longValueExact();
    } else {
      low[row] = unscaled.longValue();
      high[row] = unscaled.shiftRight(Long.SIZE).longValueExact();
    }
  }

  private void setBytes(int row, byte[] value) {
    bytes[row] = value;
    start[row] = 0;
    length[row] = value.length;
  }
}
