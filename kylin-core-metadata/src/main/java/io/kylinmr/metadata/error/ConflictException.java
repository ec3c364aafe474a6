package io.kylinmr.metadata.error;

/** A request is well formed, but the present state forbids it. */
public final class ConflictException extends UserException {
  private static final long serialVersionUID = 1L;

  public ConflictException(String message) {
    super(ErrorCode.CONFLICT, message, null);
  }
}
