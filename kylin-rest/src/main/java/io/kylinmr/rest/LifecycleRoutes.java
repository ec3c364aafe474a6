package io.kylinmr.rest;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.javalin.http.Context;
import io.kylinmr.api.CubeRequests.CloneBody;
import io.kylinmr.api.CubeRequests.DeleteSegmentsBody;
import io.kylinmr.api.CubeRequests.RollbackBody;
import io.kylinmr.api.CubeResponse;
import io.kylinmr.api.DryRunResponse;
import io.kylinmr.api.GarbageResponse;
import io.kylinmr.api.OperationResponse;
import io.kylinmr.api.RollbackResponse;
import io.kylinmr.api.SegmentResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Rollback;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.cube.Consequences;
import io.kylinmr.service.cube.CubeAdmin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What an operator does to a cube without a job, its history, and cleanup. */
public record LifecycleRoutes(
    Catalog catalog,
    CubeRepository cubes,
    Scheduler jobs,
    SegmentDefinitions stored,
    Optimizations optimizations,
    CubeAdmin admin,
    Cleanup cleanup)
    implements Routes {
  private static final Parameter FORCE =
      Parameter.flag("force", "true deletes from a cube that goes on serving");

  private static final Parameter START = Parameter.text("start", "A time, inclusive");
  private static final Parameter END = Parameter.text("end", "A time, exclusive");

  @Override
  public void addTo(Api api) {
    Access admin = Access.admin(Target.CUBE);
    api.put("/cubes/{cube}/enable", admin, "Lets a cube answer queries")
        .parameters(DryRun.PARAMETER)
        .answer(request -> change(request, CubeChange::enable));
    api.put("/cubes/{cube}/disable", admin, "Keeps a cube from answering queries")
        .parameters(DryRun.PARAMETER)
        .answer(request -> change(request, CubeChange::disable));
    api.put("/cubes/{cube}/purge", admin, "Retires all segments of a disabled cube")
        .parameters(DryRun.PARAMETER)
        .answer(request -> change(request, CubeChange::purge));
    api.put("/cubes/{cube}/clone", admin, "Copies a cube's definition under a new name")
        .answer(CloneBody.class, this::copy);
    api.delete("/cubes/{cube}", admin, "Deletes a cube, and retires its segments")
        .parameters(DryRun.PARAMETER)
        .answer(this::drop);
    for (String path : List.of("/cubes/{cube}/segs/{segment}", "/cubes/{cube}/segs2/{segment}")) {
      api.delete(path, admin, "Retires one segment, by its name or its uuid")
          .parameters(FORCE, DryRun.PARAMETER)
          .answer(this::deleteSegment);
    }
    api.put(
            "/cubes/{cube}/delete_segments",
            admin,
            "Retires several segments, all or none, as one operation")
        .parameters(DryRun.PARAMETER)
        .largeBody()
        .answer(DeleteSegmentsBody.class, this::deleteSegments);
    api.get("/cubes/{cube}/history", Access.operate(Target.CUBE), "Lists what was done to a cube")
        .answer(
            request ->
                CubeJson.history(cubes.get(request.pathParam("cube")), Api.project(request)));
    api.put("/cubes/{cube}/rollback", admin, "Undoes an operation, by default the latest")
        .parameters(DryRun.PARAMETER)
        .answer(RollbackBody.class, this::rollback);
    api.get(
            "/cubes/{cube}/outdated",
            Access.query(Target.CUBE),
            "Lists the segments that optimize would take")
        .parameters(START, END)
        .answer(this::outdated);
    api.get("/admin/storage", Access.SERVER_ADMIN, "Lists the storage that nothing needs")
        .answer(request -> garbage(cleanup.list()));
    api.delete("/admin/storage", Access.SERVER_ADMIN, "Deletes the storage that nothing needs")
        .answer(request -> garbage(cleanup.deleteAll()));
  }

  private Record change(Context request, Function<CubeChange, Cube> change) throws IOException {
    if (DryRun.isAsked(request)) {
      return dryRun(request, change);
    }
    String cube = request.pathParam("cube");
    return CubeJson.cube(
        catalog.cube(cube), admin.change(cube, Api.caller(request).name(), change), jobs);
  }

  private DryRunResponse dryRun(Context request, Function<CubeChange, Cube> change)
      throws IOException {
    String cube = request.pathParam("cube");
    Cube after = admin.dryRun(cube, Api.caller(request).name(), change);
    return DryRun.json(Consequences.ofChange(catalog.cube(cube), after, stored));
  }

  private Record deleteSegments(Context request, DeleteSegmentsBody body) throws IOException {
    List<String> names =
        Api.required(body.segments(), "segments").stream()
            .map(name -> Api.required(name, "each of segments"))
            .toList();
    if (names.isEmpty()) {
      throw new InvalidInputException("The list of segments is empty. Name those to delete.");
    }
    return change(request, now -> now.delete(names, body.force()));
  }

  private Record deleteSegment(Context request) throws IOException {
    boolean force = Boolean.parseBoolean(new QueryString(request).value(FORCE.name()));
    return change(request, now -> now.delete(request.pathParam("segment"), force));
  }

  private CubeResponse copy(Context request, CloneBody body) throws IOException {
    if (body.project() != null && !body.project().equalsIgnoreCase(Api.project(request))) {
      throw new InvalidInputException(
          "A clone stays in its cube's project, '%s'. For another project, export and apply the files."
              .formatted(Api.project(request)));
    }
    String name = Api.required(body.cubeName(), "cubeName");
    Cube copy = admin.copy(request.pathParam("cube"), name, Api.caller(request).name());
    return CubeJson.cube(catalog.cube(name), copy, jobs);
  }

  private Object drop(Context request) throws IOException {
    if (DryRun.isAsked(request)) {
      return dryRun(request, now -> now.drop(Api.project(request)));
    }
    admin.drop(request.pathParam("cube"), Api.caller(request).name());
    return MissingNode.getInstance();
  }

  private Record rollback(Context request, RollbackBody body) throws IOException {
    DeclaredCube declared = catalog.cube(request.pathParam("cube"));
    if (DryRun.isAsked(request)) {
      return dryRun(
          request,
          now -> Rollback.of(now.cube(), declared.project(), body.operation(), now.actor()));
    }
    Cube cube =
        admin.rollback(request.pathParam("cube"), body.operation(), Api.caller(request).name());
    List<OperationResponse> history = CubeJson.history(cube, Api.project(request));
    return new RollbackResponse(
        history.get(history.size() - 1), Consequences.ofChange(declared, cube, stored).notes());
  }

  private List<SegmentResponse> outdated(Context request) throws IOException {
    QueryString query = new QueryString(request);
    BuildRequest range =
        new BuildRequest(
            request.pathParam("cube"),
            query.value(START.name()),
            query.value(END.name()),
            false,
            Map.of(),
            Api.caller(request).name());
    return optimizations.outdated(range).stream().map(CubeJson::segment).toList();
  }

  private static List<GarbageResponse> garbage(List<Cleanup.Garbage> found) {
    return found.stream()
        .map(it -> new GarbageResponse(it.kind().label(), it.name(), it.bytes(), it.origin()))
        .toList();
  }
}
