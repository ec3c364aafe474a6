package io.kylinmr.query.runtime;

import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.format.TimeTemplate;
import io.kylinmr.query.sql.Rex;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * What generated code, on one thread, spends of a query's budget. Long text is counted while the
 * row that it is made for is in hand; whatever keeps the row counts it again.
 */
public final class Meter {
  /** The name under which generated code finds it. */
  static final String VARIABLE = "?0";

  /** It bounds the time of one call that nothing can interrupt, such as a copy or a comparison. */
  private static final int MAX_CHARACTERS = 16_000_000;

  private static final int SHORTEST_COUNTED = 1000;
  private static final int MOST_TEMPLATES = 16;
  private static final int STEPS_BETWEEN_CHECKS = 1024;

  private final QueryBudget budget;
  private final Regexes patterns = new Regexes();
  private final Map<String, TimeTemplate> templates = new HashMap<>();
  private int steps;
  private long textBytes;

  Meter(QueryBudget budget) {
    this.budget = budget;
  }

  /** The operand by which a function gets the meter. */
  static RexNode operand(Rex rex) {
    return rex.builder().makeDynamicParam(rex.types().createSqlType(SqlTypeName.ANY), 0);
  }

  QueryBudget budget() {
    return budget;
  }

  Regexes patterns() {
    return patterns;
  }

  TimeTemplate template(String written) {
    if (templates.size() > MOST_TEMPLATES) {
      templates.clear();
    }
    return templates.computeIfAbsent(written, TimeTemplate::of);
  }

  /** Throws if the query must end. It is cheap enough for any loop. */
  void check() {
    if (budget.isStopped() || ++steps % STEPS_BETWEEN_CHECKS == 0) {
      budget.check();
    }
  }

  /** The same, between two rows. */
  void nextRow() {
    releaseText();
    check();
  }

  void releaseText() {
    if (textBytes > 0) {
      budget.release(textBytes);
      textBytes = 0;
    }
  }

  void countText(long characters) {
    if (characters >= SHORTEST_COUNTED) {
      checkLength(characters);
      budget.check();
      textBytes += 2 * characters;
      budget.reserve(2 * characters);
    }
  }

  static void checkLength(long characters) {
    if (characters > MAX_CHARACTERS) {
      throw new QueryLimitException(
          "The query makes a text of more than %d characters. Make it shorter, or return its parts as rows."
              .formatted(MAX_CHARACTERS));
    }
  }

  /** Counts what a function has returned. */
  public static @Nullable Object counted(Object meter, @Nullable Object value) {
    if (value instanceof String text) {
      ((Meter) meter).countText(text.length());
    } else if (value instanceof ByteString bytes) {
      ((Meter) meter).countText(bytes.length());
    }
    return value;
  }
}
