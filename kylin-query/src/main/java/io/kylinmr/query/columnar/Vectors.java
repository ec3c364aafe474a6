package io.kylinmr.query.columnar;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.dict.Dictionaries;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.columnar.Vector.Boxed;
import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.runtime.CalciteValues;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Makes vectors, with codes wherever the values allow it. */
public final class Vectors {
  private static final int NANOS_PER_MILLI = 1_000_000;

  private Vectors() {}

  /** Of values in Calcite's forms. It takes over the array. */
  public static Vector of(@Nullable Object[] values, RelDataType type) {
    NumberCoding coding = NumberCoding.of(type);
    if (coding == null) {
      return new Boxed(values);
    }
    long[] codes = new long[values.length];
    for (int row = 0; row < codes.length; row++) {
      Object value = values[row];
      codes[row] = value == null ? Vector.NULL : coding.encode(value);
      if (value != null && codes[row] == Vector.NULL) {
        return new Boxed(values);
      }
    }
    return new Coded(codes, coding);
  }

  /** Of a measure whose argument has the type {@code stored}. */
  public static Vector of(MeasureColumn measure, int cells, DataType stored, RelDataType type) {
    NumberCoding coding = NumberCoding.of(type);
    long[] codes = coding != null && coding.isThatOf(stored) ? measure.longs() : null;
    return coding != null && codes != null
        ? new Coded(codes, coding)
        : boxing(measure::state, cells, type);
  }

  /** Of a text column's ids, which it takes over. The dictionary must sort as UTF-16 does. */
  public static Vector of(long[] ids, int firstId, Dictionary dictionary) {
    return ofIds(ids, firstId, new Coding.Texts(dictionary, 0));
  }

  /** Whether a source column's longs are the codes of this type, unless one is that of NULL. */
  public static boolean areCodes(DataType stored, RelDataType type) {
    NumberCoding coding = NumberCoding.of(type);
    return coding != null && coding.isThatOf(stored) && stored.layout() == DataType.Layout.LONG;
  }

  /** It takes over the array. */
  public static Vector ofCodes(long[] codes, RelDataType type) {
    return new Coded(codes, requireNonNull(NumberCoding.of(type)));
  }

  private static Coded ofIds(long[] ids, int firstId, Coding coding) {
    for (int row = 0; row < ids.length; row++) {
      ids[row] = ids[row] < firstId ? Vector.NULL : ids[row] - firstId;
    }
    return new Coded(ids, coding);
  }

  /** Of the first rows of a source column. */
  public static Vector of(ColumnVector column, int rows, RelDataType type) {
    long[] codes = new long[rows];
    if (column.type().isText()) {
      Dictionary dictionary = Dictionaries.of(column, codes);
      if (dictionary.sortsAsUtf16()) {
        return ofIds(codes, 0, Coding.Texts.owning(dictionary));
      }
    }
    NumberCoding coding = NumberCoding.of(type);
    return coding != null && encode(column, coding, codes)
        ? new Coded(codes, coding)
        : boxing(column::get, rows, type);
  }

  /** False if some value has no code. */
  private static boolean encode(ColumnVector column, NumberCoding coding, long[] codes) {
    boolean times = column.type().kind() == DataType.Kind.TIMESTAMP;
    boolean fits = times || coding.isThatOf(column.type());
    boolean[] nulls = column.nulls();
    long[] low = column.low();
    long[] high = column.high();
    for (int row = 0; fits && row < codes.length; row++) {
      if (nulls[row]) {
        codes[row] = Vector.NULL;
      } else if (times) {
        codes[row] = Math.multiplyExact(high[row], 1000) + low[row] / NANOS_PER_MILLI;
        fits = low[row] % NANOS_PER_MILLI == 0;
      } else {
        codes[row] = low[row];
        fits = low[row] != Vector.NULL && (high.length == 0 || high[row] == low[row] >> 63);
      }
    }
    return fits;
  }

  /** Of values in the boxed forms of a {@link ColumnVector}, or states. */
  public static Vector boxing(IntFunction<@Nullable Object> source, int rows, RelDataType type) {
    @Nullable Object[] values = new Object[rows];
    Arrays.setAll(values, row -> CalciteValues.of(source.apply(row), type));
    return of(values, type);
  }

  public static Vector repeat(@Nullable Object value, int rows, RelDataType type) {
    Vector one = of(new @Nullable Object[] {value}, type);
    if (one instanceof Coded coded) {
      long[] codes = new long[rows];
      Arrays.fill(codes, coded.codes[0]);
      return new Coded(codes, coded.coding);
    }
    return value instanceof String
        ? new Coded(new long[rows], new Coding.Listed(new Object[] {value}))
        : one.select(new int[rows]);
  }

  /** Whether values of this type can be grouped and sorted by their codes. */
  static boolean isOrdered(RelDataType type) {
    return NumberCoding.of(type) != null
        || SqlTypeUtil.isString(type)
        || SqlTypeUtil.isInterval(type);
  }

  /** The rows of one or more vectors in turn. */
  static Vector concat(List<? extends Vector> parts, Run run) {
    if (parts.size() == 1) {
      return parts.get(0);
    } else if (parts.stream().allMatch(Coded.class::isInstance)) {
      return concat(Recoding.align(parts, run));
    }
    @Nullable Object[] values = new Object[parts.stream().mapToInt(Vector::size).sum()];
    int next = 0;
    for (Vector part : parts) {
      run.check();
      for (int row = 0; row < part.size(); row++) {
        values[next++] = part.get(row);
      }
    }
    return new Boxed(values);
  }

  /** They must have one coding. */
  static Coded concat(List<Coded> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : new Coded(
            Longs.concat(parts.stream().map(part -> part.codes).toArray(long[][]::new)),
            parts.get(0).coding);
  }
}
