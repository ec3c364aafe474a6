package io.kylinmr.imports;

import com.google.common.primitives.UnsignedLong;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.DataType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * How to read a column of a Parquet file.
 *
 * @param type holds every value
 * @param decoder gives the reader's present value: a Float, bytes for text, or as {@link
 *     ColumnParser} does
 */
record ParquetField(PrimitiveType stored, DataType type, Function<ColumnReader, Object> decoder) {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  /** Empty for what no table can hold: lists, maps, structs, intervals and geometries. */
  static Optional<ParquetField> of(Type field) {
    if (!field.isPrimitive() || field.isRepetition(Type.Repetition.REPEATED)) {
      return Optional.empty();
    }
    PrimitiveType stored = field.asPrimitiveType();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return Optional.ofNullable(logical == null ? plain(stored) : annotated(stored, logical));
  }

  /** Whether its values are points in time, and not a clock's readings. */
  boolean isInstant() {
    return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96
        || (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp
            && timestamp.isAdjustedToUTC());
  }

  ParquetField then(UnaryOperator<Object> correction) {
    return new ParquetField(stored, type, decoder.andThen(correction));
  }

  private static ParquetField plain(PrimitiveType stored) {
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> as(stored, Kind.BOOLEAN, ColumnReader::getBoolean);
      case INT32 -> as(stored, Kind.INTEGER, ParquetField::whole);
      case INT64 -> as(stored, Kind.BIGINT, ParquetField::whole);
      case INT96 -> as(stored, Kind.TIMESTAMP, ParquetField::julianTimestamp);
      case FLOAT -> as(stored, Kind.FLOAT, ColumnReader::getFloat);
      case DOUBLE -> as(stored, Kind.DOUBLE, ColumnReader::getDouble);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> as(stored, Kind.BINARY, ParquetField::bytes);
    };
  }

  private static @Nullable ParquetField annotated(
      PrimitiveType stored, LogicalTypeAnnotation logical) {
    if (logical instanceof StringLogicalTypeAnnotation
        || logical instanceof EnumLogicalTypeAnnotation
        || logical instanceof JsonLogicalTypeAnnotation) {
      return new ParquetField(stored, ColumnInference.TEXT, ParquetField::bytes);
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return new ParquetField(stored, ColumnInference.TEXT, ParquetField::uuid);
    } else if (logical instanceof UnknownLogicalTypeAnnotation) {
      // Arrow's type for a column of nothing but NULLs.
      return new ParquetField(stored, ColumnInference.TEXT, plain(stored).decoder());
    } else if (logical instanceof Float16LogicalTypeAnnotation) {
      return as(stored, Kind.FLOAT, ParquetField::halfFloat);
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      return integer(stored, integer.getBitWidth(), integer.isSigned());
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(stored, decimal.getPrecision(), decimal.getScale());
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return as(stored, Kind.DATE, reader -> LocalDate.ofEpochDay(whole(reader)));
    } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      ChronoUnit unit = unit(timestamp.getUnit());
      return as(stored, Kind.TIMESTAMP, reader -> EPOCH.plus(whole(reader), unit));
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      ChronoUnit unit = unit(time.getUnit());
      return as(stored, Kind.TIME, reader -> timeOfDay(Duration.of(whole(reader), unit)));
    }
    return null;
  }

  private static ParquetField as(
      PrimitiveType stored, Kind kind, Function<ColumnReader, Object> decoder) {
    return new ParquetField(stored, DataType.of(kind), decoder);
  }

  /** An unsigned one needs the next wider type. */
  private static ParquetField integer(PrimitiveType stored, int bits, boolean signed) {
    if (!signed && bits == Long.SIZE) {
      return new ParquetField(
          stored,
          DataType.decimal(20, 0),
          reader -> new BigDecimal(UnsignedLong.fromLongBits(reader.getLong()).bigIntegerValue()));
    }
    Kind kind =
        switch (signed ? bits : 2 * bits) {
          case Byte.SIZE -> Kind.TINYINT;
          case Short.SIZE -> Kind.SMALLINT;
          case Integer.SIZE -> Kind.INTEGER;
          default -> Kind.BIGINT;
        };
    return as(
        stored,
        kind,
        reader -> signed ? whole(reader) : Integer.toUnsignedLong(reader.getInteger()));
  }

  private static ParquetField decimal(PrimitiveType stored, int precision, int scale) {
    boolean inBytes =
        stored.getPrimitiveTypeName() != PrimitiveTypeName.INT32
            && stored.getPrimitiveTypeName() != PrimitiveTypeName.INT64;
    return new ParquetField(
        stored,
        precision > DataType.MAX_DECIMAL_DIGITS
            ? ColumnInference.TEXT
            : DataType.decimal(precision, scale),
        reader ->
            inBytes
                ? new BigDecimal(new BigInteger(bytes(reader)), scale)
                : BigDecimal.valueOf(whole(reader), scale));
  }

  private static ChronoUnit unit(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> ChronoUnit.MILLIS;
      case MICROS -> ChronoUnit.MICROS;
      case NANOS -> ChronoUnit.NANOS;
    };
  }

  private static long whole(ColumnReader reader) {
    return reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()
            == PrimitiveTypeName.INT32
        ? reader.getInteger()
        : reader.getLong();
  }

  private static byte[] bytes(ColumnReader reader) {
    return reader.getBinary().getBytes();
  }

  /** A sign, 5 bits of exponent and 10 of fraction. A float holds each exactly. */
  private static float halfFloat(ColumnReader reader) {
    short bits = ByteBuffer.wrap(bytes(reader)).order(ByteOrder.LITTLE_ENDIAN).getShort();
    int exponent = (bits >> 10) & 0x1F;
    int fraction = bits & 0x3FF;
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1F -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (0x400 + fraction), exponent - 25);
        };
    return bits < 0 ? -size : size;
  }

  private static String uuid(ColumnReader reader) {
    ByteBuffer bytes = ByteBuffer.wrap(bytes(reader));
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }

  /** The nanoseconds of the day, then the Julian day. */
  private static LocalDateTime julianTimestamp(ColumnReader reader) {
    ByteBuffer bytes = ByteBuffer.wrap(bytes(reader)).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = bytes.getLong();
    return EPOCH.with(JulianFields.JULIAN_DAY, bytes.getInt()).plusNanos(nanos);
  }

  private static String timeOfDay(Duration sinceMidnight) {
    return sinceMidnight.equals(Duration.ofDays(1))
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(sinceMidnight.toNanos()));
  }
}
