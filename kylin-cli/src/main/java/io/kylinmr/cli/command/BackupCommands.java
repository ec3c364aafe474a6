package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.BackupRequests.BackupBody;
import io.kylinmr.api.BackupRequests.RestoreBody;
import io.kylinmr.api.BackupResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Rows.Quantity;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take and restore full backups. */
final class BackupCommands {
  private BackupCommands() {}

  @Command(
      name = "backup",
      description =
          "Copy definitions, users, cubes and imported tables to a folder, while the server runs.",
      footer = {
        "%nHive's other tables are not included. See docs/backup.md.",
        Subcommand.EXAMPLE + "backup /backups/kylin-monday"
      })
  static final class Backup extends DataCommand {
    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    Path folder = Path.of("");

    @Override
    void prepare() {
      if (folder.toString().isEmpty()) {
        throw CommandException.mistake("The folder's name is empty. Is a shell variable not set?");
      }
    }

    @Override
    int run(Rest rest) throws IOException {
      terminal().status("Backing up...");
      JsonNode json = rest.post("/backup", new BackupBody(folder.toAbsolutePath().toString()));
      BackupResponse backup = Json.as(json, BackupResponse.class);
      return report(
          json,
          rowsOf(backup),
          List.of(
              "Saved %s in %s.".formatted(contentsOf(backup), folder),
              "Hive's tables that no import made are not included."));
    }
  }

  @Command(
      name = "restore",
      description = "Check a backup, and fill a new installation from it.",
      footer = Subcommand.EXAMPLE + "restore /backups/kylin-monday")
  static final class Restore extends DataCommand {
    @Parameters(paramLabel = "DIR", description = "A folder that backup wrote.")
    Path folder = Path.of("");

    @Option(names = "--check", description = "Only check the backup. Any installation can.")
    boolean check;

    @Override
    void prepare() throws IOException {
      folder = folder.toRealPath();
    }

    @Override
    int run(Rest rest) throws IOException {
      terminal().status(check ? "Checking..." : "Restoring...");
      JsonNode json = rest.post("/restore", new RestoreBody(folder.toString(), check));
      BackupResponse backup = Json.as(json, BackupResponse.class);
      backup.notes().forEach(this::note);
      String taken = Units.moment(backup.takenAt());
      List<String> lines =
          check
              ? List.of("The backup of %s is whole: %s.".formatted(taken, contentsOf(backup)))
              : List.of(
                  "Restored %s, as of %s.".formatted(contentsOf(backup), taken),
                  "Queries work now. Builds also need any Hive tables that no import made.");
      return report(json, rowsOf(backup), lines);
    }
  }

  private static Rows rowsOf(BackupResponse backup) {
    Rows rows = new Rows("taken", "cubes", "segments", "files", "size", "tables");
    rows.add(
        Units.moment(backup.takenAt()),
        Quantity.count(backup.cubes()),
        Quantity.count(backup.segments()),
        Quantity.count(backup.files()),
        Quantity.bytes(backup.bytes()),
        Quantity.count(backup.tables()));
    return rows;
  }

  private static String contentsOf(BackupResponse backup) {
    return "definitions, users, %s, and %s of %s (%s)"
        .formatted(
            Units.count(backup.tables(), "imported table"),
            Units.count(backup.segments(), "segment"),
            Units.count(backup.cubes(), "cube"),
            Units.size(backup.bytes()));
  }
}
