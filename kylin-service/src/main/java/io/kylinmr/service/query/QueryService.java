package io.kylinmr.service.query;

import com.google.common.base.Stopwatch;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.Detail;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.scan.IncompleteMeasureException;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.query.QueryMetrics.Outcome;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import io.prometheus.metrics.model.snapshots.Unit;
import java.io.IOException;
import java.sql.JDBCType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that a protocol needs to serve SQL. It checks the caller's rights and the server's mode,
 * queues the query, logs it and counts it. Each query runs on the thread that sends it.
 */
public final class QueryService {
  private final Catalog catalog;
  private final LazyQueryEngine engine;
  private final QueryQueue queue;
  private final QueryLog log;
  private final ServerMode mode;
  private final Outlines outlines;
  private final QueryMetrics metrics = new QueryMetrics();

  public QueryService(
      Catalog catalog, LazyQueryEngine engine, QueryQueue queue, QueryLog log, ServerMode mode) {
    this.catalog = catalog;
    this.engine = engine;
    this.queue = queue;
    this.log = log;
    this.mode = mode;
    outlines = new Outlines(catalog);
  }

  /**
   * Answers a query into the sink.
   *
   * @throws NotFoundException if the caller has no role in the project
   * @throws InvalidInputException if the SQL is wrong, over a limit, or beyond the cubes
   * @throws BusyException if too many queries are waiting
   * @throws ConflictException if the query was stopped, or this server only runs jobs
   */
  public void execute(Caller caller, ClientQuery query, ResultSink sink)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Outcome outcome = Outcome.FAILED;
    try {
      RunningQuery running = admit(caller, query, sink::isAbandoned);
      Delivery delivery = new Delivery(running, sink);
      QueryResult result =
          Listing.isOne(query.sql())
              ? list(caller, query)
              : queueAndLog(running, query.protocol(), delivery);
      // Even if the client leaves before it has read the answer.
      outcome = Outcome.ANSWERED;
      delivery.finish(result);
    } catch (UserException e) {
      outcome = Outcome.REFUSED;
      throw e;
    } finally {
      metrics.record(outcome, Unit.nanosToSeconds(System.nanoTime() - start));
    }
  }

  /** Gives the sink the query's columns and no rows. It is neither logged nor counted. */
  public void describe(Caller caller, ClientQuery query, ResultSink sink)
      throws IOException, InterruptedException {
    RunningQuery running = admit(caller, query, sink::isAbandoned);
    List<ResultColumn> columns = columns(caller, query, running);
    new Delivery(running, sink)
        .finish(new QueryResult(columns, List.of(), List.of(), false, false));
  }

  /** What {@link #describe} gives, for a protocol that stops it by an interrupt. */
  public List<ResultColumn> columns(Caller caller, ClientQuery query)
      throws IOException, InterruptedException {
    return columns(caller, query, admit(caller, query, () -> false));
  }

  private List<ResultColumn> columns(Caller caller, ClientQuery query, RunningQuery running)
      throws IOException, InterruptedException {
    return Listing.isOne(query.sql())
        ? list(caller, query).columns()
        : queue.run(running, request -> engine.get().describe(request, running.age()));
  }

  private QueryResult list(Caller caller, ClientQuery query) throws IOException {
    return new Listing(query, outline(caller, query.project())).answer();
  }

  /** The types that its {@code ?} seem to have, by their places from 0, unless they are text. */
  public Map<Integer, JDBCType> parameterTypes(Caller caller, ClientQuery query)
      throws IOException, InterruptedException {
    RunningQuery running = admit(caller, query, () -> false);
    return queue.run(running, request -> engine.get().parameterTypes(request, running.age()));
  }

  /** The query for the rows behind one row of an answer. It runs neither of them. */
  public Detail detail(Caller caller, ClientQuery query, List<@Nullable String> row)
      throws IOException, InterruptedException {
    RunningQuery running = admit(caller, query, () -> false);
    return queue.run(running, request -> engine.get().detail(request, row, running.age()));
  }

  /** Refuses on a server that only runs jobs. A protocol may ask before it decodes a request. */
  public void checkAnswersQueries() {
    if (!mode.answersQueries()) {
      throw new ConflictException(
          "This server answers no queries, because its %s is job. Ask one whose mode is query or all."
              .formatted(ServerMode.SETTING.key()));
    }
  }

  /** The caller's own queries that are running or waiting; for a server admin, everyone's. */
  public List<RunningQuery> running(Caller caller) {
    return queue.inProgress().stream()
        .filter(query -> caller.isServerAdmin() || query.user().equals(caller.name()))
        .toList();
  }

  /** Stops those of {@link #running} that have this id, and refuses if there are none. */
  public void stop(Caller caller, String id) {
    List<RunningQuery> named =
        running(caller).stream().filter(query -> query.id().equals(id)).toList();
    if (named.isEmpty()) {
      throw new NotFoundException(
          "No query '%s' of yours is in progress. It may have ended.".formatted(id));
    }
    named.forEach(RunningQuery::stop);
  }

  /** The tables of the project's cubes, in order of name, with the columns that the caller sees. */
  public List<Table> tables(Caller caller, String project) throws IOException {
    AccessPolicy.requireRole(caller, Role.QUERY, project);
    VisibleTables visible = catalog.visibleTables(project, caller.audienceIn(project));
    Map<String, Table> tables = new TreeMap<>();
    for (DeclaredCube cube : catalog.cubes(project)) {
      Model model = cube.definition().model();
      for (String alias : model.aliases()) {
        visible
            .table(model.table(alias).name())
            .ifPresent(table -> tables.put(table.name().toString(), table));
      }
    }
    return ComputedColumn.addTo(tables.values(), visible.computed());
  }

  /** The same tables, with their comments and keys. */
  public List<TableOutline> outline(Caller caller, String project) throws IOException {
    List<Table> visible = tables(caller, project);
    return outlines.of(project, caller.audienceIn(project), visible);
  }

  /** Those that the caller may query. */
  public List<String> projects(Caller caller) throws IOException {
    return catalog.projects().stream().filter(caller::sees).toList();
  }

  public QueryMetrics metrics() {
    return metrics;
  }

  private RunningQuery admit(Caller caller, ClientQuery query, BooleanSupplier abandoned) {
    AccessPolicy.requireRole(caller, Role.QUERY, query.project());
    checkAnswersQueries();
    return new RunningQuery(query.id(), caller.name(), query.sentBy(caller), abandoned);
  }

  private QueryResult queueAndLog(RunningQuery running, String protocol, Delivery delivery)
      throws IOException, InterruptedException {
    try {
      return queue.run(running, request -> executeAndLog(running, protocol, delivery));
    } finally {
      if (running.isWaiting() && running.wasStopped()) {
        QueryRequest query = running.request();
        log.add(
            query.project(),
            LoggedQuery.stopped(now(), running.user(), query.sql(), running.age()).by(protocol));
      }
    }
  }

  private QueryResult executeAndLog(RunningQuery running, String protocol, Delivery delivery)
      throws IOException, InterruptedException {
    Stopwatch watch = Stopwatch.createStarted();
    String user = running.user();
    QueryRequest query = running.request();
    Consumer<LoggedQuery> record = entry -> log.add(query.project(), entry.by(protocol));
    // Rows that have left were read, however the query ends. A stop surfaces as any exception.
    Consumer<LoggedQuery> recordEnd =
        entry ->
            record.accept(
                delivery.hasBegun()
                    ? entry.afterSending(delivery.rowsSent(), delivery.tablesRead())
                    : running.wasStopped()
                        ? LoggedQuery.stopped(now(), user, query.sql(), watch.elapsed())
                        : entry);
    try {
      QueryResult result = engine.execute(query, running.age(), delivery);
      long rows = delivery.rowsSent() + result.rows().size();
      record.accept(LoggedQuery.of(now(), user, query.sql(), watch.elapsed(), result, rows));
      return query.audience().hasRowRules() ? result.withoutCounts() : result;
    } catch (UnanswerableException | QueryLimitException e) {
      // Its user reads the log too, which must therefore quote no hidden value either.
      InvalidInputException refusal =
          e instanceof IncompleteMeasureException lost && query.audience().hasRowRules()
              ? new UnanswerableException(
                  "The measure %s lacks values that this query needs.".formatted(lost.measure()))
              : e;
      recordEnd.accept(endedBy(refusal, user, query, watch.elapsed()));
      throw e instanceof UnanswerableException && query.audience().hasRules()
          ? underRules(query, refusal)
          : e;
    } catch (QueryFailedException | IOException e) {
      running.stopIfAbandoned();
      recordEnd.accept(LoggedQuery.failed(now(), user, query.sql(), watch.elapsed()));
      throw e;
    } catch (RuntimeException | InterruptedException e) {
      if (!(e instanceof UserException)) {
        // A protocol's own cancel interrupts the query before the queue has seen its client leave.
        running.stopIfAbandoned();
      }
      recordEnd.accept(
          delivery.hasBegun()
              ? LoggedQuery.brokenOff(now(), user, query.sql(), watch.elapsed())
              : endedBy(e, user, query, watch.elapsed()));
      throw e;
    }
  }

  private static LoggedQuery endedBy(
      Exception cause, String user, QueryRequest query, Duration took) {
    if (!(cause instanceof UserException)) {
      return LoggedQuery.failed(now(), user, query.sql(), took);
    }
    LoggedQuery entry =
        cause instanceof InvalidInputException refusal
            ? LoggedQuery.of(now(), user, query.sql(), took, refusal)
            : LoggedQuery.failed(
                now(), user, query.sql(), took, String.valueOf(cause.getMessage()));
    // A limit's message names only the limit.
    return query.parameters().isEmpty() || cause instanceof QueryLimitException
        ? entry
        : entry.because("Its message is not kept, since that may quote a parameter's value.");
  }

  /** What a cube lacks may be a hidden column, or one that only a rule's condition needs. */
  private InvalidInputException underRules(QueryRequest query, InvalidInputException refusal)
      throws IOException {
    return new UnanswerableException(
        catalog
                .redactor(query.project(), query.audience())
                .redact(String.valueOf(refusal.getMessage()))
            + (query.audience().hasRowRules()
                ? " A rule limits your rows, so a cube must also have the columns and joins that the rule needs."
                : ""));
  }

  private static long now() {
    return System.currentTimeMillis();
  }
}
