package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.javalin.http.Context;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.Detail;
import io.kylinmr.query.sql.SqlFunctionList;
import io.kylinmr.query.syntax.Words;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.query.RunningQuery;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** SQL, and all else that the JDBC driver asks for. */
public record QueryRoutes(QueryService queries) implements Routes {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRoutes.class);

  private record DetailBody(
      @Nullable String project, @Nullable String sql, @Nullable List<@Nullable String> row) {}

  @Override
  public void addTo(Api api) {
    api.post("/query", Access.query(Target.PROJECT_FIELD), "Answers SQL")
        .write(QueryBody.class, (request, body) -> answer(request, body, false));
    api.post("/query/prestate", Access.query(Target.PROJECT_FIELD), "Gives a query's columns")
        .write(QueryBody.class, (request, body) -> answer(request, body, true));
    api.post(
            "/query/detail",
            Access.query(Target.PROJECT_FIELD),
            "Writes the SQL for the rows behind one row of a grouped query's answer. left_out has"
                + " the columns that no cube keeps, and answerable is false if none keeps the rows")
        .answer(DetailBody.class, this::detail);
    api.get("/query/words", Access.ANY_USER, "Lists SQL's reserved words and its functions")
        .answer(
            request ->
                Map.of(
                    "reserved",
                    new TreeSet<>(Words.RESERVED),
                    "functions",
                    SqlFunctionList.names().distinct().sorted().toList()));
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

  private JsonNode detail(Context request, DetailBody body)
      throws IOException, InterruptedException {
    ClientQuery query =
        new QueryBody(body.project(), body.sql(), 0, 0, null, null, null).toQuery(request);
    Detail detail = queries.detail(Api.caller(request), query, Api.required(body.row(), "row"));
    return Api.object()
        .put("sql", detail.sql())
        .put("answerable", detail.answerable())
        .set("left_out", Api.tree(detail.leftOut()));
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
