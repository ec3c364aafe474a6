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
    description = "Check the cuboids and totals against the source. Exits 1 if they differ.",
    footer = Subcommand.EXAMPLE + "verify sample_sales")
final class VerifyCommand extends DataCommand {
  @Mixin CubeName cube = new CubeName();

  @Override
  int run(Session session) throws IOException {
    terminal().status("Comparing every cuboid with the source...");
    JsonNode verdicts = session.rest().post(cube.path() + "/verify", Rest.body());
    Rows rows =
        new Rows(
            "segment",
            "range",
            "cuboids",
            "cells",
            "differences",
            "examples",
            "place",
            "source_rows");
    List<String> lines = new ArrayList<>();
    boolean same = true;
    boolean segmentDiffers = false;
    for (JsonNode verdict : verdicts) {
      long count = verdict.path("difference_count").asLong();
      List<String> examples =
          verdict.path("differences").valueStream().map(JsonNode::asText).toList();
      rows.add(
          verdict.path("segment").asText(""),
          verdict.path("range").asText(),
          verdict.path("cuboids").asLong(),
          verdict.path("cells").asLong(),
          count,
          String.join("\n", examples),
          verdict.path("place").asText(),
          verdict.path("source_rows").asLong());
      lines.add(headline(verdict, count));
      examples.forEach(example -> lines.add("  " + example));
      same &= count == 0;
      segmentDiffers |= count > 0 && verdict.hasNonNull("segment");
    }
    terminal().report(format, verdicts, rows, lines);
    if (segmentDiffers) {
      terminal().note("If the source is right, build those ranges again, with --start and --end.");
    }
    return same ? 0 : CommandException.FAILURE;
  }

  private String headline(JsonNode verdict, long differences) {
    String range = verdict.path("range").asText();
    String rows = Units.count(verdict.path("source_rows").asLong(), "source row");
    if (!verdict.hasNonNull("segment")) {
      return differences > 0
          ? "%s lacks %s:".formatted(cube, range)
          : "%s is %s %s, and has %s."
              .formatted(
                  range,
                  verdict.path("place").asText().equals("hole") ? "an accepted hole in" : "outside",
                  cube,
                  rows);
    }
    return differences > 0
        ? "%s of %s differs from the source in %s:"
            .formatted(range, cube, Units.count(differences, "place"))
        : "%s of %s matches the source: %s, %s, %s."
            .formatted(
                range,
                cube,
                Units.count(verdict.path("cuboids").asLong(), "cuboid"),
                Units.count(verdict.path("cells").asLong(), "cell"),
                rows);
  }
}
