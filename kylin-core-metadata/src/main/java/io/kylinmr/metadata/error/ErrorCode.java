package io.kylinmr.metadata.error;

/** What kind of error it is, so that each client can word its own way out. */
public enum ErrorCode {
  INVALID,
  NOT_FOUND,
  CONFLICT,
  /** Something else has the name that was to be given. */
  NAME_TAKEN,
  /** It would lose or skip rows, and goes ahead only if the request insists by its field. */
  NEEDS_FORCE,
  /** The query is valid, but no cube can answer it. */
  UNANSWERABLE,
  LOGIN_NEEDED,
  FORBIDDEN,
  BUSY,
  /** The server, or something that it needs, has failed. */
  FAILED
}
