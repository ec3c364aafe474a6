package io.kylinmr.cli.output;

import static java.util.Objects.requireNonNullElse;

import io.kylinmr.api.StatisticsResponse;
import io.kylinmr.api.StatisticsResponse.Cuboid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Kylin's statistics report, with what was really stored after each estimate. */
public final class StatisticsView {
  private static final int RULE_WIDTH = 76;
  private static final double MEGABYTE = 1 << 20;

  private StatisticsView() {}

  public static Rows rows(List<StatisticsResponse> segments) {
    Rows rows =
        new Rows(
            "segment", "cuboid", "parent", "estimated_rows", "estimated_bytes", "rows", "bytes");
    for (StatisticsResponse segment : segments) {
      for (Cuboid cuboid : segment.cuboids()) {
        rows.add(
            segment.segment(),
            cuboid.id(),
            cuboid.parent(),
            cuboid.estimatedRows(),
            cuboid.estimatedBytes(),
            cuboid.rows(),
            cuboid.bytes());
      }
    }
    return rows;
  }

  public static List<String> report(StatisticsResponse segment) {
    List<Cuboid> cuboids = segment.cuboids();
    List<String> lines = new ArrayList<>();
    lines.add("=".repeat(RULE_WIDTH));
    lines.add("Statistics of %s[%s]".formatted(segment.cube(), segment.segment()));
    lines.add("");
    lines.add("Cube statistics hll precision: " + segment.hllPrecision());
    lines.add("Total cuboids: " + cuboids.size());
    List<Cuboid> parents = cuboids.stream().filter(Cuboid::parentOnly).toList();
    if (!parents.isEmpty()) {
      lines.add(
          "Stored only as parents: %s, %s MB"
              .formatted(
                  Units.count(parents.size(), "cuboid"), megabytes(total(parents, Cuboid::bytes))));
    }
    lines.add("Total estimated rows: " + total(cuboids, Cuboid::estimatedRows));
    lines.add("Total estimated size(MB): " + megabytes(total(cuboids, Cuboid::estimatedBytes)));
    lines.add("Sampling percentage:  " + segment.samplingPercentage());
    lines.add("Mapper overlap ratio: " + Units.decimal(segment.mapperOverlapRatio()));
    lines.add("Mapper number: " + segment.mapperCount());
    lines.add("Total real rows: " + total(cuboids, Cuboid::rows));
    lines.add("Total real size(MB): " + megabytes(total(cuboids, Cuboid::bytes)));
    if (!segment.keptColumns().isEmpty()) {
      lines.add("Kept rows size(MB): " + megabytes(segment.keptRowsBytes()));
      lines.add("Kept columns: " + String.join(", ", segment.keptColumns()));
    }
    lines.add("Source rows: " + segment.sourceRows());
    lines.add("Source size(MB): " + megabytes(segment.sourceBytes()));
    lines.add("Expansion rate: " + Units.decimal(100 * segment.expansionRate()) + "%");
    if (segment.expansionWarning() != null) {
      lines.add("Warning: " + segment.expansionWarning() + " `advise` proposes a smaller cube.");
    }
    for (StatisticsResponse.Dimension dimension : segment.dimensions()) {
      int bytes = (dimension.bits() + Byte.SIZE - 1) / Byte.SIZE;
      lines.add("Length of dimension %s is %s".formatted(dimension.name(), Math.max(1, bytes)));
    }
    // No cuboid has the id 0, so that stands for the base's missing parent.
    Map<Long, List<Cuboid>> children =
        cuboids.stream()
            .sorted(Comparator.comparingLong(Cuboid::id))
            .collect(Collectors.groupingBy(cuboid -> requireNonNullElse(cuboid.parent(), 0L)));
    addTree(lines, children, null, 0);
    lines.add("-".repeat(RULE_WIDTH));
    return lines;
  }

  private static void addTree(
      List<String> lines, Map<Long, List<Cuboid>> children, @Nullable Cuboid parent, int depth) {
    for (Cuboid cuboid : children.getOrDefault(parent == null ? 0 : parent.id(), List.of())) {
      lines.add(
          "%s|---- Cuboid %s, est row: %s, est MB: %s%s, real row: %s, real MB: %s%s"
              .formatted(
                  "    ".repeat(depth),
                  cuboid.label(),
                  cuboid.estimatedRows(),
                  megabytes(cuboid.estimatedBytes()),
                  parent == null ? "" : shrink(cuboid, parent),
                  cuboid.rows(),
                  megabytes(cuboid.bytes()),
                  cuboid.parentOnly() ? ", only a parent" : ""));
      addTree(lines, children, cuboid, depth + 1);
    }
  }

  private static String shrink(Cuboid cuboid, Cuboid parent) {
    double percent = 100.0 * cuboid.estimatedRows() / Math.max(1, parent.estimatedRows());
    return ", shrink: " + Units.decimal(percent) + "%";
  }

  private static long total(List<Cuboid> cuboids, ToLongFunction<Cuboid> figure) {
    return cuboids.stream().mapToLong(figure).sum();
  }

  private static String megabytes(long bytes) {
    return Units.decimal(bytes / MEGABYTE);
  }
}
