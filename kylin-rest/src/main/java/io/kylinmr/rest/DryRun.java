package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import io.javalin.http.Context;
import io.kylinmr.api.DryRunResponse;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.cube.Consequences;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The parameter with which a request that changes a cube only says what it would do. */
final class DryRun {
  static final Parameter PARAMETER =
      Parameter.flag(
          "dryRun",
          "true changes nothing, and answers with the jobs, segments and notes that would follow");

  private static final Pattern SPELLINGS = Pattern.compile("dry[-_]?run", Pattern.CASE_INSENSITIVE);
  private static final int UNUSED_BODY_BYTES = 4096;

  private DryRun() {}

  /** Any other word is refused, since it must not pass for false. */
  static boolean isAsked(Context request) {
    List<String> given = Api.parameter(request, PARAMETER.name());
    if (!List.of("true", "false").containsAll(given)) {
      throw new InvalidInputException("The parameter dryRun must be true or false.");
    }
    return given.contains("true");
  }

  /** A dry run that is asked for where or how it is not offered must not do the real thing. */
  static void checkOffered(Endpoint route, Context request) throws IOException {
    boolean offered =
        route.parameters().stream().anyMatch(known -> known.name().equals(PARAMETER.name()));
    for (String given : request.queryParamMap().keySet()) {
      if (SPELLINGS.matcher(given).matches() && !(offered && given.equals(PARAMETER.name()))) {
        throw new InvalidInputException(
            "%s has no parameter %s. Nothing was done.%s"
                .formatted(route, given, offered ? " Write dryRun." : ""));
      }
    }
    if (route.body() == null && route.parameters().contains(PARAMETER)) {
      byte[] unused = request.bodyInputStream().readNBytes(UNUSED_BODY_BYTES);
      if (SPELLINGS.matcher(new String(unused, UTF_8)).find()) {
        throw notInBody(PARAMETER.name());
      }
    }
  }

  /** The same for a body, whose other unknown fields are ignored. */
  static void checkOffered(Class<?> type, JsonNode body) {
    body.forEachEntry(
        (field, value) -> {
          if (SPELLINGS.matcher(field).matches()
              && !value.equals(BooleanNode.FALSE)
              && Stream.of(type.getDeclaredFields())
                  .noneMatch(known -> known.getName().equals(field))) {
            throw notInBody(field);
          }
        });
  }

  private static InvalidInputException notInBody(String field) {
    return new InvalidInputException(
        "This call's body has no field %s. Nothing was done. The reference of REST calls says which take dryRun, and where."
            .formatted(field));
  }

  static DryRunResponse json(Consequences found) {
    return new DryRunResponse(
        found.jobs().stream().map(CubeJson::range).toList(),
        found.restored().stream().map(CubeJson::segment).toList(),
        found.retired().stream().map(CubeJson::segment).toList(),
        found.notes());
  }
}
