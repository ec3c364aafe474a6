package io.kylinmr.query.scan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.UnanswerableException;

/** A TOP_N measure turned out to have lost keys that the query may need. Another may not have. */
public final class LostKeysException extends UnanswerableException {
  private static final long serialVersionUID = 1L;

  private final String list;

  /** {@code reason} goes on from a sentence's "has lost keys". */
  LostKeysException(String cube, Measure measure, String reason) {
    super("The measure %s has lost keys, %s".formatted(nameOf(cube, measure), reason));
    list = nameOf(cube, measure);
  }

  public static String nameOf(String cube, Measure measure) {
    return measure.name() + " of cube " + cube;
  }

  /** As {@link #nameOf} gives it. */
  public String list() {
    return list;
  }
}
