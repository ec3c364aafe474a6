package io.kylinmr.rest;

import io.javalin.http.Context;
import io.kylinmr.api.DryRunResponse;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.cube.Consequences;
import java.util.List;

/** The parameter with which a request that changes a cube only says what it would do. */
final class DryRun {
  static final Parameter PARAMETER =
      Parameter.flag(
          "dryRun",
          "true changes nothing, and answers with the jobs, segments and notes that would follow");

  private DryRun() {}

  /** Any other word is refused, since it must not pass for false. */
  static boolean isAsked(Context request) {
    List<String> given = Api.parameter(request, PARAMETER.name());
    if (!List.of("true", "false").containsAll(given)) {
      throw new InvalidInputException("The parameter dryRun must be true or false.");
    }
    return given.contains("true");
  }

  /** A route that has no dry run must not do the real thing instead. */
  static void checkOffered(Endpoint route, Context request) {
    if (request.queryParam(PARAMETER.name()) != null
        && route.parameters().stream().noneMatch(known -> known.name().equals(PARAMETER.name()))) {
      throw new InvalidInputException(
          "%s has no parameter dryRun. Nothing was done.".formatted(route));
    }
  }

  static DryRunResponse json(Consequences found) {
    return new DryRunResponse(
        found.jobs().stream().map(CubeJson::range).toList(),
        found.restored().stream().map(CubeJson::segment).toList(),
        found.retired().stream().map(CubeJson::segment).toList(),
        found.notes());
  }
}
