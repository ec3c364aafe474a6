package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.GarbageResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Rows.Quantity;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Cleanup, under our name and under Kylin's. */
final class CleanupCommands {
  private CleanupCommands() {}

  /** A command that lists the storage that nothing needs, or deletes it. */
  abstract static class StorageCommand extends DataCommand {
    abstract boolean deletes();

    @Override
    final int run(Rest rest) throws IOException {
      JsonNode json = deletes() ? rest.delete("/admin/storage") : rest.get("/admin/storage");
      Rows rows = new Rows("kind", "name", "size", "origin");
      long bytes = 0;
      for (GarbageResponse item : Json.list(json, GarbageResponse.class)) {
        rows.add(item.kind(), item.name(), Quantity.bytes(item.sizeBytes()), item.origin());
        bytes += item.sizeBytes();
      }
      if (format != Format.TABLE || !json.isEmpty()) {
        print(json, rows);
      }
      String total = "%s, %s in all".formatted(Units.count(json.size(), "item"), Units.size(bytes));
      if (json.isEmpty()) {
        remark("Nothing to clean up.");
      } else if (deletes()) {
        remark("Deleted %s.".formatted(total));
      } else {
        remark(total + ". To delete them for good: kylin.sh cleanup --delete");
      }
      return 0;
    }
  }

  @Command(
      name = "cleanup",
      description = "List the storage that nothing needs, or delete it.",
      footer = Subcommand.EXAMPLE + "cleanup --delete")
  static final class Cleanup extends StorageCommand {
    @Option(names = "--delete", description = "Delete it. This cannot be undone.")
    boolean delete;

    @Override
    boolean deletes() {
      return delete;
    }
  }

  @Command(
      name = StorageCleanupTool.NAME,
      hidden = true,
      description = "Kylin's name and flags for cleanup.",
      footer = Subcommand.EXAMPLE + StorageCleanupTool.NAME + " --delete true")
  static final class StorageCleanupTool extends StorageCommand {
    static final String NAME = "org.apache.kylin.tool.StorageCleanupJob";

    @Option(
        names = {"--delete", "-delete"},
        arity = "1",
        paramLabel = "true|false",
        description = "Whether to delete. Default: only list.")
    boolean delete;

    @Option(
        names = {"--force", "-force"},
        arity = "1",
        paramLabel = "true|false",
        description = "No effect: what a job needs is never deleted.")
    boolean force;

    @Option(
        names = {"--thread", "-thread"},
        paramLabel = "N",
        description = "No effect.")
    int threads;

    @Override
    boolean deletes() {
      return delete;
    }
  }
}
