package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = "Check the stored cuboids against the source. Exits 1 if they differ.",
    footer = Subcommand.EXAMPLE + "verify sample_sales")
final class VerifyCommand extends DataCommand {
  @Mixin CubeName cube = new CubeName();

  @Override
  int run(Session session) throws IOException {
    terminal().status("Comparing every cuboid with the source...");
    JsonNode segments = session.rest().post(cube.path() + "/verify", Rest.body());
    Rows rows = new Rows("segment", "range", "cuboids", "cells", "differences", "examples");
    List<String> lines = new ArrayList<>();
    boolean same = true;
    for (JsonNode segment : segments) {
      String range = segment.path("range").asText();
      long cuboids = segment.path("cuboids").asLong();
      long cells = segment.path("cells").asLong();
      long count = segment.path("difference_count").asLong();
      List<String> examples =
          segment.path("differences").valueStream().map(JsonNode::asText).toList();
      rows.add(
          segment.path("segment").asText(),
          range,
          cuboids,
          cells,
          count,
          String.join("\n", examples));
      if (count == 0) {
        lines.add(
            "%s of %s matches the source: %s, %s."
                .formatted(
                    range, cube, Units.count(cuboids, "cuboid"), Units.count(cells, "cell")));
      } else {
        same = false;
        lines.add(
            "%s of %s differs from the source in %s:"
                .formatted(range, cube, Units.count(count, "place")));
        examples.forEach(example -> lines.add("  " + example));
      }
    }
    terminal().report(format, segments, rows, lines);
    if (!same) {
      terminal().note("If the source is right, build those ranges again, with --start and --end.");
    }
    return same ? 0 : CommandException.FAILURE;
  }
}
