package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import io.javalin.http.Context;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.service.migration.Migration;
import io.kylinmr.service.migration.Rebuild;
import io.kylinmr.service.security.DefinitionRights;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Definitions as files, and cubes' descriptors. */
public record DefinitionRoutes(Catalog catalog, Migration migration) implements Routes {
  /** {@code content} is the file's bytes in Base64. */
  private record FileBody(@Nullable String path, @Nullable String content) {}

  private record ApplyBody(
      @Nullable List<@Nullable FileBody> files, @Nullable String project, boolean dryRun) {}

  private record BackupBody(
      @Nullable String folder,
      @Nullable String prefix,
      @Nullable String project,
      boolean fromKylin,
      boolean dryRun) {}

  @Override
  public void addTo(Api api) {
    api.get(
            "/projects/{project}/definitions",
            Access.query(Target.PROJECT),
            "Gives a project's definition files")
        .answer(request -> Api.tree(catalog.export(Api.project(request), Api.audience(request))));
    api.post(
            "/definitions",
            Access.admin(Target.PROJECT_FIELD),
            "Saves definition files, all or none")
        .largeBody()
        .answer(ApplyBody.class, this::apply);
    api.post(
            "/definitions/backup",
            Access.OWNER,
            "Applies a metadata backup on the server's machine")
        .answer(BackupBody.class, (request, body) -> applyBackup(body));
    api.get(
            "/cube_desc/{cube}",
            Access.query(Target.CUBE),
            "Gives an array of the cube's descriptor")
        .verbatim()
        .answer(request -> Api.array(Stream.of(descriptor(request))));
    api.get("/cube_desc/{cube}/desc", Access.query(Target.CUBE), "Gives a cube's descriptor")
        .verbatim()
        .answer(this::descriptor);
  }

  private JsonNode apply(Context request, ApplyBody body) throws IOException {
    List<DefinitionFile> files =
        Api.required(body.files(), "files").stream()
            .map(file -> decode(Api.required(file, "files")))
            .toList();
    return json(
        catalog.apply(
            files, body.project(), body.dryRun(), new DefinitionRights(Api.caller(request))));
  }

  private JsonNode applyBackup(BackupBody body) throws IOException {
    Migration.Report report =
        migration.apply(
            new Migration.Request(
                BackupRoutes.pathOf(body.folder()),
                Strings.nullToEmpty(body.prefix()),
                body.project(),
                body.fromKylin(),
                body.dryRun()));
    ObjectNode json = json(report.applied());
    json.set("skipped", Api.tree(report.skipped()));
    return json.set(
        "rebuild", Api.array(report.rebuilds().stream().map(DefinitionRoutes::rebuild)));
  }

  private static JsonNode rebuild(Rebuild rebuild) {
    ObjectNode json = Api.object().put("project", rebuild.project()).put("cube", rebuild.cube());
    if (rebuild.extent() instanceof TimeRange range) {
      json.put("start", range.start()).put("end", range.end());
    }
    return json.put("range", rebuild.extent().toString()).put("command", rebuild.command());
  }

  private static ObjectNode json(ApplyResult result) {
    ObjectNode json = Api.object();
    json.set("items", Api.array(result.items().stream().map(DefinitionRoutes::item)));
    return json.set("notes", Api.tree(result.notes()));
  }

  private static DefinitionFile decode(FileBody file) {
    String path = Api.required(file.path(), "files.path");
    try {
      return DefinitionFile.decode(
          path, Base64.getDecoder().decode(Api.required(file.content(), "files.content")));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("The content of %s is not Base64.".formatted(path), e);
    }
  }

  private static JsonNode item(ApplyResult.Item item) {
    return Api.object()
        .put("kind", item.kind().label())
        .put("project", item.project())
        .put("name", item.name())
        .put("outcome", item.outcome().name().toLowerCase(Locale.ROOT));
  }

  private JsonNode descriptor(Context request) throws IOException {
    String cube = request.pathParam("cube");
    return CubeDescJson.of(catalog.cube(cube), catalog.cubeDescJson(cube));
  }
}
