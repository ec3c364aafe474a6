package io.kylinmr.query.scan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.UnanswerableException;

/**
 * A measure turns out to lack what the query needs: a TOP_N has dropped keys, or an EXTENDED_COLUMN
 * has met several values. Another measure, or kept rows, may still answer.
 */
public final class IncompleteMeasureException extends UnanswerableException {
  private static final long serialVersionUID = 1L;

  private final String measure;

  /** {@code reason} continues the message after "has lost keys,". */
  IncompleteMeasureException(String cube, Measure measure, String reason) {
    super("The measure %s has lost keys, %s".formatted(nameOf(cube, measure), reason));
    this.measure = nameOf(cube, measure);
  }

  IncompleteMeasureException(String message, String cube, Measure measure) {
    super(message);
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
