package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "build",
    description = "Build a segment of a cube, or several.",
    footer = {
      RangeCommand.TIMES,
      "By default the range runs from the end of the last segment to today.",
      "Without a terminal, success prints nothing, unless --format is csv or json.",
      Subcommand.EXAMPLE + "build sample_sales --start 2024-01-01 --end 2024-02-01"
    })
final class BuildCommand extends RangeCommand {
  @Option(
      names = "--every",
      paramLabel = "LENGTH",
      description =
          "Build what the range lacks, holes too, in segments of 1d, 12h, 1w, 3mo and so on. By default it starts with the first segment.")
  @Nullable String every;

  @Option(
      names = "--algorithm",
      paramLabel = "NAME",
      description = "auto, partitioned, inmem or layer.")
  @Nullable String algorithm;

  @Option(
      names = "--force",
      description = "Allow an end beyond tomorrow, or a rebuild that loses days or most rows.")
  boolean force;

  @Override
  Terminal chatter() {
    return terminal().ifWatched();
  }

  @Override
  int run(Session session) throws IOException, InterruptedException {
    Rest rest = session.rest();
    ObjectNode request = request(session, force);
    if (algorithm != null) {
      request.withObjectProperty("settings").put("kylin.cube.algorithm", algorithm);
    }
    JsonNode submitted =
        every == null
            ? rest.put(
                cube.path() + "/build", request.put("buildType", "BUILD").put("ifNeeded", true))
            : rest.put(cube.path() + "/backfill", request.put("every", every));
    if (submitted.isEmpty()) {
      chatter()
          .note(
              every == null
                  ? "Nothing to build: %s already reaches that end. To rebuild a range, give --start."
                      .formatted(cube)
                  : "Nothing to build: the segments of %s cover that range.".formatted(cube));
    } else if ((start != null || end != null)
        && submitted.path("related_segment_name").asText().equals("FULL_BUILD")) {
      chatter()
          .note(
              "%s has no partition column, so all its rows are built, whatever the range."
                  .formatted(cube));
    }
    return follow(rest, submitted);
  }
}
