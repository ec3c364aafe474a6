package io.kylinmr.service.query;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;

/** The server has too much to do now. The same request may succeed later. */
public final class BusyException extends UserException {
  private static final long serialVersionUID = 1L;

  public BusyException(String message) {
    super(ErrorCode.BUSY, message, null);
  }
}
