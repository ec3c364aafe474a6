package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.Rex;
import java.util.List;
import org.apache.calcite.rex.RexShuttle;

/** The rewrites that every expression goes through before Calcite makes code of it. */
final class Corrections {
  private Corrections() {}

  static List<RexShuttle> inOrder(Rex rex) {
    return List.of(
        Rex.rewritingCalls(call -> TextKeys.correct(call, rex)),
        Rex.rewritingCalls(new IntervalFunctions(rex)::correct),
        Rex.rewritingCalls(new ExactArithmetic(rex)::boundDigits),
        Rex.rewritingCalls(new ExactArithmetic(rex)::correct),
        Rex.rewritingCalls(new KeywordFunctions(rex)::correct),
        Rex.rewritingCalls(new TextFunctions(rex)::correct),
        new LazyConstants(rex));
  }
}
