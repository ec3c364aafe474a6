package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.javalin.http.Context;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.query.RunningQuery;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** SQL, and all else that the JDBC driver asks for. */
public record QueryRoutes(QueryService queries) implements Routes {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRoutes.class);

  @Override
  public void addTo(Api api) {
    api.post("/query", Access.query(Target.PROJECT_FIELD), "Answers SQL")
        .write(QueryBody.class, (request, body) -> answer(request, body, false));
    api.post("/query/prestate", Access.query(Target.PROJECT_FIELD), "Gives a query's columns")
        .write(QueryBody.class, (request, body) -> answer(request, body, true));
    api.get("/query/running", Access.ANY_USER, "Lists the caller's queries in progress")
        .answer(
            request ->
                Api.array(queries.running(Api.caller(request)).stream().map(QueryRoutes::json)));
    api.put("/query/{queryId}/stop", Access.ANY_USER, "Stops the caller's queries with this id")
        .answer(this::stop);
    api.get(
            "/tables_and_columns",
            Access.query(Target.PROJECT_PARAMETER),
            "Lists the tables that a project's cubes are made of")
        .answer(this::tables);
  }

  private void answer(Context request, QueryBody body, boolean onlyColumns)
      throws IOException, InterruptedException {
    queries.checkAnswersQueries();
    ClientQuery query = body.toQuery(request);
    AnswerJson answer = new AnswerJson(request);
    try {
      if (onlyColumns) {
        queries.describe(Api.caller(request), query, answer);
      } else {
        Metrics.leaveToService(request);
        queries.execute(Api.caller(request), query, answer);
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      if (!answer.fail(e)) {
        throw e;
      }
      LOG.info("The answer to query {} was broken off: {}", query.id(), e.getMessage());
    }
  }

  private JsonNode stop(Context request) {
    queries.stop(Api.caller(request), request.pathParam("queryId"));
    return MissingNode.getInstance();
  }

  private JsonNode tables(Context request) throws IOException {
    List<Table> tables = queries.tables(Api.caller(request), Api.project(request));
    return Api.array(tables.stream().map(JdbcTableJson::of));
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
}
