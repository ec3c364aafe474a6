package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.AdviceResponse;
import io.kylinmr.api.DesignResponse;
import io.kylinmr.cli.client.Json;
import java.util.ArrayList;
import java.util.List;

/** Proposals for a cube, and cubes designed for queries. */
public final class AdviceView {
  private AdviceView() {}

  public static Rows rows(AdviceResponse advice) {
    Rows rows = new Rows("id", "cuboids_saved", "bytes_saved", "cells_saved", "reason");
    for (AdviceResponse.Proposal each : advice.proposals()) {
      rows.add(each.id(), each.cuboidsSaved(), each.bytesSaved(), each.cellsSaved(), each.reason());
    }
    return rows;
  }

  public static Rows rows(DesignResponse design) {
    Rows rows = new Rows("query", "cube", "reason");
    design
        .cubes()
        .forEach(cube -> cube.queries().forEach(query -> rows.add(query, cube.name(), null)));
    design.unanswerable().forEach(each -> rows.add(each.query(), null, each.reason()));
    return rows;
  }

  public static List<String> report(AdviceResponse advice) {
    List<String> lines = new ArrayList<>();
    lines.add("%s has %s.".formatted(advice.before().cube(), EstimateView.brief(advice.before())));
    for (AdviceResponse.Proposal proposal : advice.proposals()) {
      lines.add(proposal.id());
      lines.add("  " + proposal.reason());
    }
    lines.add(
        advice.proposals().isEmpty()
            ? "There is nothing to propose."
            : "As advised, it has %s.".formatted(EstimateView.brief(advice.after())));
    if (advice.after().expansionWarning() != null) {
      lines.add(advice.after().expansionWarning() + " --budget sets a size to fit.");
    }
    return lines;
  }

  public static List<String> report(DesignResponse design) {
    List<String> lines = new ArrayList<>();
    for (DesignResponse.Cube cube : design.cubes()) {
      JsonNode model = Json.tree(cube.modelDesc());
      JsonNode cubeDesc = Json.tree(cube.cubeDesc());
      lines.add(
          "Cube %s, for %s %s, has %s."
              .formatted(
                  cube.name(),
                  cube.queries().size() == 1 ? "query" : "queries",
                  cube.queries().stream().map(String::valueOf).collect(joining(", ")),
                  EstimateView.brief(cube.estimate())));
      lines.add("  Fact table  " + model.path("fact_table").asText());
      for (JsonNode join : model.path("lookups")) {
        lines.add(
            "  Join        %s, %s, on %s"
                .formatted(
                    join.path("table").asText(),
                    join.at("/join/type").asText(),
                    list(join.at("/join/foreign_key"))));
      }
      lines.add("  Dimensions  " + list(cubeDesc.path("dimensions")));
      lines.add("  Measures    " + list(cubeDesc.path("measures")));
    }
    for (DesignResponse.Unanswerable query : design.unanswerable()) {
      lines.add("No cube can answer query %d: %s".formatted(query.query(), query.reason()));
    }
    return lines;
  }

  private static String list(JsonNode entries) {
    return entries.valueStream().map(AdviceView::entry).collect(joining(", "));
  }

  /** An entry is text, a lookup's derived columns, or a measure with a name and a function. */
  private static String entry(JsonNode entry) {
    return entry.has("derived")
        ? "%s (derived: %s)".formatted(entry.path("table").asText(), list(entry.path("derived")))
        : (entry.isObject() ? entry.path("function") : entry).asText();
  }
}
