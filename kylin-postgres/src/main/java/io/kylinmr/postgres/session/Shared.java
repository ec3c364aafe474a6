package io.kylinmr.postgres.session;

import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.service.security.Authenticator;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * What all of a server's sessions work with.
 *
 * @param workers run the queries, each on a thread of its own at once
 * @param memory for prepared statements, parameters, and rows that wait for their client
 * @param disk for the rows that do not fit the memory, in {@code folder}
 */
public record Shared(
    Selects selects,
    Authenticator authenticator,
    Executor workers,
    Quota memory,
    Quota disk,
    Path folder) {}
