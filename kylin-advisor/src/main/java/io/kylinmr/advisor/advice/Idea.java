package io.kylinmr.advisor.advice;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A change that may be worth proposing.
 *
 * @param reason a sentence without its end, which the saving supplies
 */
record Idea(Advice.Kind kind, List<String> subjects, String reason, UnaryOperator<Design> change) {
  static Idea about(
      Advice.Kind kind,
      Collection<ColumnRef> columns,
      String reason,
      UnaryOperator<Design> change) {
    return new Idea(kind, columns.stream().map(ColumnRef::toString).toList(), reason, change);
  }

  String id() {
    return kind.label() + (subjects.isEmpty() ? "" : ":" + String.join("+", subjects));
  }
}
