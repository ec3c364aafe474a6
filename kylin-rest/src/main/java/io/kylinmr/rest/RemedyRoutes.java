package io.kylinmr.rest;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.javalin.http.Context;
import io.kylinmr.service.design.Remedies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** From a refused query to the change that would answer it. */
public record RemedyRoutes(Remedies remedies) implements Routes {
  private record RemedyBody(@Nullable String project, @Nullable String sql) {}

  private record Change(
      String cube, List<String> reasons, @JsonProperty("cube_desc") Object cubeDesc) {}

  private record RemedyResponse(List<Change> changes, List<String> sufficient) {}

  @Override
  public void addTo(Api api) {
    api.post(
            "/design/remedy",
            Access.admin(Target.PROJECT_FIELD),
            "Proposes the changes to cubes that would answer a refused query, and names as"
                + " sufficient the cubes whose definitions need none. It saves nothing")
        .answer(RemedyBody.class, this::find);
  }

  private RemedyResponse find(Context request, RemedyBody body)
      throws IOException, InterruptedException {
    Remedies.Found found = remedies.find(Api.project(request), Api.required(body.sql(), "sql"));
    List<Change> changes = new ArrayList<>();
    found
        .changes()
        .forEach((cube, one) -> changes.add(new Change(cube, one.changes(), one.cubeDesc())));
    return new RemedyResponse(changes, found.sufficient());
  }
}
