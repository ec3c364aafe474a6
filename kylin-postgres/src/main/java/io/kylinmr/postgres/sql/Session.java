package io.kylinmr.postgres.sql;

import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.service.security.Caller;

/**
 * What a statement may know of its connection.
 *
 * @param caller with the rights that they have now
 * @param project the database, in the project's own spelling
 * @param processId what pg_backend_pid() gives
 */
public record Session(Caller caller, String project, SessionSettings settings, int processId) {
  public PostgresDialect dialect() {
    return new PostgresDialect(project, settings.get("search_path"));
  }
}
