package io.kylinmr.query.runtime;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.query.api.UnanswerableException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Values as Calcite's generated code holds them: days for a date, milliseconds for a time. */
public final class CalciteValues {
  private CalciteValues() {}

  /**
   * From the boxed form of a {@link io.kylinmr.metadata.type.ColumnVector}, or a measure's state.
   */
  public static @Nullable Object of(@Nullable Object value, RelDataType type) {
    if (value == null) {
      return null;
    }
    return switch (type.getSqlTypeName()) {
      case TINYINT -> ((Number) value).byteValue();
      case SMALLINT -> ((Number) value).shortValue();
      case INTEGER -> ((Number) value).intValue();
      case BIGINT -> ((Number) value).longValue();
      case REAL -> ((Number) value).floatValue();
      case DECIMAL -> value instanceof Long whole ? BigDecimal.valueOf(whole) : value;
      case DATE -> (int) ((LocalDate) value).toEpochDay();
      case TIMESTAMP -> millisOf((LocalDateTime) value);
      case VARBINARY -> new ByteString(bytesOf((ByteBuffer) value));
      default -> value;
    };
  }

  private static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  static LocalDateTime timeOf(long millis) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  private static long millisOf(LocalDateTime time) {
    if (!time.equals(time.truncatedTo(ChronoUnit.MILLIS))) {
      // It quotes no value, since that may be of a hidden row or column.
      throw new UnanswerableException(
          "The query reads a timestamp that is finer than a millisecond, which queries cannot tell apart. Round that column in a view.");
    }
    return time.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  /** Whether a column's values compare with a constant's as plain numbers or as plain text. */
  public static boolean compareAlike(RelDataType column, RelDataType constant) {
    SqlTypeName name = column.getSqlTypeName();
    return (SqlTypeUtil.isExactNumeric(column) && SqlTypeUtil.isExactNumeric(constant))
        || (name == SqlTypeName.VARCHAR && SqlTypeUtil.isCharacter(constant))
        || (name == constant.getSqlTypeName()
            && (name == SqlTypeName.DATE || name == SqlTypeName.TIMESTAMP));
  }

  /** A literal's value, or null if it is NULL or of a rarer type. */
  public static @Nullable Object of(RexLiteral literal) {
    return switch (literal.getType().getSqlTypeName()) {
      case TINYINT -> literal.getValueAs(Byte.class);
      case SMALLINT -> literal.getValueAs(Short.class);
      case INTEGER, DATE -> literal.getValueAs(Integer.class);
      case BIGINT, TIMESTAMP -> literal.getValueAs(Long.class);
      case DECIMAL -> literal.getValueAs(BigDecimal.class);
      case CHAR, VARCHAR -> literal.getValueAs(String.class);
      default -> null;
    };
  }

  /** The text that the JDBC driver reads back as this value. */
  public static @Nullable String toText(@Nullable Object value, RelDataType type) {
    if (value == null) {
      return null;
    } else if (SqlTypeName.INTERVAL_TYPES.contains(type.getSqlTypeName())) {
      return IntervalFunctions.text(Long.parseLong(value.toString()), type.getSqlTypeName());
    }
    return switch (type.getSqlTypeName()) {
      case DECIMAL ->
          new BigDecimal(value.toString())
              .setScale(type.getScale(), RoundingMode.HALF_UP)
              .toPlainString();
      case DATE -> LocalDate.ofEpochDay(((Number) value).longValue()).toString();
      case TIME ->
          DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT)
              .format(LocalTime.ofSecondOfDay(((Number) value).longValue() / 1000));
      case TIMESTAMP -> Values.show(timeOf(((Number) value).longValue()));
      default -> value.toString();
    };
  }
}
