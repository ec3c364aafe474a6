package io.kylinmr.postgres.session;

import io.kylinmr.postgres.session.Statement.Kind;
import io.kylinmr.postgres.sql.Refusals;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.type.TextValues;
import io.kylinmr.postgres.wire.Wire;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a session's statements work on. Only {@link #cancel} is for other threads. */
final class SessionState implements Spool.Watch {
  private interface Work {
    void run(Session session, Spool spool) throws IOException, InterruptedException;
  }

  private static final Named.Kind STATEMENTS =
      new Named.Kind(
          "prepared statement",
          1000,
          SqlState.INVALID_SQL_STATEMENT_NAME,
          SqlState.DUPLICATE_PREPARED_STATEMENT);
  private static final Named.Kind PORTALS =
      new Named.Kind("cursor", 64, SqlState.INVALID_CURSOR_NAME, SqlState.DUPLICATE_CURSOR);

  private static final long RIGHTS_NANOS = 10_000_000;

  /** Made beforehand, since it is needed when the heap is full. */
  @SuppressWarnings("StaticAssignmentOfThrowable")
  private static final PgException UNEXPLAINED =
      SqlState.INTERNAL_ERROR.error("The query broke off, perhaps for lack of memory. Try again.");

  final Named<Prepared> statements;
  final Named<Portal> portals;
  final Transaction transaction;

  private final Shared shared;
  private final Wire wire;
  private final Authenticator.Proof login;
  private final Session atLogin;
  private Caller caller;
  private long beganNanos;
  private long checkedNanos;
  private boolean idle = true;
  private volatile boolean cancelled;

  SessionState(Shared shared, Wire wire, Authenticator.Proof login, Session atLogin) {
    this.login = login;
    this.shared = shared;
    this.wire = wire;
    this.atLogin = atLogin;
    caller = atLogin.caller();
    statements = new Named<>(STATEMENTS, shared.memory(), statement -> {});
    portals = new Named<>(PORTALS, shared.memory(), Portal::close);
    transaction = new Transaction(atLogin.settings());
  }

  Caller caller() {
    return caller;
  }

  /** What RESET goes back to. */
  SessionSettings initialSettings() {
    return atLogin.settings();
  }

  /** Begins a message or a statement, with the rights that its user has now. */
  void beginWork() throws IOException {
    beganNanos = System.nanoTime();
    // The messages of one extended query come together, and share one look at the users.
    if (idle || beganNanos - checkedNanos > RIGHTS_NANOS) {
      caller =
          shared
              .authenticator()
              .current(login)
              .orElseThrow(
                  () ->
                      SqlState.INVALID_AUTHORIZATION_SPECIFICATION.error(
                          "The user was removed, or their password has changed. Log in again."));
      checkedNanos = beganNanos;
    }
    // A cancel that came too late is not for the next statement.
    if (idle) {
      cancelled = false;
    }
    idle = false;
  }

  /** The client has had all its answers. */
  void endWork() {
    idle = true;
  }

  void cancel() {
    cancelled = true;
  }

  @Override
  public void check(boolean waited) throws IOException {
    long timeout = transaction.settings().statementTimeoutMillis();
    if (cancelled) {
      throw SqlState.QUERY_CANCELED.error("The query was stopped, as its client asked.");
    } else if (timeout > 0 && (System.nanoTime() - beganNanos) / 1_000_000 > timeout) {
      throw SqlState.QUERY_CANCELED.error(
          "The query was stopped after %d ms. Narrow it, or raise statement_timeout.", timeout);
    } else if (waited && wire.hasEnded()) {
      throw new EOFException();
    }
  }

  void checkMayRun(Statement statement) {
    if (transaction.hasFailed() && statement.kind() != Kind.RECOVERY) {
      throw SqlState.IN_FAILED_SQL_TRANSACTION.error(
          "An earlier statement of this transaction has failed. End it with ROLLBACK.");
    }
  }

  void endTransaction(boolean commit) {
    transaction.end(commit);
    portals.removeIf(portal -> !portal.outlives(commit));
  }

  void notice(SqlState state, String message) {
    boolean warning = state != SqlState.SUCCESSFUL_COMPLETION;
    String least = transaction.settings().get("client_min_messages");
    if (!least.equalsIgnoreCase("error") && (warning || !least.equalsIgnoreCase("warning"))) {
      wire.out().report(warning ? "WARNING" : "NOTICE", state, message, 0);
    }
  }

  /** From a value's text form. */
  Parameter parameter(PgType type, @Nullable String text) {
    return new Parameter(
        type, text == null ? null : TextValues.parse(type, text, transaction.settings()::timeZone));
  }

  /** A statement that {@link Selects} answers. */
  Statement select(Tokens.Query query) {
    return new Statement(
        Kind.QUERY,
        query.parameters(),
        (types, columns) -> describe(query, types, columns),
        parameters -> {
          if (parameters.size() < query.parameters()) {
            throw SqlState.UNDEFINED_PARAMETER.error(
                "The parameter $%d has no value.", query.parameters());
          }
          Work work =
              (session, spool) -> shared.selects().run(session, query.sql(), parameters, spool);
          return Statement.Result.of("SELECT", start(query, work));
        });
  }

  /** An answer that is known already. */
  Spool spoolOf(List<PgColumn> columns, List<List<@Nullable String>> rows) throws IOException {
    Spool spool = new Spool(shared);
    spool.columns(columns);
    try {
      for (List<@Nullable String> row : rows) {
        spool.row(row);
      }
      spool.flush();
    } catch (RuntimeException e) {
      spool.close();
      throw e;
    }
    spool.finish(null);
    return spool;
  }

  /** On a worker too, so that it can be cancelled, and no interrupt reaches the connection. */
  private Selects.Description describe(Tokens.Query query, List<PgType> types, boolean columns)
      throws IOException {

    List<PgType> inferred = new ArrayList<>();
    Work work =
        (session, spool) -> {
          Selects.Description found =
              columns
                  ? shared.selects().describe(session, query.sql(), types)
                  : new Selects.Description(
                      shared.selects().parameterTypes(session, query.sql(), types), List.of());
          inferred.addAll(found.parameters());
          spool.columns(found.columns());
        };
    try (Spool spool = start(query, work)) {
      List<PgColumn> all = spool.awaitColumns(this);
      return new Selects.Description(inferred, all);
    }
  }

  private Spool start(Tokens.Query query, Work work) {
    Spool spool = new Spool(shared);
    Session session =
        new Session(caller, atLogin.project(), transaction.settings(), atLogin.processId());
    shared
        .workers()
        .execute(
            () -> {
              // Even explaining a failure can fail, and the rows must not then pass for all.
              PgException failure = UNEXPLAINED;
              try {
                spool.begin();
                if (!spool.isAbandoned()) {
                  work.run(session, spool);
                  spool.flush();
                  failure = null;
                }
              } catch (IOException | InterruptedException | RuntimeException | Error e) {
                if (!spool.isAbandoned()) {
                  PgException cause = Refusals.of(e);
                  failure = cause.offset() < 0 ? cause : cause.at(query.offset() + cause.offset());
                }
              } finally {
                spool.finish(failure);
              }
            });
    return spool;
  }
}
