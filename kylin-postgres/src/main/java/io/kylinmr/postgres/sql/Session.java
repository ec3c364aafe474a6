package io.kylinmr.postgres.sql;

import io.kylinmr.service.security.Caller;

/**
 * What a statement may know of its connection.
 *
 * @param caller with the rights that they have now
 * @param project the database, in the project's own spelling
 * @param processId what pg_backend_pid() gives
 */
public record Session(Caller caller, String project, SessionSettings settings, int processId) {}
