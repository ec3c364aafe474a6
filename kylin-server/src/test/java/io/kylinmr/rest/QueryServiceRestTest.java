package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.ResultRow;
import java.sql.JDBCType;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reaches the service over HTTP, and turns the JSON back into its terms. */
class QueryServiceRestTest extends QueryServiceContract {
  @Override
  Connection connect(TestServer to, String user) {
    return new OverHttp(to, user);
  }

  private record OverHttp(TestServer server, String user) implements Connection {
    @Override
    public List<ResultRow> execute(ClientQuery query) {
      JsonNode answer = call("POST /query", bodyOf(query));
      assertThat(answer.path("queryId").asText()).isEqualTo(query.id());
      return answer
          .path("results")
          .valueStream()
          .map(
              row ->
                  new ResultRow(
                      columnsOf(answer), row.valueStream().map(JsonNode::textValue).toList()))
          .toList();
    }

    @Override
    public List<ResultColumn> describe(ClientQuery query) {
      JsonNode answer = call("POST /query/prestate", bodyOf(query));
      assertThat(answer.path("results")).isEmpty();
      return columnsOf(answer);
    }

    @Override
    public List<String> runningIds() {
      return call("GET /query/running", Map.of()).findValuesAsText("queryId");
    }

    @Override
    public void stop(String id) {
      call("PUT /query/" + id + "/stop", Map.of());
    }

    @Override
    public List<String> tables(String project) {
      return call("GET /tables_and_columns?project=" + project, Map.of())
          .valueStream()
          .map(table -> table.path("table_NAME").asText())
          .toList();
    }

    private JsonNode call(String call, Map<String, ?> body) {
      TestServer.Answer answer = server.call(user, call, body);
      String message = answer.body().path("msg").asText();
      return switch (answer.status()) {
        case 400 -> throw new InvalidInputException(message);
        case 404 -> throw new NotFoundException(message);
        case 409 -> throw new ConflictException(message);
        default -> answer.ok();
      };
    }
  }

  private static Map<String, ?> bodyOf(ClientQuery query) {
    List<Map<String, String>> params =
        query.parameters().stream()
            .map(Objects::requireNonNull)
            .map(
                value -> Map.of("className", value.getClass().getName(), "value", value.toString()))
            .toList();
    return Map.of(
        "queryId",
        query.id(),
        "project",
        query.project(),
        "sql",
        query.sql(),
        "params",
        params,
        "limit",
        query.limit(),
        "offset",
        query.offset());
  }

  private static List<ResultColumn> columnsOf(JsonNode answer) {
    return answer
        .path("columnMetas")
        .valueStream()
        .map(
            column ->
                new ResultColumn(
                    column.path("label").asText(),
                    JDBCType.valueOf(column.path("columnType").asInt()),
                    column.path("precision").asInt(),
                    column.path("scale").asInt(),
                    column.path("isNullable").asInt() == 1,
                    column.path("approximate").asBoolean()))
        .toList();
  }
}
