package io.kylinmr.query.sql;

import static io.kylinmr.query.sql.Expansions.fixed;
import static io.kylinmr.query.sql.Expansions.optional;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.PrimitiveIterator;

/** Hive's and PostgreSQL's functions of text. */
final class TextExpansions {
  static final ImmutableMap<String, Expansions.Rule> RULES =
      ImmutableMap.<String, Expansions.Rule>builder()
          .put("ILIKE", call -> likeInAnyCase(call, "LIKE"))
          .put("NOT ILIKE", call -> likeInAnyCase(call, "NOT LIKE"))
          .put("RLIKE", fixed(2, "REGEXP_MATCH($1, $2, 'p')"))
          .put("NOT RLIKE", fixed(2, "NOT REGEXP_MATCH($1, $2, 'p')"))
          .put("REGEXP_LIKE", optional(2, "REGEXP_MATCH($1, $2, %s)", "''"))
          .put("REGEXP_COUNT", optional(2, "REGEXP_COUNT_FROM($1, $2, %s, %s)", "1", "''"))
          .put(
              "REGEXP_SUBSTR",
              optional(2, "REGEXP_SUBSTR_FROM($1, $2, %s, %s, %s, %s)", "1", "1", "''", "0"))
          .put("REGEXP_REPLACE", optional(3, "REGEXP_REPLACE_WITH($1, $2, $3, %s)", "''"))
          .put("REGEXP_EXTRACT", optional(2, "REGEXP_EXTRACT_GROUP($1, $2, %s)", "1"))
          .put("LPAD", optional(2, "LPAD_OR_RPAD($1, $2, %s, TRUE)", "' '"))
          .put("RPAD", optional(2, "LPAD_OR_RPAD($1, $2, %s, FALSE)", "' '"))
          .put("LTRIM", call -> call.count() == 2 ? "TRIM(LEADING $2 FROM $1)" : null)
          .put("RTRIM", call -> call.count() == 2 ? "TRIM(TRAILING $2 FROM $1)" : null)
          .put("REPEAT", fixed(2, "RPAD('', CHAR_LENGTH($1) * CAST($2 AS BIGINT), $1)"))
          .put("UCASE", fixed(1, "UPPER($1)"))
          .put("LCASE", fixed(1, "LOWER($1)"))
          .put("BTRIM", optional(1, "TRIM(%s FROM $1)", "' '"))
          .buildOrThrow();

  /** Lowers letter by letter, as PostgreSQL does. LOWER alone does not, for these two. */
  private static final String FOLDED = "LOWER(REPLACE(REPLACE(%s, 'İ', 'i'), 'Σ', 'σ'))";

  private TextExpansions() {}

  /** As in PostgreSQL, a backslash is the escape unless another is named. */
  private static String likeInAnyCase(TypedCall call, String like) {
    String escape = call.count() == 2 ? "\\" : call.literal(3);
    if (escape == null || escape.length() > 1 || escape.chars().anyMatch(Character::isLetter)) {
      throw call.error(Kind.BAD_PATTERN, "The ESCAPE of ILIKE must be one sign, such as '!'.");
    }
    String written = call.literal(2);
    String pattern =
        written == null ? FOLDED.formatted("$2") : call.constant(folded(written, escape));
    return "%s %s %s%s"
        .formatted(
            FOLDED.formatted("$1"),
            like,
            pattern,
            escape.isEmpty() || (written != null && !written.contains(escape))
                ? ""
                : " ESCAPE " + call.constant(escape));
  }

  /** It drops an escape before a plain character, which LIKE would refuse. */
  private static String folded(String pattern, String escape) {
    StringBuilder result = new StringBuilder();
    for (PrimitiveIterator.OfInt rest = pattern.codePoints().iterator(); rest.hasNext(); ) {
      int next = rest.nextInt();
      if (escape.indexOf(next) >= 0 && rest.hasNext()) {
        next = rest.nextInt();
        result.append(("%_" + escape).indexOf(next) >= 0 ? escape : "");
      }
      result.appendCodePoint(Character.toLowerCase(next));
    }
    return result.toString();
  }
}
