package io.kylinmr.metadata.error;

import org.jspecify.annotations.Nullable;

/** A request, a definition, a setting or the source data is wrong. */
public class InvalidInputException extends UserException {
  private static final long serialVersionUID = 1L;

  public InvalidInputException(String message) {
    super(ErrorCode.INVALID, message, null);
  }

  public InvalidInputException(String message, @Nullable Throwable cause) {
    super(ErrorCode.INVALID, message, cause);
  }
}
