package io.kylinmr.query.api;

import io.kylinmr.catalog.Audience;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One statement.
 *
 * @param audience decides which tables and columns exist for it
 * @param parameters for each {@code ?}: a String, Boolean, Long, BigDecimal, Double, LocalDate,
 *     LocalTime, LocalDateTime or null
 * @param limit if positive, applies where the SQL has no LIMIT of its own; likewise {@code offset}
 * @param maxRows if positive, the client wants no more rows than this, whatever the SQL says
 * @param dialect Calcite's {@code caseSensitive}, {@code unquotedCasing}, {@code quoting} and
 *     {@code conformance}; other keys are ignored
 * @param pruning false plans afresh and reads every block of every segment, which must not change
 *     the answer
 */
public record QueryRequest(
    String project,
    Audience audience,
    String sql,
    List<@Nullable Object> parameters,
    int limit,
    int offset,
    int maxRows,
    Map<String, String> dialect,
    boolean pruning) {
  /** As an admin would send it. */
  public static QueryRequest of(String project, String sql) {
    return of(project, Audience.ADMINS, sql);
  }

  public static QueryRequest of(String project, Audience audience, String sql) {
    return new QueryRequest(project, audience, sql, List.of(), 0, 0, 0, Map.of(), true);
  }
}
