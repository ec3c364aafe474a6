package io.kylinmr.metadata.error;

import org.jspecify.annotations.Nullable;

/**
 * A refusal whose message names the subject, the cause and the way out. Every client shows it, so
 * it names an option or a command only in backticks, which the console turns into its own words.
 */
public abstract class UserException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode generalCode;
  private ErrorCode code;
  private @Nullable String field;

  protected UserException(ErrorCode generalCode, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.generalCode = generalCode;
    code = generalCode;
  }

  /** Names the field of the request that the user must change. */
  public UserException at(String requestField) {
    field = requestField;
    return this;
  }

  /** Gives it a code that says more than its class does. */
  public UserException coded(ErrorCode exact) {
    code = exact;
    return this;
  }

  /** For a refusal that the request's {@code force} overrides. */
  public UserException unlessForced() {
    return coded(ErrorCode.NEEDS_FORCE).at("force");
  }

  /** The code of its class, which {@link #coded} leaves as it is. */
  public ErrorCode generalCode() {
    return generalCode;
  }

  public ErrorCode code() {
    return code;
  }

  public @Nullable String field() {
    return field;
  }
}
