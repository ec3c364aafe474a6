package io.kylinmr.query.runtime;

import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexShuttle;

/** What every expression goes through before Calcite makes code of it. */
final class Corrections {
  private Corrections() {}

  static List<RexShuttle> inOrder(RexBuilder rex) {
    return List.of(
        new Intervals(rex),
        new ExactArithmetic(rex),
        new KeywordFunctions(rex),
        new CodePoints(rex),
        new LazyConstants(rex));
  }
}
