package io.kylinmr.postgres.session;

import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.type.PgType;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One parsed statement.
 *
 * @param parameters the highest number of one that it uses
 * @param describer null if it has neither parameters nor rows
 */
record Statement(Kind kind, int parameters, @Nullable Describer describer, Runner runner) {
  enum Kind {
    COMMAND,
    /** A command that may run in a transaction that has failed. */
    RECOVERY,
    QUERY,
    /** SHOW, FETCH and EXECUTE. */
    OTHER_ROWS
  }

  /** With {@code columns} false, only the parameters' types are wanted. */
  interface Describer {
    Selects.Description describe(List<PgType> parameters, boolean columns) throws IOException;
  }

  interface Runner {
    Result run(List<Parameter> parameters) throws IOException;
  }

  /**
   * What a statement gives.
   *
   * @param tag of its CommandComplete; empty if there was no statement
   * @param cursor whose rows these are, if they are not the statement's own
   * @param limit the most rows to take
   */
  record Result(String tag, @Nullable Spool rows, @Nullable Portal cursor, long limit) {
    static Result done(String tag) {
      return new Result(tag, null, null, 0);
    }

    static Result of(String tag, Spool rows) {
      return new Result(tag, rows, null, Long.MAX_VALUE);
    }
  }

  static final Statement EMPTY =
      new Statement(Kind.RECOVERY, 0, null, parameters -> Result.done(""));

  boolean givesRows() {
    return kind == Kind.QUERY || kind == Kind.OTHER_ROWS;
  }
}
