package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.kylinmr.api.TopicRequests.InferBody;
import io.kylinmr.api.TopicRequests.InferResponse;
import io.kylinmr.api.TopicRequests.StreamSampleBody;
import io.kylinmr.api.TopicRequests.StreamSampleResponse;
import io.kylinmr.api.TopicRequests.StreamingBody;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.table.TopicJson;
import io.kylinmr.service.sample.StreamSample;
import io.kylinmr.service.table.TopicTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tables of Kafka's topics. The server connects to their brokers, so only its admins name them. */
public record TopicRoutes(Catalog catalog, TopicTables tables, StreamSample sample)
    implements Routes {
  @Override
  public void addTo(Api api) {
    Access admin = Access.SERVER_ADMIN;
    api.post("/streaming/infer", admin, "Proposes a table's definition from a topic's messages")
        .answer(InferBody.class, this::infer);
    api.post("/streaming", admin, "Creates a table of Kafka's")
        .largeBody()
        .answer(StreamingBody.class, this::save);
    api.put("/streaming", admin, "Updates a table of Kafka's, or its topic")
        .largeBody()
        .answer(StreamingBody.class, this::save);
    Access ofProject = Access.admin(Target.PROJECT_PARAMETER);
    api.get("/streaming/getConfig", ofProject, "Lists the project's tables that are streams")
        .parameters(Parameter.text("table", "DB.TABLE, to list only that"))
        .answer(request -> streams(request, "table").stream().map(TopicRoutes::mark).toList());
    api.get("/streaming/getKfkConfig", ofProject, "Lists their brokers, topics and parsers")
        .parameters(Parameter.text("kafkaConfigName", "DB.TABLE, to list only that"))
        .answer(this::topics);
    api.delete(
            "/streaming/{project}/{name}",
            Access.admin(Target.PROJECT),
            "Takes a table of Kafka's that no model uses out of a project, with its topic's settings")
        .answer(this::delete);
    api.post(
            "/sample/stream",
            admin,
            "Sends messages to the streaming example, and creates its cube")
        .answer(StreamSampleBody.class, (request, body) -> feed(body));
  }

  private InferResponse infer(Context request, InferBody body)
      throws IOException, InterruptedException {
    String brokers = Api.required(body.brokers(), "brokers");
    checked(brokers, "brokers", TopicJson::parseBrokers);
    DefinitionFile bare =
        TopicTables.definition(
            checked(body.table(), "table", TableName::parse),
            brokers,
            checked(body.topic(), "topic", TopicJson::checkName),
            Api.required(body.timeField(), "timeField"),
            Strings.nullToEmpty(body.timePattern()));
    TopicTables.Completed inferred = tables.infer(bare, Api.caller(request));
    return new InferResponse(
        inferred.files().get(0).text(),
        inferred.notes().stream().map(note -> note.replace(bare.path() + ": ", "")).toList());
  }

  private static <T> T checked(@Nullable String text, String field, Function<String, T> parser) {
    try {
      return parser.apply(Api.required(text, field).strip());
    } catch (InvalidInputException e) {
      throw e.at(field);
    }
  }

  private JsonNode save(Context request, StreamingBody body)
      throws IOException, InterruptedException {
    String project = Api.required(body.project(), "project");
    boolean creating = request.method().equals(HandlerType.POST);
    List<DefinitionFile> files = new ArrayList<>();
    add(files, "tableData", body.tableData());
    add(files, "streamingConfig", body.streamingConfig());
    add(files, "kafkaConfig", body.kafkaConfig());
    TopicTables.Completed completed = tables.complete(files, project, Api.caller(request));
    ApplyResult saved =
        catalog
            .apply(completed.files(), project, false, proposed -> check(proposed, creating))
            .noting(completed.notes());
    return ((ObjectNode) Api.tree(body))
        .put("successful", true)
        .put("message", saved.notes().isEmpty() ? null : String.join("\n", saved.notes()));
  }

  private static void add(List<DefinitionFile> files, String field, @Nullable String text) {
    if (!Strings.isNullOrEmpty(text)) {
      files.add(new DefinitionFile(field, text));
    }
  }

  private static void check(ApplyResult proposed, boolean creating) {
    for (ApplyResult.Item item : proposed.items()) {
      boolean isNew = item.outcome() == ApplyResult.Outcome.CREATED;
      DefinitionKind kind = item.kind();
      if (kind == DefinitionKind.TABLE && creating && !isNew) {
        throw new ConflictException(
                "Project '%s' has a table %s already. Choose another name, or replace that one."
                    .formatted(item.project(), item.name()))
            .coded(ErrorCode.NAME_TAKEN)
            .at("table");
      } else if (kind == DefinitionKind.TABLE && !creating && isNew) {
        throw new NotFoundException(
            "Project '%s' has no table %s to replace. Create it first."
                .formatted(item.project(), item.name()));
      } else if (kind != DefinitionKind.TABLE
          && !kind.isPartOfTable()
          && !(kind == DefinitionKind.PROJECT && isNew)) {
        throw new InvalidInputException(
            "Nothing was saved: this call takes a table and its topic, but the JSON defines a %s."
                .formatted(kind.label()));
      }
    }
  }

  private List<Table> streams(Context request, String parameter) throws IOException {
    String only = new QueryString(request).value(parameter);
    return catalog.tables(Api.project(request)).stream()
        .filter(table -> table.sourceType() == SourceType.KAFKA)
        .filter(table -> only == null || table.name().equals(TableName.parse(only)))
        .toList();
  }

  private static JsonNode mark(Table table) {
    return Api.object().put("name", table.name().toString()).put("type", "kafka");
  }

  /** As they were written, but always with the fields that Kylin's clients look for. */
  private List<JsonNode> topics(Context request) throws IOException {
    String project = Api.project(request);
    List<JsonNode> topics = new ArrayList<>();
    for (Table table : streams(request, "kafkaConfigName")) {
      String name = table.name().toString();
      JsonNode own =
          Api.parse(catalog.text(project, DefinitionKind.TABLE, name)).path(TopicJson.FIELD);
      ObjectNode json =
          (ObjectNode)
              (own.isObject() ? own : Api.parse(catalog.text(project, DefinitionKind.KAFKA, name)));
      Topic topic = Topic.of(table);
      json.put("name", name).put("timeout", topic.timeoutMillis());
      if (!json.hasNonNull("clusters")) {
        json.remove("brokers");
        ArrayNode brokers = json.putArray("clusters").addObject().putArray("brokers");
        for (String broker : topic.brokers()) {
          int colon = broker.lastIndexOf(':');
          brokers
              .addObject()
              .put("id", brokers.size() - 1)
              .put("host", broker.substring(0, colon))
              .put("port", Integer.parseInt(broker.substring(colon + 1)));
        }
      }
      topics.add(json);
    }
    return topics;
  }

  private JsonNode delete(Context request) throws IOException {
    String project = Api.project(request);
    TableName name = TableName.parse(request.pathParam("name"));
    if (catalog.table(project, name).filter(it -> it.sourceType() == SourceType.KAFKA).isEmpty()) {
      throw new NotFoundException(
          "Project '%s' has no table %s of Kafka's. `tables %1$s` lists its tables."
              .formatted(project, name));
    }
    catalog.remove(project, DefinitionKind.TABLE, List.of(name.toString()));
    return Api.object();
  }

  private StreamSampleResponse feed(StreamSampleBody body)
      throws IOException, InterruptedException {
    sample.feed(Api.required(body.brokers(), "brokers"));
    return new StreamSampleResponse(
        StreamSample.PROJECT, StreamSample.CUBE, StreamSample.TOPIC, StreamSample.MESSAGES);
  }
}
