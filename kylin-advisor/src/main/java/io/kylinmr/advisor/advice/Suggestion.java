package io.kylinmr.advisor.advice;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A change that may be worth proposing.
 *
 * @param reason the start of a sentence, to which the saving is appended
 */
record Suggestion(
    Advice.Kind kind, List<String> subjects, String reason, UnaryOperator<Design> change) {
  static Suggestion about(
      Advice.Kind kind,
      Collection<ColumnRef> columns,
      String reason,
      UnaryOperator<Design> change) {
    return new Suggestion(kind, columns.stream().map(ColumnRef::toString).toList(), reason, change);
  }

  String id() {
    return kind.label() + (subjects.isEmpty() ? "" : ":" + String.join("+", subjects));
  }
}
