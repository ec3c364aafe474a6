package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.ByteStreams;
import io.javalin.http.ContentTooLargeResponse;
import io.javalin.http.Context;
import io.kylinmr.api.ImportResponse;
import io.kylinmr.api.SourceRequests.ImportBody;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.table.ProjectTables;
import io.kylinmr.service.table.TableProfile;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The rows of source tables: a look at them, and their import. */
public record TableDataRoutes(
    Catalog catalog, DataFolder folder, SourceCatalog source, ProjectTables tables)
    implements Routes {

  private static final long MAX_UPLOAD_BYTES = 1L << 30;

  @Override
  public void addTo(Api api) {
    // A project's admin could put any column in a cube. Weaker roles see only what cubes hold.
    api.get(
            "/tables/{project}/{table}/profile",
            Access.admin(Target.PROJECT),
            "Gives a table's first rows, and its columns' cardinalities")
        .answer(request -> TableProfile.of(source, SourceRoutes.namedTable(catalog, request)));
    api.post("/import", Access.OWNER, "Imports files from the server's machine")
        .answer(ImportBody.class, this::importFiles);
    api.post(
            "/tables/upload",
            Access.SERVER_ADMIN,
            "Imports the request's body, a CSV or Parquet file")
        .parameters(uploadParameters())
        .answer(this::upload);
    api.get(
            "/tables/upload",
            Access.SERVER_ADMIN,
            "Checks an upload's options, and names its table and the cubes that are built from it")
        .parameters(uploadParameters())
        .answer(this::uploadTarget);
  }

  private static Parameter[] uploadParameters() {
    return new Parameter[] {
      Parameter.text("project", "Gets the table"),
      Parameter.text("name", "The file's name"),
      Parameter.text("table", "DB.T, by default after the file's name"),
      Parameter.text("mode", "create (the default), append, replace or replace_range"),
      Parameter.text("start", "The first date of the range to replace"),
      Parameter.text("end", "The first date after it"),
      Parameter.text("dateColumn", "The column that the range is of"),
      Parameter.flag("force", "Whether to append a file that the table has already"),
      Parameter.text("encoding", "UTF-8 by default"),
      Parameter.text("delimiter", "One character, or tab"),
      Parameter.text("quote", "The character that encloses fields, or none"),
      Parameter.text("escape", "The character before a quote inside quotes"),
      Parameter.text("null", "The text that stands for NULL, or empty"),
      Parameter.text("type", "COLUMN=TYPE, as often as needed or with commas between"),
      Parameter.text("dateOrder", "dmy or mdy"),
      Parameter.number("earliestYear", "The first year that two digits can mean"),
      Parameter.text("decimalMark", "A point or a comma"),
      Parameter.flag("header", "Whether the first row names the columns"),
      Parameter.number("skipLines", "How many lines above the table to pass by"),
      Parameter.flag("form", "Whether messages name the console's fields, not parameters")
    };
  }

  private List<ImportResponse> importFiles(Context request, ImportBody body)
      throws IOException, InterruptedException {
    ClientConnection client = new ClientConnection(request);
    ImportOptions options =
        new ImportOptions(
            Objects.requireNonNullElse(body.options(), Map.of()), ImportOptions.Wording.FLAGS);
    tables.checkImportOptions(options);
    List<ImportFile> files =
        Api.required(body.files(), "files").stream()
            .map(
                file ->
                    new ImportFile(
                        Path.of(Api.required(file.path(), "files.path")),
                        Api.required(file.name(), "files.name"),
                        options,
                        client.watch()))
            .toList();
    TableName table = body.table() == null ? null : TableName.parse(body.table());
    String project = Api.required(body.project(), "project");
    Importer.Mode mode = Importer.Mode.valueOf(Api.required(body.mode(), "mode").name());
    try {
      return tables.importFiles(project, files, table, mode).stream()
          .map(TableDataRoutes::json)
          .toList();
    } finally {
      client.closeIfInputWasRead(request);
    }
  }

  private JsonNode uploadTarget(Context request) throws IOException, InterruptedException {
    QueryString query = new QueryString(request);
    ImportOptions options = optionsOf(query);
    tables.checkImportOptions(options);
    String table = query.value("table");
    ImportFile unsent =
        new ImportFile(Path.of(""), Api.required(query.value("name"), "name"), options);
    TableName name = table == null ? tables.imports().tableFor(unsent) : TableName.parse(table);
    SourceBrowser hive = source.browser(SourceType.HIVE);
    boolean exists =
        hive.databases().contains(name.database()) && hive.tables(name.database()).contains(name);
    return Api.object()
        .put("table", name.toString())
        .put("exists", exists)
        .set("cubes", Api.array(cubesBuiltFrom(name, hive).stream()));
  }

  /** Those of any project, each with the view through which it reads the table, if it does so. */
  private List<JsonNode> cubesBuiltFrom(TableName name, SourceBrowser hive)
      throws IOException, InterruptedException {
    Map<TableName, Boolean> isView = new HashMap<>();
    List<JsonNode> cubes = new ArrayList<>();
    for (DeclaredCube cube : catalog.loadableCubes()) {
      Model model = cube.definition().model();
      List<TableName> read =
          model.aliases().stream()
              .map(model::table)
              .filter(Table::isInHive)
              .map(Table::name)
              .toList();
      for (TableName table : read.contains(name) ? List.of(name) : read) {
        if (!isView.containsKey(table)) {
          isView.put(table, hive.isViewOf(table, name));
        }
        if (table.equals(name) || isView.getOrDefault(table, false)) {
          cubes.add(
              Api.object()
                  .put("project", cube.project())
                  .put("name", cube.definition().name())
                  .put("view", table.equals(name) ? null : table.toString()));
          break;
        }
      }
    }
    return cubes;
  }

  private ImportResponse upload(Context request) throws IOException, InterruptedException {
    QueryString query = new QueryString(request);
    String project = Api.required(query.value("project"), "project");
    String name = Api.required(query.value("name"), "name");
    String table = query.value("table");
    TableName tableName = table == null ? null : TableName.parse(table);
    Importer.Mode mode = modeOf(query);
    ImportOptions options = optionsOf(query);
    tables.checkImportOptions(options);
    checkSize(request.req().getContentLengthLong());
    ClientConnection client = new ClientConnection(request);
    Path file = Files.createTempFile(folder.temporary(), "upload", null);
    try {
      try (OutputStream out = Files.newOutputStream(file)) {
        checkSize(
            ByteStreams.limit(request.req().getInputStream(), MAX_UPLOAD_BYTES + 1)
                .transferTo(out));
      }
      List<ImportFile> files = List.of(new ImportFile(file, name, options, client.watch()));
      return json(tables.importFiles(project, files, tableName, mode).get(0));
    } finally {
      client.closeIfInputWasRead(request);
      Files.delete(file);
    }
  }

  private static ImportOptions optionsOf(QueryString query) {
    Map<String, String> values = new HashMap<>();
    query
        .request()
        .queryParamMap()
        .forEach(
            (name, given) ->
                given.stream()
                    .filter(value -> !value.isEmpty())
                    .reduce((first, next) -> name.equals("type") ? first + "," + next : first)
                    .ifPresent(value -> values.put(name, value)));
    return new ImportOptions(
        values,
        "true".equals(query.value("form"))
            ? ImportOptions.Wording.FIELDS
            : ImportOptions.Wording.PARAMETERS);
  }

  private static ImportResponse json(ProjectTables.Imported imported) {
    Importer.Result result = imported.result();
    List<JsonNode> columns =
        SourceRoutes.json(result.table()).path("columns").valueStream().toList();
    return new ImportResponse(
        imported.file(), result.table().name().toString(), result.rows(), columns, result.notes());
  }

  private static void checkSize(long bytes) {
    if (bytes > MAX_UPLOAD_BYTES) {
      throw new ContentTooLargeResponse(
          "The file is larger than 1 GB, the limit for an upload. Gzip it, or use the import command on the server.");
    }
  }

  private static Importer.Mode modeOf(QueryString query) {
    String mode = Objects.requireNonNullElse(query.value("mode"), "create");
    return Stream.of(Importer.Mode.values())
        .filter(known -> known.name().equalsIgnoreCase(mode))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "The mode is '%s'. Choose create, append, replace or replace_range."
                        .formatted(mode)));
  }
}
