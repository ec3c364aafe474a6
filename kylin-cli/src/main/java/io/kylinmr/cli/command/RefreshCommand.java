package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.JobView;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "refresh",
    description = "Rebuild segments from the source. The old ones answer meanwhile.",
    footer = {
      RangeCommand.TIMES,
      "The range is widened to whole segments, which become one.",
      Subcommand.EXAMPLE + "refresh sample_sales --start 2024-01-15 --end 2024-01-16"
    })
final class RefreshCommand extends RangeCommand {
  @Option(
      names = "--stale",
      description =
          "Rebuild each segment whose source has changed, and say why. Without a terminal, success prints nothing.")
  boolean stale;

  @Option(names = "--facts-only", description = "With --stale, pass by changes in lookups.")
  boolean factsOnly;

  @Option(names = "--force", description = "Allow a rebuild that loses expired days, or most rows.")
  boolean force;

  @Override
  void prepare() {
    if (stale && (start != null || end != null)) {
      throw CommandException.mistake("Give --stale or a range, not both.");
    }
    if (factsOnly && !stale) {
      throw CommandException.mistake("--facts-only goes with --stale.");
    }
  }

  @Override
  Terminal chatter() {
    return stale ? terminal().ifWatched() : terminal();
  }

  @Override
  int run(Session session) throws IOException, InterruptedException {
    Rest rest = session.rest();
    ObjectNode request = request(session, force);
    JsonNode submitted =
        stale
            ? rest.put(
                cube.path() + "/refresh_stale",
                request.retain("force", "settings").put("factsOnly", factsOnly))
            : rest.put(cube.path() + "/build", request.put("buildType", "REFRESH"));
    if (submitted.isEmpty()) {
      chatter()
          .note(
              "Nothing to refresh: no segment of %s is known to be stale, apart from any whose partitions Hive has dropped."
                  .formatted(cube));
    }
    if (stale) {
      submitted.forEach(job -> JobView.reason(job).ifPresent(chatter()::note));
    }
    return follow(rest, submitted);
  }
}
