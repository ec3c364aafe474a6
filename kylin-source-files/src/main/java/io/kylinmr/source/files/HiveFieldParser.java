package io.kylinmr.source.files;

import io.kylinmr.metadata.type.DataType;
import org.apache.hadoop.hive.serde2.lazy.ByteArrayRef;
import org.apache.hadoop.hive.serde2.lazy.LazyFactory;
import org.apache.hadoop.hive.serde2.lazy.LazyPrimitive;
import org.apache.hadoop.hive.serde2.lazy.objectinspector.primitive.LazyPrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.jspecify.annotations.Nullable;

/** Hive's own parser of one type's fields in a text file, under its default settings. */
final class HiveFieldParser {
  private final PrimitiveObjectInspector inspector;
  private final LazyPrimitive<?, ?> lazy;
  private final ByteArrayRef bytes = new ByteArrayRef();

  HiveFieldParser(String hiveType) {
    inspector =
        LazyPrimitiveObjectInspectorFactory.getLazyObjectInspector(
            TypeInfoFactory.getPrimitiveTypeInfo(hiveType), false, (byte) 0);
    lazy = LazyFactory.createLazyPrimitiveClass(inspector);
  }

  /** The boxed value, or null for a text that is none. */
  @Nullable Object parse(byte[] text, int start, int end, DataType type) {
    bytes.setData(text);
    lazy.init(bytes, start, end - start);
    Object value = lazy.getObject() == null ? null : inspector.getPrimitiveJavaObject(lazy);
    return value == null ? null : HiveValues.convert(value, type);
  }
}
