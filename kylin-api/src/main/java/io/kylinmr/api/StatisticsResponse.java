package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ready segment's cuboids, with their estimated and real sizes. */
public record StatisticsResponse(
    String cube,
    String segment,
    @JsonProperty("hll_precision") int hllPrecision,
    @JsonProperty("sampling_percentage") int samplingPercentage,
    @JsonProperty("mapper_overlap_ratio") double mapperOverlapRatio,
    @JsonProperty("mapper_count") int mapperCount,
    @JsonProperty("region_count") int regionCount,
    @JsonProperty("source_rows") long sourceRows,
    @JsonProperty("source_bytes") long sourceBytes,
    @JsonProperty("expansion_rate") double expansionRate,
    List<Dimension> dimensions,
    @JsonProperty("kept_columns") List<String> keptColumns,
    @JsonProperty("kept_rows_bytes") long keptRowsBytes,
    List<Cuboid> cuboids,
    @JsonProperty("expansion_warning") @Nullable String expansionWarning) {
  /** A row-key column, and the bits that its ids take. */
  public record Dimension(String name, int bits) {}

  /**
   * One stored cuboid. The base has no parent.
   *
   * @param parentOnly whether the cube's rules do not ask for it, and it is there as a parent of
   *     others
   */
  public record Cuboid(
      long id,
      String label,
      @Nullable Long parent,
      @JsonProperty("estimated_rows") long estimatedRows,
      @JsonProperty("estimated_bytes") long estimatedBytes,
      long rows,
      long bytes,
      int shards,
      @JsonProperty("parent_only") boolean parentOnly) {}
}
