package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.javalin.http.Context;
import io.kylinmr.api.ApplyResponse;
import io.kylinmr.api.DefinitionRequests.ApplyBody;
import io.kylinmr.api.DefinitionRequests.FileBody;
import io.kylinmr.api.DefinitionRequests.MetadataBackupBody;
import io.kylinmr.api.DefinitionResponse;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.service.migration.Migration;
import io.kylinmr.service.migration.Rebuild;
import io.kylinmr.service.security.DefinitionRights;
import io.kylinmr.service.table.TopicTables;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** Definitions as files, and cubes' descriptors. */
public record DefinitionRoutes(Catalog catalog, Migration migration, TopicTables topics)
    implements Routes {

  @Override
  public void addTo(Api api) {
    api.get(
            "/projects/{project}/definitions",
            Access.query(Target.PROJECT),
            "Gives a project's definition files")
        .answer(this::export);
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
        .answer(MetadataBackupBody.class, (request, body) -> applyBackup(body));
    api.get(
            "/cube_desc/{cube}",
            Access.query(Target.CUBE),
            "Gives an array of the cube's descriptor")
        .verbatim()
        .answer(request -> List.of(descriptor(request)));
    api.get("/cube_desc/{cube}/desc", Access.query(Target.CUBE), "Gives a cube's descriptor")
        .verbatim()
        .answer(this::descriptor);
  }

  private List<DefinitionResponse> export(Context request) throws IOException {
    return catalog.export(Api.project(request), Api.audience(request)).stream()
        .map(file -> new DefinitionResponse(file.path(), file.text()))
        .toList();
  }

  private ApplyResponse apply(Context request, ApplyBody body)
      throws IOException, InterruptedException {
    List<DefinitionFile> files =
        Api.required(body.files(), "files").stream()
            .map(file -> decode(Api.required(file, "files")))
            .toList();
    DefinitionRights rights = new DefinitionRights(Api.caller(request));
    TopicTables.Completed completed = topics.complete(files, body.project(), Api.caller(request));
    ApplyResult result =
        catalog
            .apply(completed.files(), body.project(), body.dryRun(), rights)
            .noting(completed.notes());
    return new ApplyResponse(items(result), result.notes(), null, null);
  }

  private ApplyResponse applyBackup(MetadataBackupBody body) throws IOException {
    Migration.Report report =
        migration.apply(
            new Migration.Request(
                BackupRoutes.pathOf(body.folder()),
                Strings.nullToEmpty(body.prefix()),
                body.project(),
                body.fromKylin(),
                body.dryRun()));
    return new ApplyResponse(
        items(report.applied()),
        report.applied().notes(),
        report.skipped().stream()
            .map(it -> new ApplyResponse.Skipped(it.kind(), it.project(), it.name(), it.reason()))
            .toList(),
        report.rebuilds().stream().map(DefinitionRoutes::rebuild).toList());
  }

  private static ApplyResponse.Rebuild rebuild(Rebuild rebuild) {
    TimeRange range = rebuild.extent() instanceof TimeRange times ? times : null;
    return new ApplyResponse.Rebuild(
        rebuild.project(),
        rebuild.cube(),
        range == null ? null : range.start(),
        range == null ? null : range.end(),
        rebuild.extent().toString(),
        rebuild.command());
  }

  private static List<ApplyResponse.Item> items(ApplyResult result) {
    return result.items().stream().map(DefinitionRoutes::item).toList();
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

  private static ApplyResponse.Item item(ApplyResult.Item item) {
    String outcome = item.outcome().name().toLowerCase(Locale.ROOT);
    return new ApplyResponse.Item(item.kind().label(), item.project(), item.name(), outcome);
  }

  private JsonNode descriptor(Context request) throws IOException {
    String cube = request.pathParam("cube");
    return CubeDescJson.of(catalog.cube(cube), catalog.cubeDescJson(cube));
  }
}
