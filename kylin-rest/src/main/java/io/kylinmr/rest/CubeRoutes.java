package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.http.Context;
import io.kylinmr.advisor.estimate.Costs;
import io.kylinmr.api.CubeResponse;
import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.api.StatisticsResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.job.Scheduler;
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
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Cubes, their segments, and what is in those. */
public record CubeRoutes(
    Catalog catalog,
    CubeRepository cubes,
    Scheduler jobs,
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
        .answer(request -> holes(cubes.get(request.pathParam("cube"))));
  }

  private List<CubeResponse> list(Context request) throws IOException {
    QueryString query = new QueryString(request);
    List<CubeResponse> page = new ArrayList<>();
    for (DeclaredCube cube :
        query.page(
            catalog.cubes().stream()
                .filter(cube -> Api.caller(request).seesCubes(cube.project()))
                .filter(cube -> query.contains("cubeName", cube.definition().name()))
                .filter(cube -> query.matches("modelName", cube.definition().model().name()))
                .filter(cube -> query.matches("projectName", cube.project())))) {
      Optional<Cube> state = cubes.ifReadable(cube.definition().name());
      page.add(
          state.isPresent() ? CubeJson.cube(cube, state.get(), jobs) : CubeJson.unreadable(cube));
    }
    return page;
  }

  private List<StatisticsResponse> statistics(Context request) throws IOException {
    DeclaredCube cube = catalog.cube(request.pathParam("cube"));
    List<StatisticsResponse> segments = new ArrayList<>();
    for (Inspections.Finding<SegmentReport> report :
        inspections.statistics(cube.definition().name())) {
      Segment segment = report.segment();
      String warning = Costs.warning(segment, workspace.files(segment.id())).orElse(null);
      segments.add(CubeJson.statistics(cube, segment, report.found(), warning));
    }
    return segments;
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

  private static List<SegmentRange> holes(Cube cube) {
    return Stream.<Extent>concat(cube.holes().stream(), new StreamSegments(cube).holes().stream())
        .map(CubeJson::range)
        .toList();
  }

  private SegmentsResponse segments(Context request) throws IOException, InterruptedException {
    DeclaredCube declared = catalog.cube(request.pathParam("cube"));
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(declared.definition().name());
      Staleness.Report source = staleness.report(declared, cube);
      Map<String, String> statuses = CubeJson.jobStatuses(cube, jobs);
      List<SegmentsResponse.Checked> segments = new ArrayList<>();
      for (Segment segment : cube.segments()) {
        String fit =
            segment.isReady()
                ? optimizations.fitOf(segment, declared).name().toLowerCase(Locale.ROOT)
                : null;
        List<String> changes = source.changes().get(segment.id());
        segments.add(
            new SegmentsResponse.Checked(
                CubeJson.segment(segment),
                changes,
                source.expired().contains(segment.id()),
                segment.isReady() ? null : statuses.get(segment.jobId()),
                fit));
      }
      List<String> notes = new ArrayList<>(merges.explain(declared, cube));
      notes.addAll(source.notes());
      return new SegmentsResponse(segments, holes(cube), notes);
    }
  }

  private CubeResponse json(DeclaredCube cube) throws IOException {
    return CubeJson.cube(cube, cubes.get(cube.definition().name()), jobs);
  }
}
