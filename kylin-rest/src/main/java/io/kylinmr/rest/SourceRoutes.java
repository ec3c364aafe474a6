package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.javalin.http.Context;
import io.kylinmr.api.HiveResponse;
import io.kylinmr.api.SourceRequests.HiveBody;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.table.ProjectTables;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceSql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Source tables: their definitions, and Hive itself. */
public record SourceRoutes(
    Catalog catalog, SourceCatalog source, SourceSql sourceSql, ProjectTables tables)
    implements Routes {

  private static final int MAX_HIVE_ROWS = 1_000_000;
  private static final Parameter SOURCE =
      Parameter.text(
          "source",
          "hive or jdbc. By default a loaded table's own, or else that of kylin.source.default");

  @Override
  public void addTo(Api api) {
    api.get("/tables", Access.query(Target.PROJECT_PARAMETER), "Lists a project's tables")
        .answer(this::list);
    api.get("/tables/hive", Access.SERVER_ADMIN, "Lists a source's databases or schemas")
        .parameters(SOURCE)
        .answer(request -> source.browser(sourceOf(request)).databases());
    api.get("/tables/hive/{database}", Access.SERVER_ADMIN, "Lists the tables of one of those")
        .parameters(SOURCE)
        .answer(
            request ->
                source.browser(sourceOf(request)).tables(request.pathParam("database")).stream()
                    .map(TableName::name)
                    .toList());
    api.get("/tables/{project}/{table}", Access.query(Target.PROJECT), "Gives a table's definition")
        .answer(request -> json(namedTable(catalog, request)));
    // Loading a table opens its data to the project, so a project's admin may not.
    api.post(
            "/tables/{tables}/{project}",
            Access.SERVER_ADMIN,
            "Loads a source's tables into a project")
        .parameters(SOURCE)
        .answer(this::load);
    api.get(
            "/tables/{project}/{tables}/changes",
            Access.SERVER_ADMIN,
            "Says what loading tables again would change, and saves nothing")
        .parameters(SOURCE)
        .answer(
            request ->
                tables.previewLoad(
                    request.pathParam("project"), namedTables(request), sourceOf(request)));
    api.delete(
            "/tables/{tables}/{project}",
            Access.admin(Target.PROJECT),
            "Takes tables that no model uses out of a project")
        .answer(this::unload);

    api.post("/hive", Access.OWNER, "Runs Hive statements")
        .largeBody()
        .answer(HiveBody.class, (request, body) -> hive(body));
  }

  private static @Nullable SourceType sourceOf(Context request) {
    String given = Strings.nullToEmpty(request.queryParam("source"));
    return given.isEmpty() ? null : SourceType.parse(given);
  }

  private JsonNode list(Context request) throws IOException {
    return Api.array(
        catalog.visibleTables(Api.project(request), Api.audience(request)).tables().stream()
            .map(SourceRoutes::json));
  }

  static Table namedTable(Catalog catalog, Context request) throws IOException {
    String project = request.pathParam("project");
    TableName name = TableName.parse(request.pathParam("table"));
    return catalog
        .visibleTables(project, Api.audience(request))
        .table(name)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Project '%s' has no table %s. Load it from its source first."
                        .formatted(project, name)));
  }

  private static List<TableName> namedTables(Context request) {
    return Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .splitToStream(request.pathParam("tables"))
        .map(TableName::parse)
        .toList();
  }

  private JsonNode unload(Context request) throws IOException {
    List<String> names = namedTables(request).stream().map(TableName::toString).toList();
    catalog.remove(Api.project(request), DefinitionKind.TABLE, names);
    return Api.tree(Map.of("result.unload.success", names, "result.unload.fail", List.of()));
  }

  private JsonNode load(Context request) throws IOException, InterruptedException {
    List<TableName> names = namedTables(request);
    List<String> notes = tables.load(request.pathParam("project"), names, sourceOf(request));
    return Api.tree(Map.of("result.loaded", names, "result.unloaded", List.of(), "notes", notes));
  }

  private List<HiveResponse> hive(HiveBody body) throws IOException, InterruptedException {
    if (body.maxRows() < 1 || body.maxRows() > MAX_HIVE_ROWS) {
      throw new InvalidInputException(
          "--max-rows must be from 1 to %s. Write larger results to files, with INSERT OVERWRITE DIRECTORY."
              .formatted(MAX_HIVE_ROWS));
    }
    return sourceSql.runScript(Api.required(body.script(), "script"), body.maxRows()).stream()
        .filter(result -> !result.columns().isEmpty())
        .map(result -> new HiveResponse(result.columns(), result.rows(), result.truncated()))
        .toList();
  }

  /** Without the source's properties, which may name brokers and unpublished fields. */
  static JsonNode json(Table table) {
    return Api.parse(TableJson.write(table.withSourceProperties(Map.of())));
  }
}
