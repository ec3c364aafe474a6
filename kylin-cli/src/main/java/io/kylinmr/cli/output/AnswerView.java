package io.kylinmr.cli.output;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/** The answer to a query, and what its reader must know about it. */
public final class AnswerView {
  private static final int RANGES_SHOWN = 3;

  private AnswerView() {}

  public static Rows rows(JsonNode answer) {
    return Rows.ofTexts(
        answer.path("columnMetas").findValuesAsText("label"), answer.path("results"));
  }

  /** The ways in which the answer may differ from an exact one out of a complete cube. */
  public static List<String> notes(JsonNode answer) {
    List<String> notes = new ArrayList<>();
    List<String> approximate =
        answer
            .path("columnMetas")
            .valueStream()
            .filter(column -> column.path("approximate").asBoolean())
            .map(column -> column.path("label").asText())
            .toList();
    if (!approximate.isEmpty()) {
      notes.add("Approximate: %s.".formatted(String.join(", ", approximate)));
    } else if (answer.path("approximate").asBoolean()) {
      notes.add("Approximate: an estimate chose or ordered the rows.");
    }
    if (answer.path("pushDown").asBoolean()) {
      notes.add("Answered by Hive, because no cube could.");
    }
    answer
        .path("unbuilt")
        .valueStream()
        .collect(
            groupingBy(
                gap -> gap.path("cube").asText(),
                LinkedHashMap::new,
                mapping(gap -> gap.path("range").asText(), toList())))
        .forEach(
            (cube, ranges) ->
                notes.add("Not built in %s, so not counted: %s.".formatted(cube, first(ranges))));
    return notes;
  }

  public static String summary(JsonNode answer) {
    return "%s in %s ms"
        .formatted(
            Units.count(answer.path("results").size(), "row"),
            Units.count(answer.path("duration").asLong()));
  }

  private static String first(List<String> ranges) {
    return ranges.size() <= RANGES_SHOWN
        ? String.join("; ", ranges)
        : "%s; and %s more"
            .formatted(
                String.join("; ", ranges.subList(0, RANGES_SHOWN)), ranges.size() - RANGES_SHOWN);
  }
}
