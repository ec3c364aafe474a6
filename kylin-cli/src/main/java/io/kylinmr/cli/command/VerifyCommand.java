package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.VerifyResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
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
  int run(Rest rest) throws IOException {
    terminal().status("Comparing every cuboid with the source...");
    JsonNode json = rest.post(cube.path() + "/verify");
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
    for (VerifyResponse verdict : Json.list(json, VerifyResponse.class)) {
      long count = verdict.differenceCount();
      rows.add(
          requireNonNullElse(verdict.segment(), ""),
          verdict.range(),
          verdict.cuboids(),
          verdict.cells(),
          count,
          String.join("\n", verdict.differences()),
          verdict.place(),
          verdict.sourceRows());
      lines.add(headline(verdict));
      verdict.differences().forEach(example -> lines.add("  " + example));
      same &= count == 0;
      segmentDiffers |= count > 0 && verdict.segment() != null;
    }
    report(json, rows, lines);
    if (segmentDiffers) {
      note("If the source is right, build those ranges again, with --start and --end.");
    }
    return same ? 0 : CommandException.FAILURE;
  }

  private String headline(VerifyResponse verdict) {
    String range = verdict.range();
    long differences = verdict.differenceCount();
    String rows = Units.count(verdict.sourceRows(), "source row");
    if (verdict.place().equals("dropped")) {
      return "%s of %s is not checked: the topic no longer has all its messages."
          .formatted(range, cube);
    } else if (verdict.segment() == null) {
      String place = verdict.place().equals("hole") ? "an accepted hole in" : "outside";
      return differences > 0
          ? "%s lacks %s:".formatted(cube, range)
          : "%s is %s %s, and has %s.".formatted(range, place, cube, rows);
    }
    if ("UNDATED".equals(verdict.segment())) {
      range = "The undated segment";
    }
    String cuboids = Units.count(verdict.cuboids(), "cuboid");
    String cells = Units.count(verdict.cells(), "cell");
    return differences > 0
        ? "%s of %s differs from the source in %s:"
            .formatted(range, cube, Units.count(differences, "place"))
        : "%s of %s matches the source: %s, %s, %s.".formatted(range, cube, cuboids, cells, rows);
  }
}
