package io.kylinmr.source.files.parquet;

import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;

/**
 * A top-level field of a Parquet file.
 *
 * @param leaf the index of its chunk in each row group
 */
record StoredColumn(SchemaElement element, int leaf, Annotation annotation) {
  static final int INT96_BYTES = 12;

  /** The annotations that make a difference to Hive. */
  enum Kind {
    NONE,
    UNSIGNED,
    DECIMAL,
    DATE,
    TIMESTAMP,
    /** A nested field, or one with two annotations that disagree. */
    UNUSABLE
  }

  /**
   * What the stored values mean.
   *
   * @param scale the digits after the point of a decimal, or of a timestamp's seconds
   * @param instant whether a timestamp is in UTC, and not a clock's reading
   */
  record Annotation(Kind kind, int scale, boolean instant) {
    static Annotation of(Kind kind) {
      return new Annotation(kind, 0, false);
    }
  }

  static StoredColumn of(SchemaElement element, int leaf) {
    if (!element.isSetType() || element.repetition_type == FieldRepetitionType.REPEATED) {
      return new StoredColumn(element, leaf, Annotation.of(Kind.UNUSABLE));
    }
    Annotation older = converted(element);
    Annotation newer = element.isSetLogicalType() ? logical(element.logicalType) : older;
    boolean agree =
        !element.isSetConverted_type() || (older.kind == newer.kind && older.scale == newer.scale);
    return new StoredColumn(element, leaf, agree ? newer : Annotation.of(Kind.UNUSABLE));
  }

  private static Annotation converted(SchemaElement element) {
    if (!element.isSetConverted_type()) {
      return Annotation.of(Kind.NONE);
    }
    return switch (element.converted_type) {
      case UINT_8, UINT_16, UINT_32, UINT_64 -> Annotation.of(Kind.UNSIGNED);
      case DECIMAL -> new Annotation(Kind.DECIMAL, element.scale, false);
      case DATE -> Annotation.of(Kind.DATE);
      case TIMESTAMP_MILLIS -> new Annotation(Kind.TIMESTAMP, 3, true);
      case TIMESTAMP_MICROS -> new Annotation(Kind.TIMESTAMP, 6, true);
      default -> Annotation.of(Kind.NONE);
    };
  }

  private static Annotation logical(LogicalType type) {
    if (type.isSetDECIMAL()) {
      return new Annotation(Kind.DECIMAL, type.getDECIMAL().scale, false);
    } else if (type.isSetTIMESTAMP()) {
      TimeUnit unit = type.getTIMESTAMP().unit;
      int scale = unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9;
      return new Annotation(Kind.TIMESTAMP, scale, type.getTIMESTAMP().isAdjustedToUTC);
    } else if (type.isSetINTEGER() && !type.getINTEGER().isSigned) {
      return Annotation.of(Kind.UNSIGNED);
    }
    return Annotation.of(type.isSetDATE() ? Kind.DATE : Kind.NONE);
  }

  Type physical() {
    return element.type;
  }

  Kind kind() {
    return annotation.kind;
  }

  boolean isOptional() {
    return element.repetition_type == FieldRepetitionType.OPTIONAL;
  }

  boolean isInteger() {
    return physical() == Type.INT32 || physical() == Type.INT64;
  }

  boolean isBinary() {
    return physical() == Type.BYTE_ARRAY || physical() == Type.FIXED_LEN_BYTE_ARRAY;
  }

  /** Whether its values are decoded as runs of bytes, and not as longs. */
  boolean isInBytes() {
    return isBinary() || physical() == Type.INT96;
  }

  /** The bytes of each value; 0 where they vary or are packed. */
  int width() {
    return switch (physical()) {
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> INT96_BYTES;
      case FIXED_LEN_BYTE_ARRAY -> element.type_length;
      case BOOLEAN, BYTE_ARRAY -> 0;
    };
  }
}
