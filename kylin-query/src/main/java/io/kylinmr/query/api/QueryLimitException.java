package io.kylinmr.query.api;

import io.kylinmr.metadata.error.InvalidInputException;

/** A query ran out of time, or needed more bytes or rows than it may have. */
public final class QueryLimitException extends InvalidInputException {
  private static final long serialVersionUID = 1L;

  private final boolean timeout;

  public QueryLimitException(String message) {
    this(message, false);
  }

  public QueryLimitException(String message, boolean timeout) {
    super(message);
    this.timeout = timeout;
  }

  public boolean isTimeout() {
    return timeout;
  }
}
