package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.kylinmr.cli.output.Rows.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Segments in columns and in words. */
public final class SegmentView {
  private static final int MOST_LISTED = 5;
  private static final Quantity BLANK = new Quantity(0, "");

  private SegmentView() {}

  public static Rows rows(JsonNode segments) {
    return rows(segments, MissingNode.getInstance());
  }

  public static Rows rows(JsonNode segments, JsonNode holes) {
    Rows rows = new Rows("segment", "range", "status", "rows", "cells", "size", "job", "note");
    for (JsonNode each : inOrder(Stream.concat(segments.valueStream(), holes.valueStream()))) {
      if (each.has("status")) {
        rows.add(
            each.path("name").asText(),
            each.path("range").asText(),
            each.path("status").asText(),
            Quantity.count(each.path("input_records").asLong()),
            Quantity.count(each.path("cells").asLong()),
            Quantity.bytes(each.path("size_bytes").asLong()),
            each.path("last_build_job_id").asText(),
            String.join("; ", marks(each)));
      } else {
        rows.add("", each.path("range").asText(), "HOLE", BLANK, BLANK, BLANK, "", "");
      }
    }
    return rows;
  }

  /** The first few ranges of some segments. */
  public static String ranges(JsonNode segments) {
    return inOrder(segments.valueStream()).stream()
            .limit(MOST_LISTED)
            .map(segment -> segment.path("range").asText())
            .collect(joining(", "))
        + (segments.size() > MOST_LISTED
            ? " and " + (segments.size() - MOST_LISTED) + " more"
            : "");
  }

  private static List<JsonNode> inOrder(Stream<JsonNode> segments) {
    return segments
        .sorted(
            Comparator.comparingLong(
                segment ->
                    segment.path("name").asText().equals("UNDATED")
                        ? Long.MAX_VALUE
                        : segment.path("date_range_start").asLong()))
        .toList();
  }

  private static List<String> marks(JsonNode segment) {
    List<String> marks = new ArrayList<>();
    switch (segment.path("definition").asText()) {
      case "rewritable" -> marks.add("outdated: optimize rewrites it");
      case "needs_source" -> marks.add("outdated: optimize rebuilds it from the source");
      default -> {}
    }
    segment.path("stale").forEach(reason -> marks.add("stale: " + reason.asText()));
    if (!segment.path("gaps").isEmpty()) {
      marks.add("never built: " + ranges(segment.path("gaps")));
    }
    return marks;
  }
}
