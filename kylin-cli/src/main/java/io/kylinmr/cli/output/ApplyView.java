package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What apply took; and of a backup, what it skipped and what is left to build. */
public final class ApplyView {
  private static final int MOST_NAMES = 20;

  private ApplyView() {}

  public static void print(Terminal terminal, Format format, JsonNode result) {
    result.path("notes").forEach(note -> terminal.note(note.asText()));
    boolean hasMore = !result.path("skipped").isEmpty() || !result.path("rebuild").isEmpty();
    terminal.data(
        format, result, hasMore && format == Format.CSV ? allRows(result) : takenRows(result));
    if (hasMore && format == Format.TABLE) {
      skipped(result.path("skipped")).forEach(terminal::result);
      rebuild(result.path("rebuild")).forEach(terminal::result);
      terminal.result("\n" + summary(result));
    }
  }

  private static Rows takenRows(JsonNode result) {
    Rows rows = new Rows("kind", "project", "name", "outcome");
    for (JsonNode item : result.path("items")) {
      rows.add(
          text(item, "kind"), text(item, "project"), text(item, "name"), text(item, "outcome"));
    }
    return rows;
  }

  private static Rows allRows(JsonNode result) {
    Rows rows = new Rows("kind", "project", "name", "outcome", "detail");
    for (JsonNode item : result.path("items")) {
      rows.add(
          text(item, "kind"),
          text(item, "project"),
          text(item, "name"),
          text(item, "outcome"),
          null);
    }
    for (JsonNode item : result.path("skipped")) {
      rows.add(
          text(item, "kind"),
          text(item, "project"),
          text(item, "name"),
          "skipped",
          text(item, "reason"));
    }
    for (JsonNode item : result.path("rebuild")) {
      rows.add(
          "segments", text(item, "project"), text(item, "cube"), "rebuild", text(item, "command"));
    }
    return rows;
  }

  /** Things of one kind and project share a paragraph if they share a reason. */
  private static List<String> skipped(JsonNode skipped) {
    Map<List<String>, List<String>> groups = new LinkedHashMap<>();
    for (JsonNode item : skipped) {
      String owner = item.hasNonNull("project") ? " in " + text(item, "project") : "";
      groups
          .computeIfAbsent(
              List.of(item.path("kind").asText(), owner, item.path("reason").asText()),
              first -> new ArrayList<>())
          .add(item.path("name").asText().replace("\n", "\\n"));
    }
    List<String> lines = new ArrayList<>(groups.isEmpty() ? List.of() : List.of("\nSkipped:"));
    groups.forEach(
        (group, names) -> {
          int more = names.size() - MOST_NAMES;
          lines.add(
              "  %s %s%s%s"
                  .formatted(
                      group.get(0),
                      names.stream().limit(MOST_NAMES).collect(joining(", ")),
                      more > 0 ? " and %d more (--format csv has all)".formatted(more) : "",
                      group.get(1)));
          lines.add(group.get(2).indent(6).stripTrailing());
        });
    return lines;
  }

  private static List<String> rebuild(JsonNode rebuild) {
    return rebuild.isEmpty()
        ? List.of()
        : Stream.concat(
                Stream.of("\nKylin's segments are not taken over. These build their ranges again:"),
                rebuild.valueStream().map(build -> "  " + text(build, "command")))
            .toList();
  }

  private static String summary(JsonNode result) {
    return "Taken: %s. Skipped: %s."
        .formatted(counts(result.path("items")), counts(result.path("skipped")));
  }

  private static String counts(JsonNode items) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    items.forEach(item -> counts.merge(item.path("kind").asText(), 1, Integer::sum));
    counts.remove("cube instance");
    return counts.isEmpty()
        ? "nothing"
        : counts.entrySet().stream()
            .map(each -> each.getValue() + " " + each.getKey() + (each.getValue() == 1 ? "" : "s"))
            .collect(joining(", "));
  }

  private static @Nullable String text(JsonNode item, String field) {
    return item.path(field).textValue();
  }
}
