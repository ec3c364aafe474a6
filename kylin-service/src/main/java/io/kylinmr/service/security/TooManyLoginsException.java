package io.kylinmr.service.security;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;

/** A password was not looked at. The same attempt may succeed later. */
public final class TooManyLoginsException extends UserException {
  private static final long serialVersionUID = 1L;

  private final long seconds;

  TooManyLoginsException(String cause, long seconds) {
    super(ErrorCode.BUSY, "%s Try again in %s s.".formatted(cause, seconds), null);
    this.seconds = seconds;
  }

  public long seconds() {
    return seconds;
  }
}
