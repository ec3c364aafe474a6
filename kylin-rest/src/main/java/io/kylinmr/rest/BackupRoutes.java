package io.kylinmr.rest;

import io.kylinmr.api.BackupRequests.BackupBody;
import io.kylinmr.api.BackupRequests.RestoreBody;
import io.kylinmr.api.BackupResponse;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.backup.Backups;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Backups, which are folders on the server's machine. */
public record BackupRoutes(Backups backups) implements Routes {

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

  private static BackupResponse json(Backups.Summary summary) {
    return new BackupResponse(
        summary.takenAt(),
        summary.cubes(),
        summary.segments(),
        summary.tables(),
        summary.files(),
        summary.bytes(),
        summary.notes());
  }
}
