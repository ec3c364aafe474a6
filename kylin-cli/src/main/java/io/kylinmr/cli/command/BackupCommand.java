package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.BackupView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description =
        "Copy definitions, users, cubes and imported tables to a folder, while the server runs.",
    footer = {
      "%nHive's other tables are not included. See docs/backup.md.",
      Subcommand.EXAMPLE + "backup /backups/kylin-monday"
    })
final class BackupCommand extends DataCommand {
  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder = Path.of("");

  @Override
  void prepare() {
    if (folder.toString().isEmpty()) {
      throw CommandException.mistake("The folder's name is empty. Is a shell variable not set?");
    }
  }

  @Override
  int run(Session session) throws IOException {
    terminal().status("Backing up...");
    JsonNode backup =
        session
            .rest()
            .post("/backup", Rest.body().put("folder", folder.toAbsolutePath().toString()));
    BackupView view = new BackupView(backup);
    terminal()
        .report(
            format,
            backup,
            view.rows(),
            List.of(
                "Saved %s in %s.".formatted(view.contents(), folder),
                "Hive's tables that no import made are not included."));
    return 0;
  }
}
