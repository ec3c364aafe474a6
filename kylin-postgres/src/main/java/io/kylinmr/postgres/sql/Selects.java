package io.kylinmr.postgres.sql;

import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers the statements that a session does not handle itself: queries, EXPLAIN, SHOW TABLES and
 * DESCRIBE. The text is one statement without its semicolon, and has {@code $1} for the first
 * parameter. A refusal is a {@link PgException}, or any other {@code UserException}. The caller may
 * have lost their role since the login, so each call checks it.
 *
 * <p>Calls come on many threads, and an interrupt cancels one.
 */
public interface Selects {
  /** Every parameter's type, none of them UNKNOWN, and the answer's columns. */
  record Description(List<PgType> parameters, List<PgColumn> columns) {}

  /**
   * A bound parameter, whose type is not UNKNOWN.
   *
   * @param value a Boolean, Long, BigDecimal, Double, LocalDate, LocalTime or LocalDateTime; for
   *     any other type, arrays too, its text
   */
  record Parameter(PgType type, @Nullable Object value) {}

  /** Takes an answer's columns, and then its rows. It throws once the client wants no more. */
  interface Sink {
    void columns(List<PgColumn> columns) throws IOException;

    /** The values are in PostgreSQL's text form: {@code t}, {@code 2024-02-29}, {@code {1,2}}. */
    void row(List<@Nullable String> values) throws IOException;

    void notice(SqlState state, String message);

    /** Whether the statement was cancelled, or its client has gone. Long work asks now and then. */
    boolean isAbandoned();
  }

  /** {@code parameters} has a type for each one, which is UNKNOWN where the client gave none. */
  Description describe(Session session, String sql, List<PgType> parameters)
      throws IOException, InterruptedException;

  /** What {@link #describe} says of the parameters. */
  default List<PgType> parameterTypes(Session session, String sql, List<PgType> parameters)
      throws IOException, InterruptedException {
    return describe(session, sql, parameters).parameters();
  }

  void run(Session session, String sql, List<Parameter> parameters, Sink sink)
      throws IOException, InterruptedException;
}
