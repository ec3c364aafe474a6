package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.BackupView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Check a backup, and fill a new installation from it.",
    footer = Subcommand.EXAMPLE + "restore /backups/kylin-monday")
final class RestoreCommand extends DataCommand {
  @Parameters(paramLabel = "DIR", description = "A folder that backup wrote.")
  Path folder = Path.of("");

  @Option(names = "--check", description = "Only check the backup. Any installation can.")
  boolean check;

  @Override
  void prepare() throws IOException {
    folder = folder.toRealPath();
  }

  @Override
  int run(Session session) throws IOException {
    terminal().status(check ? "Checking..." : "Restoring...");
    JsonNode backup =
        session
            .rest()
            .post("/restore", Rest.body().put("folder", folder.toString()).put("check", check));
    backup.path("notes").forEach(note -> terminal().note(note.asText()));
    BackupView view = new BackupView(backup);
    List<String> lines =
        check
            ? List.of("The backup of %s is whole: %s.".formatted(view.taken(), view.contents()))
            : List.of(
                "Restored %s, as of %s.".formatted(view.contents(), view.taken()),
                "Queries work now. Builds also need any Hive tables that no import made.");
    terminal().report(format, backup, view.rows(), lines);
    return 0;
  }
}
