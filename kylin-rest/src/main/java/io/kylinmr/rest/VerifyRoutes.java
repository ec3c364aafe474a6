package io.kylinmr.rest;

import io.javalin.http.Context;
import io.kylinmr.api.LatestVerifyResponse;
import io.kylinmr.api.VerifyResponse;
import io.kylinmr.build.verify.Verdict;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.service.cube.Verifications;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks cubes against their sources. */
public record VerifyRoutes(
    Catalog catalog, CubeRepository cubes, SegmentDefinitions stored, Verifications verifications)
    implements Routes {
  @Override
  public void addTo(Api api) {
    Access operate = Access.operate(Target.CUBE);
    api.post("/cubes/{cube}/verify", operate, "Checks a cube against its source")
        .answer(this::verify);
    api.get(
            "/cubes/{cube}/verify",
            operate,
            "Gives the latest such check since the server started, or null")
        .answer(this::latest);
  }

  private List<VerifyResponse> verify(Context request) throws IOException, InterruptedException {
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(catalog.cube(request.pathParam("cube")).definition().name());
      return json(request, cube, verifications.verify(cube, Api.caller(request).name()));
    }
  }

  private @Nullable LatestVerifyResponse latest(Context request) throws IOException {
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(catalog.cube(request.pathParam("cube")).definition().name());
      Verifications.Run run = verifications.latest(cube).orElse(null);
      return run == null
          ? null
          : new LatestVerifyResponse(
              run.user(),
              run.startedAt(),
              run.verdicts() == null && run.error() == null,
              !run.segments().equals(cube.readySegments()),
              run.error(),
              json(request, cube, run.standingIn(cube)));
    }
  }

  /**
   * An older segment may hold a column that is hidden now. Its differences cannot be redacted,
   * because they quote values without naming the column.
   */
  private List<VerifyResponse> json(Context request, Cube cube, List<Verdict> verdicts)
      throws IOException {
    Redactor redactor = catalog.redactor(Api.project(request), Api.audience(request));
    boolean withheld =
        cube.readySegments().stream()
            .map(stored::of)
            .anyMatch(built -> redactor.reveals(built.flatColumns() + " " + built.sourceColumns()));
    return verdicts.stream().map(verdict -> CubeJson.verdict(verdict, withheld)).toList();
  }
}
