package io.kylinmr.postgres.type;

import io.kylinmr.query.api.QueryResult.ResultColumn;

/**
 * One column of an answer.
 *
 * @param modifier as in pg_attribute's atttypmod
 */
public record PgColumn(String name, PgType type, int modifier) {
  private static final int HEADER_BYTES = 4;

  public PgColumn(String name, PgType type) {
    this(name, type, -1);
  }

  /** Text gets no length, since nothing holds its values to one. */
  public static PgColumn of(String name, ResultColumn column) {
    PgType type = PgType.of(column.type());
    return type == PgType.NUMERIC
        ? new PgColumn(name, type, (column.precision() << 16 | column.scale()) + HEADER_BYTES)
        : new PgColumn(name, type);
  }
}
