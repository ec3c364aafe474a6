package io.kylinmr.postgres.sql;

import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.service.query.BusyException;
import io.kylinmr.service.security.ForbiddenException;
import io.kylinmr.service.security.TooManyLoginsException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each failure its SQLSTATE. */
public final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);

  private Refusals() {}

  /** A fault of the server's is logged. */
  public static PgException of(Throwable failure) {
    if (failure instanceof PgException known) {
      return known;
    } else if (failure instanceof UserException refusal) {
      return new PgException(stateOf(refusal), String.valueOf(refusal.getMessage()), -1);
    }
    LOG.error("A statement failed", failure);
    return SqlState.INTERNAL_ERROR.error(
        "%s (The server's log has the details.)", Failure.of(failure).message());
  }

  static PgException of(UserException refusal, EngineText text) {
    if (!(refusal instanceof InvalidQueryException mistake)) {
      return of(refusal);
    }
    int position = mistake.positionIn(text.sql()).orElse(0);
    return new PgException(
        stateOf(mistake),
        // The client shows the place itself, in its own text.
        String.valueOf(mistake.getMessage()).replaceFirst("^At line \\d+, column \\d+: ", ""),
        position == 0 ? -1 : text.originOf(text.sql().offsetByCodePoints(0, position - 1)));
  }

  private static SqlState stateOf(UserException refusal) {
    if (refusal instanceof InvalidQueryException mistake) {
      return Stream.of(SqlState.values())
          .filter(state -> state.code().equals(mistake.kind().sqlState()))
          .findFirst()
          .orElse(SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION);
    } else if (refusal instanceof UnanswerableException) {
      return SqlState.FEATURE_NOT_SUPPORTED;
    } else if (refusal instanceof QueryLimitException limit) {
      return limit.isTimeout() ? SqlState.QUERY_CANCELED : SqlState.PROGRAM_LIMIT_EXCEEDED;
    } else if (refusal instanceof InvalidInputException) {
      return SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION;
    } else if (refusal instanceof NotFoundException) {
      return SqlState.INVALID_CATALOG_NAME;
    } else if (refusal instanceof ForbiddenException) {
      return SqlState.INSUFFICIENT_PRIVILEGE;
    } else if (refusal instanceof BusyException) {
      return SqlState.INSUFFICIENT_RESOURCES;
    } else if (refusal instanceof TooManyLoginsException) {
      return SqlState.INVALID_AUTHORIZATION_SPECIFICATION;
    }
    return refusal instanceof ConflictException
        ? SqlState.QUERY_CANCELED
        : SqlState.CANNOT_CONNECT_NOW;
  }
}
