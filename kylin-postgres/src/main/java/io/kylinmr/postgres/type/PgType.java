package io.kylinmr.postgres.type;

import java.sql.JDBCType;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that columns and parameters can have, under PostgreSQL's own numbers. */
public enum PgType {
  BOOL(16, "boolean", 1),
  BYTEA(17, "bytea", -1),
  CHAR(18, "\"char\"", 1),
  NAME(19, "name", 64),
  INT8(20, "bigint", 8),
  INT2(21, "smallint", 2),
  INT2VECTOR(22, "int2vector", -1),
  INT4(23, "integer", 4),
  REGPROC(24, "regproc", 4),
  TEXT(25, "text", -1),
  OID(26, "oid", 4),
  OIDVECTOR(30, "oidvector", -1),
  JSON(114, "json", -1),
  FLOAT4(700, "real", 4),
  FLOAT8(701, "double precision", 8),
  /** Also that of a parameter whose type the client left open. */
  UNKNOWN(705, "unknown", -2),
  BPCHAR(1042, "character", -1),
  VARCHAR(1043, "character varying", -1),
  DATE(1082, "date", 4),
  TIME(1083, "time without time zone", 8),
  TIMESTAMP(1114, "timestamp without time zone", 8),
  TIMESTAMPTZ(1184, "timestamp with time zone", 8),
  NUMERIC(1700, "numeric", -1),
  REGCLASS(2205, "regclass", 4),
  REGTYPE(2206, "regtype", 4),
  RECORD(2249, "record", -1),
  REGNAMESPACE(4089, "regnamespace", 4),
  REGROLE(4096, "regrole", 4),
  BOOL_ARRAY(1000, BOOL),
  CHAR_ARRAY(1002, CHAR),
  NAME_ARRAY(1003, NAME),
  INT2_ARRAY(1005, INT2),
  INT4_ARRAY(1007, INT4),
  TEXT_ARRAY(1009, TEXT),
  VARCHAR_ARRAY(1015, VARCHAR),
  INT8_ARRAY(1016, INT8),
  OID_ARRAY(1028, OID),
  REGPROC_ARRAY(1008, REGPROC),
  BPCHAR_ARRAY(1014, BPCHAR),
  FLOAT4_ARRAY(1021, FLOAT4),
  FLOAT8_ARRAY(1022, FLOAT8),
  TIMESTAMP_ARRAY(1115, TIMESTAMP),
  DATE_ARRAY(1182, DATE),
  NUMERIC_ARRAY(1231, NUMERIC),
  REGCLASS_ARRAY(2210, REGCLASS),
  REGTYPE_ARRAY(2211, REGTYPE);

  private final int oid;
  private final String sqlName;
  private final int length;
  private final @Nullable PgType element;

  PgType(int oid, String sqlName, int length) {
    this.oid = oid;
    this.sqlName = sqlName;
    this.length = length;
    element = null;
  }

  PgType(int oid, PgType element) {
    this.oid = oid;
    sqlName = element.sqlName + "[]";
    length = -1;
    this.element = element;
  }

  public static Optional<PgType> withOid(int oid) {
    return Stream.of(values()).filter(type -> type.oid == oid).findFirst();
  }

  public static PgType of(JDBCType type) {
    return switch (type) {
      case BOOLEAN -> BOOL;
      case TINYINT, SMALLINT -> INT2;
      case INTEGER -> INT4;
      case BIGINT -> INT8;
      case DECIMAL -> NUMERIC;
      case REAL -> FLOAT4;
      case DOUBLE -> FLOAT8;
      case DATE -> DATE;
      case TIME -> TIME;
      case TIMESTAMP -> TIMESTAMP;
      default -> VARCHAR;
    };
  }

  public int oid() {
    return oid;
  }

  /** As in pg_type, such as {@code int4} or {@code _int4}. */
  public String typeName() {
    return element == null ? name().toLowerCase(Locale.ROOT) : "_" + element.typeName();
  }

  /** As format_type gives it, such as {@code integer}. */
  public String sqlName() {
    return sqlName;
  }

  /** In bytes; negative if it varies. */
  public int length() {
    return length;
  }

  /** Null unless this is an array. */
  public @Nullable PgType element() {
    return element;
  }
}
