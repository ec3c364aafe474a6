package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.advisor.log.CuboidHits;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.api.LoggedQueryResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queries that a project has had, and the cuboids that they read. */
public record QueryLogRoutes(Catalog catalog, QueryLog log) implements Routes {
  private static final Parameter CUBE = Parameter.text("cube", "Only those that read this cube");
  private static final Parameter SEARCH =
      Parameter.text("search", "Only those whose SQL or user has this text, in any letter case");
  private static final Parameter OUTCOME =
      Parameter.text(
          "outcome",
          "Only those that ended so: answered, pushed_down, refused, over_limit, invalid, stopped or failed");

  @Override
  public void addTo(Api api) {
    api.get("/projects/{project}/queries", Access.query(Target.PROJECT), "Lists the latest queries")
        .parameters(CUBE, SEARCH, OUTCOME, Parameter.LIMIT, Parameter.OFFSET)
        .answer(this::list);
    api.get(
            "/cubes/{cube}/hits",
            Access.query(Target.CUBE),
            "Counts the logged reads of each cuboid")
        .answer(this::hits);
  }

  private List<LoggedQueryResponse> list(Context request) throws IOException {
    String project = Api.project(request);
    Redactor redactor = catalog.visibleTables(project, Api.audience(request)).redactor();
    Caller caller = Api.caller(request);
    QueryString query = new QueryString(request);
    Stream<LoggedQuery> visible =
        log.read(project).stream()
            .filter(logged -> query.matches(OUTCOME.name(), logged.outcome().name()))
            .filter(
                logged ->
                    query.contains(SEARCH.name(), logged.sql())
                        || query.contains(SEARCH.name(), logged.user()))
            .filter(logged -> AccessPolicy.mayRead(caller, project, logged, redactor))
            .filter(
                logged ->
                    query.value(CUBE.name()) == null
                        || logged.scans().stream()
                            .anyMatch(scan -> query.matches(CUBE.name(), scan.cube())));
    return query.page(visible).stream().map(logged -> json(logged, redactor)).toList();
  }

  private static LoggedQueryResponse json(LoggedQuery query, Redactor redactor) {
    return new LoggedQueryResponse(
        query.time(),
        query.user(),
        query.protocol(),
        query.tables().stream().map(redactor::redact).toList(),
        query.sql(),
        query.isSqlWhole(),
        query.outcome().name().toLowerCase(Locale.ROOT),
        reasonOf(query, redactor),
        query.durationMs(),
        query.scans().stream().mapToLong(scan -> cellsOf(scan, redactor)).sum(),
        query.rowsReturned(),
        query.scans().stream().map(scan -> json(scan, redactor)).toList());
  }

  /**
   * A mistake's message is the one that its user got. To withhold it would tell them that a name
   * which they had guessed is a hidden column's.
   */
  private static @Nullable String reasonOf(LoggedQuery query, Redactor redactor) {
    String reason = query.reason();
    return reason == null || query.outcome() == LoggedQuery.Outcome.INVALID
        ? reason
        : redactor.redact(reason);
  }

  private static LoggedQueryResponse.Scan json(LoggedQuery.Scan scan, Redactor redactor) {
    List<String> dimensions = scan.stored().stream().map(redactor::redact).toList();

    return new LoggedQueryResponse.Scan(
        scan.cube(), scan.cuboid(), cellsOf(scan, redactor), dimensions, scan.keptRows());
  }

  private static long cellsOf(LoggedQuery.Scan scan, Redactor redactor) {
    return redactor.hidesRows() ? 0 : scan.cells();
  }

  private JsonNode hits(Context request) throws IOException {
    DeclaredCube cube = catalog.cube(request.pathParam("cube"));
    return Api.array(
        CuboidHits.of(cube.definition(), log.read(cube.project())).stream()
            .map(
                hits ->
                    Api.object()
                        .put("cuboid", hits.cuboid())
                        .<ObjectNode>set("dimensions", Api.tree(hits.dimensions()))
                        .put("hits", hits.hits())
                        .put("exact_hits", hits.exactHits())
                        .put("rows_read", hits.cells())
                        .put("last_time", hits.lastTime())));
  }
}
