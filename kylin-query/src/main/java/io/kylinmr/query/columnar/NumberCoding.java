package io.kylinmr.query.columnar;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Codes that are the values: unscaled numbers, days, milliseconds, 0 and 1, or the sortable bits of
 * doubles.
 */
record NumberCoding(SqlTypeName type, int scale) implements Coding {
  static final NumberCoding BOOLEAN = new NumberCoding(SqlTypeName.BOOLEAN, 0);
  static final NumberCoding BIGINT = new NumberCoding(SqlTypeName.BIGINT, 0);
  static final NumberCoding DOUBLE = new NumberCoding(SqlTypeName.DOUBLE, 0);

  /** Every number of so many digits fits a long. */
  static final int DIGITS = 18;

  /** Null for a type whose values are no numbers. */
  static @Nullable NumberCoding of(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    return switch (name) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, REAL, DATE, TIME, TIMESTAMP ->
          new NumberCoding(name, 0);
      case FLOAT, DOUBLE -> DOUBLE;
      case DECIMAL -> type.getScale() < 0 ? null : new NumberCoding(name, type.getScale());
      default -> null;
    };
  }

  boolean isExact() {
    return SqlTypeName.EXACT_TYPES.contains(type);
  }

  /** Whether the longs in which a column or a measure of this type is stored are already codes. */
  boolean isThatOf(DataType stored) {
    return switch (stored.kind()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> isExact() && scale == 0;
      case DECIMAL -> type == SqlTypeName.DECIMAL && scale == stored.scale();
      case FLOAT -> type == SqlTypeName.DOUBLE || type == SqlTypeName.REAL;
      case DOUBLE -> type == SqlTypeName.DOUBLE;
      case BOOLEAN -> type == SqlTypeName.BOOLEAN;
      case DATE -> type == SqlTypeName.DATE;
      default -> false;
    };
  }

  /** {@link Vector#NULL} for a value that no code would give back. */
  long encode(Object value) {
    if (value instanceof BigDecimal exact) {
      boolean fits =
          type == SqlTypeName.DECIMAL
              && exact.scale() <= scale
              && exact.precision() - exact.scale() + scale <= DIGITS;
      return fits ? exact.movePointRight(scale).longValueExact() : Vector.NULL;
    } else if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      long code = ColumnVector.sortableBits(number);
      boolean fits = type == (value instanceof Float ? SqlTypeName.REAL : SqlTypeName.DOUBLE);
      return fits && Double.compare(number, number + 0.0) == 0 ? code : Vector.NULL;
    } else if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    boolean whole = scale == 0 && type != SqlTypeName.REAL && type != SqlTypeName.DOUBLE;
    return whole && value instanceof Number number ? number.longValue() : Vector.NULL;
  }

  @Override
  public Object decode(long code) {
    return switch (type) {
      case BOOLEAN -> code != 0;
      case TINYINT -> (byte) code;
      case SMALLINT -> (short) code;
      case INTEGER, DATE, TIME -> (int) code;
      case DECIMAL -> BigDecimal.valueOf(code, scale);
      case REAL -> (float) ColumnVector.fromSortableBits(code);
      case DOUBLE -> ColumnVector.fromSortableBits(code);
      default -> code;
    };
  }

  @Override
  public long memoryBytes(int rows) {
    return 0;
  }

  @Override
  public long pinnedBytes() {
    return 0;
  }
}
