package io.kylinmr.rest;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.google.common.base.Splitter;
import com.google.common.primitives.Primitives;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Describes routes in OpenAPI 3.0, from their declarations alone. */
final class OpenApi {
  private static final String COMPONENTS =
      """
      {"securitySchemes": {
         "basic": {"type": "http", "scheme": "basic"},
         "cookie": {"type": "apiKey", "in": "cookie", "name": "JSESSIONID"},
         "token": {"type": "http", "scheme": "bearer", "description": "From run/token.json in the data folder"}},
       "responses": {"refusal": {
         "description": "A refusal or failure, whose msg names the cause",
         "content": {"application/json": {"schema": {"type": "object", "properties": {
           "code": {"type": "string"}, "errorCode": {"type": "string"}, "field": {"type": "string", "nullable": true},
           "msg": {"type": "string"}, "exception": {"type": "string"}, "url": {"type": "string"}}}}}}}}
      """;

  private OpenApi() {}

  static JsonNode describe(List<Endpoint> operations, String version) {
    ObjectNode document = Api.object().put("openapi", "3.0.3");
    document.putObject("info").put("title", "Kylin MR").put("version", version);
    document.putArray("servers").addObject().put("url", Api.BASE);
    ObjectNode paths = document.putObject("paths");
    for (Endpoint operation : operations) {
      List<String> segments = sharedSegments(operation, operations);
      paths
          .withObjectProperty(String.join("/", segments))
          .set(operation.method().name().toLowerCase(Locale.ROOT), describe(operation, segments));
    }
    return document.set("components", Api.parse(COMPONENTS));
  }

  /**
   * OpenAPI forbids paths that differ only in their parameters' names, as Kylin's for tables do. So
   * these share one path, with parameters such as {@code {project_or_tables}}.
   */
  private static List<String> sharedSegments(Endpoint operation, List<Endpoint> all) {
    List<Endpoint> alike =
        all.stream().filter(other -> shapeOf(other).equals(shapeOf(operation))).toList();
    return IntStream.range(0, segmentsOf(operation).size())
        .mapToObj(
            index ->
                alike.stream()
                    .map(other -> segmentsOf(other).get(index))
                    .distinct()
                    .collect(joining())
                    .replace("}{", "_or_"))
        .toList();
  }

  private static ObjectNode describe(Endpoint operation, List<String> shared) {
    ObjectNode json =
        Api.object()
            .put("summary", operation.summary())
            .put("description", "Who may call this: " + whoMayCall(operation.access()) + ".");
    json.putArray("tags").add(shared.get(1));
    ArrayNode security = json.putArray("security");
    schemesOf(operation.access()).forEach(scheme -> security.addObject().putArray(scheme));

    ArrayNode parameters = json.putArray("parameters");
    for (int index = 0; index < shared.size(); index++) {
      if (shared.get(index).startsWith("{")) {
        String meaning = "The " + withoutBraces(segmentsOf(operation).get(index));
        parameters.add(
            parameter(Parameter.text(withoutBraces(shared.get(index)), meaning), "path", true));
      }
    }
    for (Parameter parameter : operation.queryParameters()) {
      boolean namesTarget =
          operation.access() instanceof Access.InProject rule
              && rule.target().place() == Target.Place.QUERY
              && rule.target().name().equals(parameter.name());
      parameters.add(parameter(parameter, "query", namesTarget));
    }
    if (operation.body() != null) {
      json.putObject("requestBody")
          .putObject("content")
          .putObject("application/json")
          .set("schema", schemaOf(TypeFactory.defaultInstance().constructType(operation.body())));
    }
    ObjectNode responses = json.putObject("responses");
    responses
        .putObject("200")
        .put("description", "Done")
        .putObject("content")
        .putObject(operation.answerType());
    responses.putObject("default").put("$ref", "#/components/responses/refusal");
    return json;
  }

  private static ObjectNode parameter(Parameter parameter, String place, boolean required) {
    ObjectNode json =
        Api.object()
            .put("name", parameter.name())
            .put("in", place)
            .put("required", required)
            .put("description", parameter.description());
    json.putObject("schema").put("type", parameter.type());
    return json;
  }

  private static ObjectNode schemaOf(JavaType type) {
    ObjectNode schema = Api.object();
    Class<?> raw = Primitives.wrap(type.getRawClass());
    if (raw.isRecord()) {
      ObjectNode properties = schema.put("type", "object").putObject("properties");
      for (RecordComponent field : raw.getRecordComponents()) {
        properties.set(
            field.getName(),
            schemaOf(TypeFactory.defaultInstance().constructType(field.getGenericType())));
      }
    } else if (type.isMapLikeType()) {
      schema.put("type", "object").set("additionalProperties", schemaOf(type.getContentType()));
    } else if (type.isCollectionLikeType()) {
      schema.put("type", "array").set("items", schemaOf(type.getContentType()));
    } else if (raw.isEnum()) {
      schema.put("type", "string").set("enum", Api.tree(raw.getEnumConstants()));
    } else if (raw == Integer.class || raw == Long.class) {
      schema.put("type", "integer").put("format", raw == Long.class ? "int64" : "int32");
    } else if (Number.class.isAssignableFrom(raw)) {
      schema.put("type", "number");
    } else if (raw == Boolean.class) {
      schema.put("type", "boolean");
    } else if (raw == String.class) {
      schema.put("type", "string");
    }
    return schema;
  }

  static String whoMayCall(Access access) {
    if (access instanceof Access.InProject rule) {
      return "a user with at least the role %s in the project".formatted(rule.role().label());
    }
    return switch ((Access.Global) access) {
      case PUBLIC -> "anyone";
      case ANY_USER -> "any user";
      case SERVER_ADMIN -> "a server admin";
      case OWNER -> "the command line on the server's machine";
    };
  }

  private static List<String> schemesOf(Access access) {
    if (access == Access.PUBLIC) {
      return List.of();
    }
    return access == Access.OWNER ? List.of("token") : List.of("basic", "cookie");
  }

  private static List<String> segmentsOf(Endpoint operation) {
    return Splitter.on('/').splitToList(operation.path());
  }

  private static String shapeOf(Endpoint operation) {
    return operation.path().replaceAll("\\{\\w+}", "{}");
  }

  private static String withoutBraces(String segment) {
    return segment.substring(1, segment.length() - 1);
  }
}
