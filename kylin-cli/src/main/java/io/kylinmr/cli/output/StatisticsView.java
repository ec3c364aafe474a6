package io.kylinmr.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Kylin's statistics report, with what was really stored after each estimate. */
public final class StatisticsView {
  private static final int RULE_WIDTH = 76;
  private static final double MEGABYTE = 1 << 20;

  private StatisticsView() {}

  public static Rows rows(JsonNode segments) {
    Rows rows =
        new Rows(
            "segment", "cuboid", "parent", "estimated_rows", "estimated_bytes", "rows", "bytes");
    for (JsonNode segment : segments) {
      for (JsonNode cuboid : segment.path("cuboids")) {
        rows.add(
            segment.path("segment").asText(),
            cuboid.path("id").asLong(),
            cuboid.path("parent").numberValue(),
            cuboid.path("estimated_rows").asLong(),
            cuboid.path("estimated_bytes").asLong(),
            cuboid.path("rows").asLong(),
            cuboid.path("bytes").asLong());
      }
    }
    return rows;
  }

  public static List<String> report(JsonNode segment) {
    JsonNode cuboids = segment.path("cuboids");
    List<String> lines = new ArrayList<>();
    lines.add("=".repeat(RULE_WIDTH));
    lines.add(
        "Statistics of %s[%s]"
            .formatted(segment.path("cube").asText(), segment.path("segment").asText()));
    lines.add("");
    lines.add("Cube statistics hll precision: " + segment.path("hll_precision").asInt());
    lines.add("Total cuboids: " + cuboids.size());
    lines.add("Total estimated rows: " + total(cuboids, "estimated_rows"));
    lines.add("Total estimated size(MB): " + megabytes(total(cuboids, "estimated_bytes")));
    lines.add("Sampling percentage:  " + segment.path("sampling_percentage").asInt());
    lines.add(
        "Mapper overlap ratio: " + Units.decimal(segment.path("mapper_overlap_ratio").asDouble()));
    lines.add("Mapper number: " + segment.path("mapper_count").asInt());
    lines.add("Total real rows: " + total(cuboids, "rows"));
    lines.add("Total real size(MB): " + megabytes(total(cuboids, "bytes")));
    lines.add("Source rows: " + segment.path("source_rows").asLong());
    lines.add("Source size(MB): " + megabytes(segment.path("source_bytes").asLong()));
    lines.add(
        "Expansion rate: " + Units.decimal(100 * segment.path("expansion_rate").asDouble()) + "%");
    if (segment.hasNonNull("expansion_warning")) {
      lines.add(
          "Warning: "
              + segment.path("expansion_warning").asText()
              + " `advise` proposes a smaller cube.");
    }
    for (JsonNode dimension : segment.path("dimensions")) {
      int bytes = (dimension.path("bits").asInt() + Byte.SIZE - 1) / Byte.SIZE;
      lines.add(
          "Length of dimension %s is %s"
              .formatted(dimension.path("name").asText(), Math.max(1, bytes)));
    }
    // No cuboid has the id 0, which is what the base's missing parent reads as.
    Map<Long, List<JsonNode>> children =
        cuboids
            .valueStream()
            .sorted(Comparator.comparingLong(cuboid -> cuboid.path("id").asLong()))
            .collect(Collectors.groupingBy(cuboid -> cuboid.path("parent").asLong()));
    addTree(lines, children, null, 0);
    lines.add("-".repeat(RULE_WIDTH));
    return lines;
  }

  private static void addTree(
      List<String> lines,
      Map<Long, List<JsonNode>> children,
      @Nullable JsonNode parent,
      int depth) {
    for (JsonNode cuboid :
        children.getOrDefault(parent == null ? 0 : parent.path("id").asLong(), List.of())) {
      long estimate = cuboid.path("estimated_rows").asLong();
      String shrink =
          parent == null
              ? ""
              : ", shrink: "
                  + Units.decimal(
                      100.0 * estimate / Math.max(1, parent.path("estimated_rows").asLong()))
                  + "%";
      lines.add(
          "%s|---- Cuboid %s, est row: %s, est MB: %s%s, real row: %s, real MB: %s"
              .formatted(
                  "    ".repeat(depth),
                  cuboid.path("label").asText(),
                  estimate,
                  megabytes(cuboid.path("estimated_bytes").asLong()),
                  shrink,
                  cuboid.path("rows").asLong(),
                  megabytes(cuboid.path("bytes").asLong())));
      addTree(lines, children, cuboid, depth + 1);
    }
  }

  private static long total(JsonNode cuboids, String field) {
    return cuboids.valueStream().mapToLong(cuboid -> cuboid.path(field).asLong()).sum();
  }

  private static String megabytes(long bytes) {
    return Units.decimal(bytes / MEGABYTE);
  }
}
