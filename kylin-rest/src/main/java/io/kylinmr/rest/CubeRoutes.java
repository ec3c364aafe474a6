package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.advisor.estimate.Costs;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.cube.Inspections;
import io.kylinmr.service.staleness.Staleness;
import io.kylinmr.spi.source.SourceSql;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Cubes, their segments, and what is in those. */
public record CubeRoutes(
    Catalog catalog,
    CubeRepository cubes,
    SourceSql sourceSql,
    Inspections inspections,
    Merges merges,
    Optimizations optimizations,
    Staleness staleness,
    Workspace workspace)
    implements Routes {

  @Override
  public void addTo(Api api) {
    api.get("/cubes", Access.ANY_USER, "Lists cubes")
        .parameters(
            Parameter.text("cubeName", "Part of the cube's name"),
            Parameter.text("modelName", "Only this model's"),
            Parameter.text("projectName", "Only this project's"),
            Parameter.LIMIT,
            Parameter.OFFSET)
        .answer(this::list);
    api.get("/cubes/{cube}", Access.query(Target.CUBE), "Gives a cube and its segments")
        .answer(request -> json(catalog.cube(request.pathParam("cube"))));
    api.get(
            "/cubes/{cube}/segments",
            Access.query(Target.CUBE),
            "Gives what each segment needs, and why none merges")
        .answer(this::segments);
    api.get("/cubes/{cube}/stats", Access.query(Target.CUBE), "Gives each segment's cuboid sizes")
        .answer(this::statistics);
    api.get("/cubes/{cube}/sql", Access.query(Target.CUBE), "Gives the SELECT of a cube's rows")
        .verbatim()
        .answer(this::sql);
    api.get(
            "/cubes/{cube}/segs/{segment}/sql",
            Access.query(Target.CUBE),
            "Gives the SELECT of a segment's rows")
        .answer(this::segmentSql);
    api.get("/cubes/{cube}/hbase", Access.query(Target.CUBE), "Gives each segment's HBase table")
        .answer(this::tables);
    api.get("/cubes/{cube}/holes", Access.query(Target.CUBE), "Gives the gaps between segments")
        .answer(this::holes);
    api.post(
            "/cubes/{cube}/verify", Access.operate(Target.CUBE), "Checks a cube against its source")
        .answer(this::verify);
  }

  private JsonNode list(Context request) throws IOException {
    QueryString query = new QueryString(request);
    List<JsonNode> cubes = new ArrayList<>();
    for (DeclaredCube cube :
        query.page(
            catalog.cubes().stream()
                .filter(cube -> Api.caller(request).sees(cube.project()))
                .filter(cube -> query.contains("cubeName", cube.definition().name()))
                .filter(cube -> query.matches("modelName", cube.definition().model().name()))
                .filter(cube -> query.matches("projectName", cube.project())))) {
      cubes.add(json(cube));
    }
    return Api.array(cubes.stream());
  }

  private JsonNode statistics(Context request) throws IOException {
    String cube = catalog.cube(request.pathParam("cube")).definition().name();
    List<JsonNode> segments = new ArrayList<>();
    for (Inspections.Finding<SegmentReport> report : inspections.statistics(cube)) {
      Segment segment = report.segment();
      segments.add(
          CubeJson.statistics(cube, segment, report.found())
              .put(
                  "expansion_warning",
                  Costs.warning(segment, workspace.files(segment.id())).orElse(null)));
    }
    return Api.array(segments.stream());
  }

  private JsonNode sql(Context request) throws IOException {
    CubeDefinition cube = catalog.cube(request.pathParam("cube")).definition();
    return Api.object().put("sql", sourceSql.select(cube));
  }

  private JsonNode segmentSql(Context request) throws IOException, InterruptedException {
    CubeDefinition current = catalog.cube(request.pathParam("cube")).definition();
    try (Lease lease = cubes.lease()) {
      Segment segment = lease.get(current.name()).named(request.pathParam("segment"));
      CubeDefinition cube = segment.isReady() ? workspace.definitions().of(segment) : current;
      List<Extent> extents = segment.isReady() ? segment.built() : List.of(segment.extent());
      return Api.object().put("sql", sourceSql.select(cube, extents));
    }
  }

  private JsonNode tables(Context request) throws IOException {
    return Api.array(
        inspections.statistics(request.pathParam("cube")).stream()
            .map(report -> CubeJson.table(report.segment(), report.found())));
  }

  private JsonNode holes(Context request) throws IOException {
    return holes(cubes.get(request.pathParam("cube")));
  }

  private static JsonNode holes(Cube cube) {
    return Api.array(cube.holes().stream().map(CubeJson::range));
  }

  private JsonNode segments(Context request) throws IOException, InterruptedException {
    DeclaredCube declared = catalog.cube(request.pathParam("cube"));
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(declared.definition().name());
      Staleness.Report source = staleness.report(declared, cube);
      ObjectNode json = Api.object();
      json.set(
          "segments",
          Api.array(cube.segments().stream().map(segment -> withNeeds(segment, declared, source))));
      json.set("holes", holes(cube));
      List<String> notes = new ArrayList<>(merges.explain(declared, cube));
      notes.addAll(source.notes());
      return json.set("notes", Api.tree(notes));
    }
  }

  private ObjectNode withNeeds(Segment segment, DeclaredCube declared, Staleness.Report source) {
    List<String> changes = source.changes().get(segment.id());
    return CubeJson.segment(segment)
        .<ObjectNode>set("stale", changes == null ? null : Api.tree(changes))
        .put(
            "definition",
            segment.isReady()
                ? optimizations.fitOf(segment, declared).name().toLowerCase(Locale.ROOT)
                : null);
  }

  private JsonNode verify(Context request) throws IOException, InterruptedException {
    boolean withheld = holdsHiddenColumns(request);
    List<ObjectNode> verdicts =
        inspections.verify(request.pathParam("cube")).stream().map(CubeJson::verdict).toList();
    for (ObjectNode verdict : verdicts) {
      if (withheld && !verdict.path("differences").isEmpty()) {
        verdict.putArray("differences").add(Redactor.WITHHELD);
      }
    }
    return Api.array(verdicts.stream());
  }

  /** An older segment may, and a difference quotes a measure's values without naming its column. */
  private boolean holdsHiddenColumns(Context request) throws IOException {
    Redactor redactor = catalog.redactor(Api.project(request), Api.audience(request));
    String cube = catalog.cube(request.pathParam("cube")).definition().name();
    try (Lease lease = cubes.lease()) {
      return lease.get(cube).readySegments().stream()
          .map(workspace.definitions()::of)
          .anyMatch(built -> redactor.reveals(built.flatColumns().toString()));
    }
  }

  private JsonNode json(DeclaredCube cube) throws IOException {
    return CubeJson.cube(cube, cubes.get(cube.definition().name()));
  }
}
