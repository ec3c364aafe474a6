package io.kylinmr.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ApplyResponse;
import io.kylinmr.api.ApplyResponse.Item;
import io.kylinmr.api.ApplyResponse.Rebuild;
import io.kylinmr.api.ApplyResponse.Skipped;
import io.kylinmr.cli.client.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What apply took; and of a backup, what it skipped and what is left to build. */
public final class ApplyView {
  private static final int MOST_NAMES = 20;

  private ApplyView() {}

  public static void print(Terminal terminal, Format format, JsonNode json) throws IOException {
    ApplyResponse result = Json.as(json, ApplyResponse.class);
    List<Skipped> skipped = requireNonNullElse(result.skipped(), List.of());
    List<Rebuild> rebuilds = requireNonNullElse(result.rebuild(), List.of());
    result.notes().forEach(terminal::note);
    boolean hasMore = !skipped.isEmpty() || !rebuilds.isEmpty();
    terminal.data(
        format,
        json,
        hasMore && format == Format.CSV
            ? allRows(result.items(), skipped, rebuilds)
            : takenRows(result.items()));
    if (hasMore && format == Format.TABLE) {
      paragraphs(skipped).forEach(terminal::result);
      if (!rebuilds.isEmpty()) {
        terminal.result("\nKylin's segments are not taken over. These build their ranges again:");
        rebuilds.forEach(rebuild -> terminal.result("  " + rebuild.command()));
      }
      terminal.result(
          "\nTaken: %s. Skipped: %s."
              .formatted(
                  counts(result.items().stream().map(Item::kind)),
                  counts(skipped.stream().map(Skipped::kind))));
    }
  }

  private static Rows takenRows(List<Item> items) {
    Rows rows = new Rows("kind", "project", "name", "outcome");
    items.forEach(it -> rows.add(it.kind(), it.project(), it.name(), it.outcome()));
    return rows;
  }

  private static Rows allRows(List<Item> items, List<Skipped> skipped, List<Rebuild> rebuilds) {
    Rows rows = new Rows("kind", "project", "name", "outcome", "detail");
    items.forEach(it -> rows.add(it.kind(), it.project(), it.name(), it.outcome(), null));
    skipped.forEach(it -> rows.add(it.kind(), it.project(), it.name(), "skipped", it.reason()));
    rebuilds.forEach(it -> rows.add("segments", it.project(), it.cube(), "rebuild", it.command()));
    return rows;
  }

  /** Things of one kind and project share a paragraph if they share a reason. */
  private static List<String> paragraphs(List<Skipped> skipped) {
    Map<List<String>, List<String>> groups = new LinkedHashMap<>();
    for (Skipped item : skipped) {
      String owner = item.project() == null ? "" : " in " + item.project();
      groups
          .computeIfAbsent(List.of(item.kind(), owner, item.reason()), first -> new ArrayList<>())
          .add(item.name().replace("\n", "\\n"));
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

  private static String counts(Stream<String> kinds) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    kinds.forEach(kind -> counts.merge(kind, 1, Integer::sum));
    counts.remove("cube instance");
    return counts.isEmpty()
        ? "nothing"
        : counts.entrySet().stream()
            .map(each -> each.getValue() + " " + each.getKey() + (each.getValue() == 1 ? "" : "s"))
            .collect(joining(", "));
  }
}
