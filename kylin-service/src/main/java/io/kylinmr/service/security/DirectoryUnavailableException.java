package io.kylinmr.service.security;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;

/** The directory gave no answer, so nothing is known of a caller who logs in by it. */
public final class DirectoryUnavailableException extends UserException {
  private static final long serialVersionUID = 1L;

  DirectoryUnavailableException() {
    super(
        ErrorCode.FAILED,
        "The directory that checks this login gives no answer. Try again shortly. Local users can still log in, and the server's log has the cause.",
        null);
  }
}
