package io.kylinmr.service.security;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;

/** The caller is known, but lacks the right to do this. */
public final class ForbiddenException extends UserException {
  private static final long serialVersionUID = 1L;

  public ForbiddenException(String message) {
    super(ErrorCode.FORBIDDEN, message, null);
  }
}
