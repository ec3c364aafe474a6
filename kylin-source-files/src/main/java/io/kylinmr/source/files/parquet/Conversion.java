package io.kylinmr.source.files.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.parquet.StoredColumn.Kind;
import java.util.Optional;
import org.apache.hadoop.hive.common.type.CalendarUtils;
import org.apache.hadoop.hive.common.type.HiveBaseChar;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Turns stored values into those of a table's column. One that does not fit is NULL. */
@FunctionalInterface
interface Conversion {
  /** The day since 1970 from which the old calendar is the Gregorian one: 1582-10-15. */
  int FIRST_GREGORIAN_DAY = -141_427;

  /** None of the rows of {@code to} is marked as NULL yet. */
  void apply(ColumnVector raw, ColumnVector to, int count);

  /** Empty for the conversions that are left to Hive. */
  static Optional<Conversion> of(StoredColumn stored, TableColumn column, ParquetFile file) {
    return Optional.ofNullable(stored.kind() == Kind.UNUSABLE ? null : find(stored, column, file));
  }

  private static @Nullable Conversion find(
      StoredColumn stored, TableColumn column, ParquetFile file) {
    Kind kind = stored.kind();
    boolean whole = stored.isInteger() && (kind == Kind.NONE || kind == Kind.UNSIGNED);
    DataType type = column.type();
    Conversion conversion =
        switch (type.kind()) {
          case BOOLEAN -> stored.physical() == Type.BOOLEAN ? between(0, 1) : null;
          case TINYINT, SMALLINT, INTEGER, BIGINT ->
              whole || (kind == Kind.TIMESTAMP && type.equals(DataType.BIGINT))
                  ? between(-1 - largest(type), largest(type))
                  : null;
          case FLOAT, DOUBLE -> whole || kind == Kind.NONE ? floating(stored, type) : null;
          case DECIMAL -> whole || kind == Kind.DECIMAL ? new Decimals(stored, type) : null;
          case CHAR, VARCHAR, TIME, BINARY ->
              stored.isBinary() && kind == Kind.NONE ? text(column) : null;
          case DATE -> kind == Kind.DATE ? dates(file.hasProlepticDates()) : null;
          case TIMESTAMP ->
              stored.physical() == Type.INT96 || kind == Kind.TIMESTAMP
                  ? new Timestamps(stored, file)
                  : null;
        };
    return conversion != null && kind == Kind.UNSIGNED ? notNegative(conversion) : conversion;
  }

  static long largest(DataType integer) {
    return switch (integer.kind()) {
      case TINYINT -> Byte.MAX_VALUE;
      case SMALLINT -> Short.MAX_VALUE;
      case INTEGER -> Integer.MAX_VALUE;
      default -> Long.MAX_VALUE;
    };
  }

  private static Conversion between(long least, long most) {
    return (raw, to, count) -> {
      long[] values = raw.low();
      boolean[] nulls = to.nulls();
      System.arraycopy(values, 0, to.low(), 0, count);
      for (int i = 0; i < count; i++) {
        nulls[i] = values[i] < least || values[i] > most;
      }
    };
  }

  /** To Hive, an unsigned value with its highest bit set is NULL, however wide the column. */
  private static Conversion notNegative(Conversion signed) {
    return (raw, to, count) -> {
      signed.apply(raw, to, count);
      for (int i = 0; i < count; i++) {
        to.nulls()[i] |= raw.low()[i] < 0;
      }
    };
  }

  private static @Nullable Conversion floating(StoredColumn stored, DataType type) {
    Type physical = stored.physical();
    boolean wide = type.equals(DataType.DOUBLE);
    if (!stored.isInteger() && physical != Type.FLOAT && !(physical == Type.DOUBLE && wide)) {
      return null;
    }
    return (raw, to, count) -> {
      long[] from = raw.low();
      long[] bits = to.low();
      for (int i = 0; i < count; i++) {
        double value;
        if (physical == Type.DOUBLE) {
          value = Double.longBitsToDouble(from[i]);
        } else if (physical == Type.FLOAT) {
          value = Float.intBitsToFloat((int) from[i]);
        } else {
          // Hive takes an INT32 through a float even on its way to a double.
          value = wide && physical == Type.INT64 ? (double) from[i] : (double) (float) from[i];
        }
        bits[i] = ColumnVector.sortableBits(value);
      }
    };
  }

  private static Conversion dates(boolean proleptic) {
    return (raw, to, count) -> {
      long[] from = raw.low();
      long[] days = to.low();
      for (int i = 0; i < count; i++) {
        days[i] =
            proleptic || from[i] >= FIRST_GREGORIAN_DAY
                ? from[i]
                : CalendarUtils.convertDateToProleptic((int) from[i]);
      }
    };
  }

  private static Conversion text(TableColumn column) {
    int most = column.maxLength();
    boolean padded = column.type().kind() == DataType.Kind.CHAR;
    return (raw, to, count) -> {
      System.arraycopy(raw.bytes(), 0, to.bytes(), 0, count);
      System.arraycopy(raw.start(), 0, to.start(), 0, count);
      System.arraycopy(raw.length(), 0, to.length(), 0, count);
      for (int i = 0; i < count && most < Integer.MAX_VALUE; i++) {
        fit(to, i, most, padded);
      }
    };
  }

  private static void fit(ColumnVector texts, int row, int most, boolean padded) {
    int[] lengths = texts.length();
    byte[] bytes = texts.bytes()[row];
    int start = texts.start()[row];
    int signs = 0;
    for (int at = start; at < start + lengths[row]; at++) {
      signs |= bytes[at];
    }
    if (signs >= 0) {
      lengths[row] = Math.min(lengths[row], most);
    } else {
      texts.set(
          row, HiveBaseChar.enforceMaxLength(new String(bytes, start, lengths[row], UTF_8), most));
    }
    while (padded
        && lengths[row] > 0
        && texts.bytes()[row][texts.start()[row] + lengths[row] - 1] == ' ') {
      lengths[row]--;
    }
  }
}
