package io.kylinmr.query.plan;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Why one cube cannot answer. The message continues a sentence that starts with the cube's name.
 */
final class CubeMismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  static final Comparator<CubeMismatch> NEAREST_FIRST =
      Comparator.comparing(CubeMismatch::lacks, Comparator.nullsLast(Lacks.FEWEST_FIRST));

  private final transient @Nullable Lacks lacks;

  CubeMismatch(String what) {
    super(what, null, false, false);
    lacks = null;
  }

  CubeMismatch(Lacks lacks) {
    super(lacks.describe(), null, false, false);
    this.lacks = lacks;
  }

  /** Null unless an addition to the definition would cure it. */
  @Nullable Lacks lacks() {
    return lacks;
  }
}
