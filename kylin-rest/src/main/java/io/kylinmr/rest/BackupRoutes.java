package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.backup.Backups;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Backups, which are folders on the server's machine. */
public record BackupRoutes(Backups backups) implements Routes {
  private record BackupBody(@Nullable String folder) {}

  private record RestoreBody(@Nullable String folder, boolean check) {}

  @Override
  public void addTo(Api api) {
    api.post("/backup", Access.OWNER, "Writes a backup on the server's machine")
        .answer(BackupBody.class, (request, body) -> json(backups.take(pathOf(body.folder()))));
    api.post("/restore", Access.OWNER, "Checks or restores a backup on the server's machine")
        .answer(
            RestoreBody.class,
            (request, body) -> {
              Path folder = pathOf(body.folder());
              return json(body.check() ? backups.check(folder) : backups.restore(folder));
            });
  }

  static Path pathOf(@Nullable String folder) {
    String text = Api.required(folder, "folder");
    if (!text.startsWith("/") || text.contains("\0")) {
      throw new InvalidInputException("The folder must be an absolute path.");
    }
    return Path.of(text);
  }

  private static JsonNode json(Backups.Summary summary) {
    return Api.object()
        .put("taken_at", summary.takenAt())
        .put("cubes", summary.cubes())
        .put("segments", summary.segments())
        .put("tables", summary.tables())
        .put("files", summary.files())
        .put("bytes", summary.bytes())
        .set("notes", Api.tree(summary.notes()));
  }
}
