package io.kylinmr.service.query;

import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.service.security.Caller;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement as a client sends it. It says nothing of rights, which come from the caller. The
 * other components are those of {@link QueryRequest}.
 *
 * @param id the name by which the query can be stopped
 * @param protocol as the query log names it: {@code rest}, {@code jdbc} or {@code postgres}
 */
public record ClientQuery(
    String id,
    String project,
    String sql,
    List<@Nullable Object> parameters,
    int limit,
    int offset,
    int maxRows,
    Map<String, String> dialect,
    String protocol) {
  QueryRequest sentBy(Caller caller) {
    return new QueryRequest(
        project,
        caller.audienceIn(project),
        sql,
        parameters,
        limit,
        offset,
        maxRows,
        dialect,
        true);
  }
}
