package io.kylinmr.rest;

import static com.google.common.base.Preconditions.checkArgument;

import io.javalin.http.HandlerType;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route as it was declared, which is all that permission checks and the OpenAPI description use.
 *
 * @param path below {@link Api#BASE}
 * @param parameters of the query string, apart from one that {@code access} reads
 */
record Endpoint(
    HandlerType method,
    String path,
    Access access,
    String summary,
    List<Parameter> parameters,
    @Nullable Class<? extends Record> body,
    String answerType) {
  Endpoint {
    checkArgument(!summary.isBlank(), "%s needs a summary", path);
    if (access instanceof Access.InProject rule) {
      String name = rule.target().name();
      checkArgument(
          switch (rule.target().place()) {
            case PATH -> path.contains("{" + name + "}");
            case QUERY -> true;
            case BODY ->
                body != null
                    && Stream.of(body.getRecordComponents())
                        .map(RecordComponent::getName)
                        .anyMatch(name::equals);
          },
          "%s lacks the %s that its access rule reads",
          path,
          name);
    }
  }

  /** Those declared, and any that the access rule reads. */
  List<Parameter> queryParameters() {
    Map<String, Parameter> all = new LinkedHashMap<>();
    if (access instanceof Access.InProject rule) {
      Target target = rule.target();
      if (target.place() == Target.Place.QUERY) {
        all.put(target.name(), Parameter.text(target.name(), "Its name"));
      }
      if (target.kind() == Target.Kind.MODEL) {
        all.put("project", Parameter.text("project", "Needed if several projects have the model"));
      }
    }
    parameters.forEach(parameter -> all.put(parameter.name(), parameter));
    return List.copyOf(all.values());
  }

  @Override
  public String toString() {
    return method.name() + " " + path;
  }
}
