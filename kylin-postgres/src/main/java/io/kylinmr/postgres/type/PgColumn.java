package io.kylinmr.postgres.type;

import io.kylinmr.query.api.QueryResult.ResultColumn;
import java.sql.JDBCType;

/**
 * One column of an answer.
 *
 * @param modifier as in pg_attribute's atttypmod
 */
public record PgColumn(String name, PgType type, int modifier) {
  private static final int HEADER_BYTES = 4;
  private static final int FLOAT_DIGITS = 7;

  public PgColumn(String name, PgType type) {
    this(name, type, -1);
  }

  /** Text gets no length, since nothing holds its values to one. */
  public static PgColumn of(String name, ResultColumn column) {
    // The service calls a float a DOUBLE, but spells and compares it as a float.
    boolean single = column.type() == JDBCType.DOUBLE && column.precision() == FLOAT_DIGITS;
    PgType type = single ? PgType.FLOAT4 : PgType.of(column.type());
    return type == PgType.NUMERIC
        ? new PgColumn(name, type, (column.precision() << 16 | column.scale()) + HEADER_BYTES)
        : new PgColumn(name, type);
  }
}
