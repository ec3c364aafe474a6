package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Proposals for a cube, and cubes designed for queries. */
public final class AdviceView {
  private AdviceView() {}

  public static Rows rows(JsonNode advice) {
    List<String> fields = List.of("id", "cuboids_saved", "bytes_saved", "cells_saved", "reason");
    Rows rows = new Rows(fields.toArray(String[]::new));
    advice
        .path("proposals")
        .forEach(
            each -> rows.add(fields.stream().map(field -> each.path(field).asText()).toArray()));
    return rows;
  }

  public static List<String> report(JsonNode advice) {
    List<String> lines = new ArrayList<>();
    JsonNode before = advice.path("before");
    JsonNode after = advice.path("after");
    lines.add("%s has %s.".formatted(before.path("cube").asText(), EstimateView.brief(before)));
    for (JsonNode proposal : advice.path("proposals")) {
      lines.add(proposal.path("id").asText());
      lines.add("  " + proposal.path("reason").asText());
    }
    lines.add(
        advice.path("proposals").isEmpty()
            ? "There is nothing to propose."
            : "As advised, it has %s.".formatted(EstimateView.brief(after)));
    if (after.hasNonNull("expansion_warning")) {
      lines.add(after.path("expansion_warning").asText() + " --budget sets a size to fit.");
    }
    return lines;
  }

  public static Rows designRows(JsonNode designed) {
    Rows rows = new Rows("query", "cube", "reason");
    for (JsonNode cube : designed.path("cubes")) {
      cube.path("queries")
          .forEach(query -> rows.add(query.asInt(), cube.path("name").asText(), null));
    }
    designed
        .path("unanswerable")
        .forEach(each -> rows.add(each.path("query").asInt(), null, each.path("reason").asText()));
    return rows;
  }

  public static List<String> designReport(JsonNode designed) {
    List<String> lines = new ArrayList<>();
    for (JsonNode cube : designed.path("cubes")) {
      JsonNode model = cube.path("model_desc");
      lines.add(
          "Cube %s, for %s %s, has %s."
              .formatted(
                  cube.path("name").asText(),
                  cube.path("queries").size() == 1 ? "query" : "queries",
                  list(cube.path("queries"), each -> each),
                  EstimateView.brief(cube.path("estimate"))));
      lines.add("  Fact table  " + model.path("fact_table").asText());
      for (JsonNode join : model.path("lookups")) {
        lines.add(
            "  Join        %s, %s, on %s"
                .formatted(
                    join.path("table").asText(),
                    join.at("/join/type").asText(),
                    list(join.at("/join/foreign_key"), each -> each)));
      }
      lines.add("  Dimensions  " + list(cube.at("/cube_desc/dimensions"), each -> each));
      lines.add(
          "  Measures    "
              + list(
                  cube.at("/cube_desc/measures"),
                  each -> each.isObject() ? each.path("function") : each));
    }
    for (JsonNode query : designed.path("unanswerable")) {
      lines.add(
          "No cube can answer query %d: %s"
              .formatted(query.path("query").asInt(), query.path("reason").asText()));
    }
    return lines;
  }

  private static String list(JsonNode entries, UnaryOperator<JsonNode> part) {
    return entries.valueStream().map(part).map(JsonNode::asText).collect(joining(", "));
  }
}
