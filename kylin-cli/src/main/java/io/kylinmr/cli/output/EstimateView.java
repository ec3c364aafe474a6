package io.kylinmr.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An estimate, for people and for spreadsheets. */
public final class EstimateView {
  private static final int DEAREST = 5;
  private static final List<String> FIELDS =
      List.of(
          "cube",
          "cuboid_count",
          "source_rows",
          "rows",
          "size_bytes",
          "region_count",
          "expansion_rate",
          "build_ms");

  private EstimateView() {}

  public static Rows rows(JsonNode estimate) {
    Rows rows = new Rows(FIELDS.toArray(String[]::new));
    rows.add(FIELDS.stream().map(field -> estimate.path(field).asText()).toArray());
    return rows;
  }

  public static List<String> report(JsonNode estimate) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Estimate of %s, from %s of %s source rows"
            .formatted(
                estimate.path("cube").asText(),
                count(estimate.path("sampled_rows")),
                count(estimate.path("source_rows"))));
    lines.add(
        "  Cuboids         "
            + cuboids(estimate)
            + (estimate.path("too_many_cuboids").asBoolean() ? ", too many to apply" : ""));
    lines.add("  Rows            " + count(estimate.path("rows")));
    lines.add("  Size            " + size(estimate.path("size_bytes")));
    lines.add("  Regions         " + count(estimate.path("region_count")));
    lines.add(
        String.format(
            Locale.ROOT,
            "  Expansion rate  %,.0f%%",
            100 * estimate.path("expansion_rate").asDouble()));
    lines.add(
        "  Build time      roughly "
            + duration(estimate.path("build_ms").asDouble() / 1000)
            + " on two cores");
    lines.add("The dearest dimensions");
    estimate
        .path("dimensions")
        .valueStream()
        .limit(DEAREST)
        .forEach(
            each ->
                lines.add(
                    "%s, with %s"
                        .formatted(
                            share(each, estimate),
                            Units.count(each.path("cardinality").asLong(), "value"))));
    lines.add("The dearest measures");
    estimate
        .path("measures")
        .valueStream()
        .limit(DEAREST)
        .forEach(each -> lines.add(share(each, estimate)));
    if (estimate.hasNonNull("expansion_warning")) {
      lines.add(
          "Warning: "
              + estimate.path("expansion_warning").asText()
              + " `advise` proposes a smaller cube.");
    }
    return lines;
  }

  /** As in "255 cuboids and 1.2 MB". */
  static String brief(JsonNode estimate) {
    return "%s cuboid%s and about %s"
        .formatted(
            cuboids(estimate),
            estimate.path("cuboid_count").asLong() == 1 ? "" : "s",
            size(estimate.path("size_bytes")));
  }

  private static String cuboids(JsonNode estimate) {
    return (estimate.path("cuboid_count_exact").asBoolean() ? "" : "about ")
        + count(estimate.path("cuboid_count"));
  }

  private static String share(JsonNode part, JsonNode estimate) {
    double share =
        part.path("size_bytes").asDouble() / Math.max(1, estimate.path("size_bytes").asDouble());
    return String.format(Locale.ROOT, "  %3.0f%%  %s", 100 * share, part.path("name").asText());
  }

  private static String count(JsonNode count) {
    return String.format(Locale.ROOT, "%,d", count.bigIntegerValue());
  }

  private static String size(JsonNode bytes) {
    return bytes.canConvertToLong()
        ? Units.size(bytes.asLong())
        : String.format(Locale.ROOT, "%,.0f PB", bytes.asDouble() / Math.pow(1024, 5));
  }

  private static String duration(double seconds) {
    if (seconds < 120) {
      return Math.round(seconds) + " s";
    }
    return seconds < 7200
        ? Math.round(seconds / 60) + " min"
        : Units.count(Math.round(seconds / 3600), "hour");
  }
}
