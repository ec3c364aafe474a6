package io.kylinmr.cli.output;

import static java.util.Objects.requireNonNullElse;

import io.kylinmr.api.EstimateResponse;
import io.kylinmr.api.EstimateResponse.DimensionCost;
import io.kylinmr.api.EstimateResponse.MeasureCost;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An estimate, for people and for spreadsheets. */
public final class EstimateView {
  private static final int LARGEST_SHOWN = 5;

  private EstimateView() {}

  public static Rows rows(EstimateResponse estimate) {
    Rows rows =
        new Rows(
            "cube",
            "cuboid_count",
            "source_rows",
            "rows",
            "size_bytes",
            "region_count",
            "expansion_rate",
            "build_ms");
    rows.add(
        estimate.cube(),
        estimate.cuboids().count(),
        estimate.sourceRows(),
        estimate.rows(),
        estimate.sizeBytes(),
        estimate.regionCount(),
        estimate.expansionRate(),
        estimate.buildMs());
    return rows;
  }

  public static List<String> report(EstimateResponse estimate) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Estimate of %s, from %s of %s source rows"
            .formatted(
                estimate.cube(), count(estimate.sampledRows()), count(estimate.sourceRows())));
    String tooMany = estimate.cuboids().tooMany() ? ", too many to apply" : "";
    lines.add("  Cuboids         " + cuboids(estimate) + tooMany);
    lines.add("  Rows            " + count(estimate.rows()));
    lines.add("  Size            " + size(estimate.sizeBytes()));
    // A server of an earlier release sends none.
    if (requireNonNullElse(estimate.keptRowsBytes(), BigInteger.ZERO).signum() > 0) {
      lines.add("    Kept rows     " + size(estimate.keptRowsBytes()));
    }
    lines.add("  Regions         " + count(estimate.regionCount()));
    lines.add(
        String.format(Locale.ROOT, "  Expansion rate  %,.0f%%", 100 * estimate.expansionRate()));
    String time = duration(estimate.buildMs().doubleValue() / 1000);
    lines.add("  Build time      roughly " + time + " on two cores");
    lines.add("The dearest dimensions");
    for (DimensionCost each : estimate.dimensions().stream().limit(LARGEST_SHOWN).toList()) {
      String values = Units.count(each.cardinality().longValue(), "value");
      lines.add(share(each.name(), each.sizeBytes(), estimate) + ", with " + values);
    }
    lines.add("The dearest measures");
    for (MeasureCost each : estimate.measures().stream().limit(LARGEST_SHOWN).toList()) {
      lines.add(share(each.name(), each.sizeBytes(), estimate));
    }
    if (estimate.expansionWarning() != null) {
      lines.add("Warning: " + estimate.expansionWarning() + " `advise` proposes a smaller cube.");
    }
    return lines;
  }

  /** As in "255 cuboids and 1.2 MB". */
  static String brief(EstimateResponse estimate) {
    String noun = estimate.cuboids().count() == 1 ? "cuboid" : "cuboids";
    return "%s %s and about %s".formatted(cuboids(estimate), noun, size(estimate.sizeBytes()));
  }

  private static String cuboids(EstimateResponse estimate) {
    return (estimate.cuboids().exact() ? "" : "about ") + count(estimate.cuboids().count());
  }

  private static String share(String name, BigInteger bytes, EstimateResponse estimate) {
    double share = bytes.doubleValue() / Math.max(1, estimate.sizeBytes().doubleValue());
    return String.format(Locale.ROOT, "  %3.0f%%  %s", 100 * share, name);
  }

  private static String count(Number count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  private static String size(BigInteger bytes) {
    return bytes.bitLength() < Long.SIZE
        ? Units.size(bytes.longValue())
        : String.format(Locale.ROOT, "%,.0f PB", bytes.doubleValue() / Math.pow(1024, 5));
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
