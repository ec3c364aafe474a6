package io.kylinmr.query.api;

import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.List;

/** A valid query that no cube can answer exactly. The message says what each cube lacks. */
public class UnanswerableException extends InvalidInputException {
  private static final long serialVersionUID = 1L;

  public UnanswerableException(String message) {
    super(message);
  }

  @Override
  public ErrorCode code() {
    return ErrorCode.UNANSWERABLE;
  }

  /** The cubes that lack the least, if additions to their definitions would do. */
  public List<String> nearestCubes() {
    return List.of();
  }
}
