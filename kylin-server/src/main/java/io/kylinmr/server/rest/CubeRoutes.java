package io.kylinmr.server.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.advisor.estimate.Costs;
import io.kylinmr.cube.catalog.Redactor;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.service.Inspections;
import io.kylinmr.server.service.Staleness;
import io.kylinmr.source.hive.flat.FlatSelect;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Cubes, their segments, and what is in those. */
final class CubeRoutes {
  private final Kylin kylin;

  CubeRoutes(Kylin kylin) {
    this.kylin = kylin;
  }

  void addTo(Api api) {
    api.get("/cubes", Access.ANY_USER, "Lists cubes")
        .parameters(
            Parameter.text("cubeName", "Part of the cube's name"),
            Parameter.text("modelName", "Only this model's"),
            Parameter.text("projectName", "Only this project's"),
            Parameter.LIMIT,
            Parameter.OFFSET)
        .answer(this::list);
    api.get("/cubes/{cube}", Access.query(Target.CUBE), "Gives a cube and its segments")
        .answer(request -> json(kylin.catalog().cube(request.pathParam("cube"))));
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
            kylin.catalog().cubes().stream()
                .filter(cube -> Api.caller(request).sees(cube.project()))
                .filter(cube -> query.contains("cubeName", cube.definition().name()))
                .filter(cube -> query.matches("modelName", cube.definition().model().name()))
                .filter(cube -> query.matches("projectName", cube.project())))) {
      cubes.add(json(cube));
    }
    return Api.array(cubes.stream());
  }

  private JsonNode statistics(Context request) throws IOException {
    String cube = kylin.catalog().cube(request.pathParam("cube")).definition().name();
    List<JsonNode> segments = new ArrayList<>();
    for (Inspections.Finding<SegmentReport> report : kylin.inspections().statistics(cube)) {
      Segment segment = report.segment();
      segments.add(
          CubeJson.statistics(cube, segment, report.found())
              .put(
                  "expansion_warning",
                  Costs.warning(segment, kylin.workspace().files(segment.id())).orElse(null)));
    }
    return Api.array(segments.stream());
  }

  private JsonNode sql(Context request) throws IOException {
    CubeDefinition cube = kylin.catalog().cube(request.pathParam("cube")).definition();
    return Api.object().put("sql", FlatSelect.of(cube, HiveFilters::write));
  }

  private JsonNode segmentSql(Context request) throws IOException, InterruptedException {
    CubeDefinition current = kylin.catalog().cube(request.pathParam("cube")).definition();
    try (Lease lease = kylin.cubes().lease()) {
      Segment segment = lease.get(current.name()).named(request.pathParam("segment"));
      CubeDefinition cube =
          segment.isReady() ? kylin.workspace().definitions().of(segment) : current;
      List<Extent> extents = segment.isReady() ? segment.built() : List.of(segment.extent());
      return Api.object()
          .put("sql", FlatSelect.of(kylin.hive(), cube, extents, HiveFilters::write));
    }
  }

  private JsonNode tables(Context request) throws IOException {
    return Api.array(
        kylin.inspections().statistics(request.pathParam("cube")).stream()
            .map(report -> CubeJson.table(report.segment(), report.found())));
  }

  private JsonNode holes(Context request) throws IOException {
    return holes(kylin.cubes().get(request.pathParam("cube")));
  }

  private static JsonNode holes(Cube cube) {
    return Api.array(cube.holes().stream().map(CubeJson::range));
  }

  private JsonNode segments(Context request) throws IOException, InterruptedException {
    DeclaredCube declared = kylin.catalog().cube(request.pathParam("cube"));
    try (Lease lease = kylin.cubes().lease()) {
      Cube cube = lease.get(declared.definition().name());
      Staleness.Report source = kylin.staleness().report(declared, cube);
      ObjectNode json = Api.object();
      json.set(
          "segments",
          Api.array(cube.segments().stream().map(segment -> withNeeds(segment, declared, source))));
      json.set("holes", holes(cube));
      List<String> notes = new ArrayList<>(kylin.merges().explain(declared, cube));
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
                ? kylin.optimizations().fitOf(segment, declared).name().toLowerCase(Locale.ROOT)
                : null);
  }

  private JsonNode verify(Context request) throws IOException, InterruptedException {
    boolean withheld = holdsHiddenColumns(request);
    List<ObjectNode> verdicts =
        kylin.inspections().verify(request.pathParam("cube")).stream()
            .map(CubeJson::verdict)
            .toList();
    for (ObjectNode verdict : verdicts) {
      if (withheld && !verdict.path("differences").isEmpty()) {
        verdict.putArray("differences").add(Redactor.WITHHELD);
      }
    }
    return Api.array(verdicts.stream());
  }

  /** An older segment may, and a difference quotes a measure's values without naming its column. */
  private boolean holdsHiddenColumns(Context request) throws IOException {
    Redactor redactor = kylin.catalog().redactor(Api.project(request), Api.audience(request));
    String cube = kylin.catalog().cube(request.pathParam("cube")).definition().name();
    try (Lease lease = kylin.cubes().lease()) {
      return lease.get(cube).readySegments().stream()
          .map(kylin.workspace().definitions()::of)
          .anyMatch(built -> redactor.reveals(built.flatColumns().toString()));
    }
  }

  private JsonNode json(DeclaredCube cube) throws IOException {
    return CubeJson.cube(cube, kylin.cubes().get(cube.definition().name()));
  }
}
