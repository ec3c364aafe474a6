package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.type.DataType;
import java.util.Comparator;
import java.util.List;

/** The type of an expression, without its width. Mixing two gives the one that is listed later. */
public enum Family {
  NULL,
  BOOLEAN,
  INTEGER,
  DECIMAL,
  FLOAT,
  DOUBLE,
  INTERVAL,
  DATE,
  TIMESTAMP,
  TEXT,
  BINARY,
  /** An array, a map or a struct, which only Hive's own functions make and take. */
  COMPLEX;

  public static Family of(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BOOLEAN;
      case TINYINT, SMALLINT, INTEGER, BIGINT -> INTEGER;
      case DECIMAL -> DECIMAL;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case DATE -> DATE;
      case TIMESTAMP -> TIMESTAMP;
      case CHAR, VARCHAR, TIME -> TEXT;
      case BINARY -> BINARY;
    };
  }

  static Family widest(List<Expression> values) {
    return values.stream().map(Expression::type).max(Comparator.naturalOrder()).orElse(NULL);
  }

  public boolean isNumber() {
    return this == INTEGER || this == DECIMAL || this == FLOAT || this == DOUBLE;
  }

  public boolean isExact() {
    return this == INTEGER || this == DECIMAL;
  }

  public boolean isTime() {
    return this == DATE || this == TIMESTAMP;
  }
}
