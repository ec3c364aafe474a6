package io.kylinmr.postgres.type;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;

/** A refusal with its SQLSTATE. */
public final class PgException extends UserException {
  private static final long serialVersionUID = 1L;

  private final SqlState state;
  private final int offset;

  /** {@code offset} is the index in the statement's text of what is wrong, or -1. */
  public PgException(SqlState state, String message, int offset) {
    super(ErrorCode.INVALID, message, null);
    this.state = state;
    this.offset = offset;
  }

  public SqlState state() {
    return state;
  }

  public int offset() {
    return offset;
  }

  public PgException at(int other) {
    return new PgException(state, String.valueOf(getMessage()), other);
  }
}
