package io.kylinmr.metadata.error;

/** A request names something that does not exist. */
public final class NotFoundException extends UserException {
  private static final long serialVersionUID = 1L;

  public NotFoundException(String message) {
    super(ErrorCode.NOT_FOUND, message, null);
  }
}
