package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cube's estimated size. The figures of a draft with very many cuboids may pass a long. */
public record EstimateResponse(
    String cube,
    @JsonUnwrapped CuboidCount cuboids,
    @JsonProperty("source_rows") BigInteger sourceRows,
    @JsonProperty("source_bytes") BigInteger sourceBytes,
    @JsonProperty("sampled_rows") int sampledRows,
    BigInteger rows,
    @JsonProperty("size_bytes") BigInteger sizeBytes,
    @JsonProperty("kept_rows_bytes") BigInteger keptRowsBytes,
    @JsonProperty("region_count") int regionCount,
    @JsonProperty("build_ms") BigInteger buildMs,
    @JsonProperty("expansion_rate") double expansionRate,
    @JsonProperty("expansion_warning") @Nullable String expansionWarning,
    List<DimensionCost> dimensions,
    List<MeasureCost> measures) {
  /** How many cuboids a definition has, and whether apply would refuse that many. */
  public record CuboidCount(
      @JsonProperty("cuboid_count") long count,
      @JsonProperty("cuboid_count_exact") boolean exact,
      @JsonProperty("too_many_cuboids") boolean tooMany) {}

  /** A dimension's share of the size. */
  public record DimensionCost(
      String name, BigInteger cardinality, @JsonProperty("size_bytes") BigInteger sizeBytes) {}

  /** A measure's share of the size. */
  public record MeasureCost(String name, @JsonProperty("size_bytes") BigInteger sizeBytes) {}
}
