package io.kylinmr.query.api;

/** A fault of ours ended a query. Nothing is known to be wrong with the query itself. */
public final class QueryFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public QueryFailedException(Throwable cause) {
    super("The server failed to run the query. Written another way, it may work.", cause);
  }
}
