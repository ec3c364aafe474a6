package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Stopwatch;
import io.javalin.http.Context;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.query.RunningQuery;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.jetty.io.EofException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** SQL, and all else that the JDBC driver asks for. */
public record QueryRoutes(
    Catalog catalog, LazyQueryEngine engine, QueryQueue queue, QueryLog log, ServerMode mode)
    implements Routes {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRoutes.class);

  @Override
  public void addTo(Api api) {
    api.post("/query", Access.query(Target.PROJECT_FIELD), "Answers SQL")
        .write(
            QueryBody.class,
            (request, body) -> answer(request, body, query -> logged(query, Api.caller(request))));
    api.post("/query/prestate", Access.query(Target.PROJECT_FIELD), "Gives a query's columns")
        .write(QueryBody.class, (request, body) -> answer(request, body, this::prepare));
    api.get("/query/running", Access.ANY_USER, "Lists the caller's queries in progress")
        .answer(request -> Api.array(inProgress(request).map(QueryRoutes::json)));
    api.put("/query/{queryId}/stop", Access.ANY_USER, "Stops the caller's queries with this id")
        .answer(this::stop);
    api.get(
            "/tables_and_columns",
            Access.query(Target.PROJECT_PARAMETER),
            "Lists the tables that a project's cubes are made of")
        .answer(this::tables);
  }

  private void answer(Context request, QueryBody body, QueryQueue.Work<QueryResult> work)
      throws IOException, InterruptedException {
    if (!mode.answersQueries()) {
      throw new ConflictException(
          "This server answers no queries, because its %s is job. Ask one whose mode is query or all."
              .formatted(ServerMode.SETTING.key()));
    }
    ClientConnection client = new ClientConnection(request);
    RunningQuery query =
        new RunningQuery(
            body.id(),
            Api.caller(request).name(),
            body.toRequest(Api.project(request), Api.audience(request)),
            client::isGone);
    QueryResult result;
    try {
      result = queue.run(query, work);
    } finally {
      client.closeIfSpoilt(request);
    }
    try {
      AnswerJson.write(request.res().getOutputStream(), query, result);
    } catch (EofException e) {
      LOG.info("The client of query {} left before it had the whole answer", query.id());
    }
  }

  private QueryResult logged(QueryRequest query, Caller caller)
      throws IOException, InterruptedException {
    Stopwatch watch = Stopwatch.createStarted();
    try {
      QueryResult result = engine.execute(query);
      log.add(
          query.project(),
          LoggedQuery.of(
              System.currentTimeMillis(), caller.name(), query.sql(), watch.elapsed(), result));
      return result;
    } catch (UnanswerableException | QueryLimitException e) {
      log.add(
          query.project(),
          LoggedQuery.of(
              System.currentTimeMillis(), caller.name(), query.sql(), watch.elapsed(), e));
      throw e;
    } catch (QueryFailedException | IOException e) {
      log.add(
          query.project(),
          LoggedQuery.failed(
              System.currentTimeMillis(), caller.name(), query.sql(), watch.elapsed()));
      throw e;
    }
  }

  private QueryResult prepare(QueryRequest request) throws IOException, InterruptedException {
    return new QueryResult(engine.describe(request), List.of(), List.of(), false, false);
  }

  private JsonNode stop(Context request) {
    String id = request.pathParam("queryId");
    List<RunningQuery> named = inProgress(request).filter(query -> query.id().equals(id)).toList();
    if (named.isEmpty()) {
      throw new NotFoundException(
          "No query '%s' of yours is in progress. It may have ended.".formatted(id));
    }
    named.forEach(RunningQuery::stop);
    return MissingNode.getInstance();
  }

  /** A server admin has a say in everyone's. */
  private Stream<RunningQuery> inProgress(Context request) {
    Caller caller = Api.caller(request);
    return queue.inProgress().stream()
        .filter(query -> caller.isServerAdmin() || query.user().equals(caller.name()));
  }

  private static JsonNode json(RunningQuery query) {
    return Api.object()
        .put("queryId", query.id())
        .put("user", query.user())
        .put("project", query.request().project())
        .put("sql", query.request().sql())
        .put("status", query.isWaiting() ? "PENDING" : "RUNNING")
        .put("duration", query.age().toMillis());
  }

  private JsonNode tables(Context request) throws IOException {
    VisibleTables visible = catalog.visibleTables(Api.project(request), Api.audience(request));
    Map<String, Table> tables = new TreeMap<>();
    for (DeclaredCube cube : catalog.cubes(Api.project(request))) {
      Model model = cube.definition().model();
      Stream.concat(Stream.of(model.fact()), model.joins().stream().map(Join::table))
          .flatMap(table -> visible.table(table.name()).stream())
          .forEach(table -> tables.put(table.name().toString(), table));
    }
    return Api.array(tables.values().stream().map(JdbcTableJson::of));
  }
}
