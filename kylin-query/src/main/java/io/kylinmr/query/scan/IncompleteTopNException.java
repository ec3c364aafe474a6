package io.kylinmr.query.scan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.UnanswerableException;

/** A TOP_N measure has dropped keys that the query may need. Another measure may still answer. */
public final class IncompleteTopNException extends UnanswerableException {
  private static final long serialVersionUID = 1L;

  private final String measure;

  /** {@code reason} continues the message after "has lost keys,". */
  IncompleteTopNException(String cube, Measure measure, String reason) {
    super("The measure %s has lost keys, %s".formatted(nameOf(cube, measure), reason));
    this.measure = nameOf(cube, measure);
  }

  public static String nameOf(String cube, Measure measure) {
    return measure.name() + " of cube " + cube;
  }

  /** As {@link #nameOf} gives it. */
  public String measure() {
    return measure;
  }
}
