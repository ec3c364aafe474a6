package io.kylinmr.source.files;

import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.hadoop.hive.common.type.Date;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.jspecify.annotations.Nullable;

/** Hive's Java objects as ours. */
public final class HiveValues {
  private HiveValues() {}

  /** A partition's value, from the text in its name. One that Hive cannot convert is NULL. */
  public static @Nullable Object ofPartition(String text, String hiveType, DataType type) {
    PrimitiveObjectInspector inspector =
        PrimitiveObjectInspectorFactory.getPrimitiveWritableObjectInspector(
            TypeInfoFactory.getPrimitiveTypeInfo(hiveType));
    Object writable =
        ObjectInspectorConverters.getConverter(
                PrimitiveObjectInspectorFactory.javaStringObjectInspector, inspector)
            .convert(text);
    Object value = writable == null ? null : inspector.getPrimitiveJavaObject(writable);
    return value == null ? null : convert(value, type);
  }

  /** Widens where the table's type is the narrower one. */
  public static Object convert(Object value, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> value;
      case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE ->
          value instanceof HiveDecimal decimal ? decimal.bigDecimalValue() : value;
      case DECIMAL ->
          value instanceof HiveDecimal decimal
              ? decimal.bigDecimalValue()
              : BigDecimal.valueOf(((Number) value).longValue());
      case CHAR, VARCHAR, TIME ->
          value instanceof HiveChar padded ? padded.getStrippedValue() : value.toString();
      case BINARY -> ByteBuffer.wrap((byte[]) value);
      case DATE -> LocalDate.ofEpochDay(((Date) value).toEpochDay());
      case TIMESTAMP ->
          value instanceof Timestamp time
              ? LocalDateTime.ofEpochSecond(
                  LastSecondOf1969.restore(time.toEpochSecond()), time.getNanos(), ZoneOffset.UTC)
              : LocalDate.ofEpochDay(((Date) value).toEpochDay()).atStartOfDay();
    };
  }
}
