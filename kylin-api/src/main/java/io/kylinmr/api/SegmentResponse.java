package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A segment in Kylin's shape. One that is still being built lacks the fields of {@code stored}. */
public record SegmentResponse(
    @JsonUnwrapped SegmentRange extent,
    String uuid,
    String status,
    @JsonProperty("is_merged") boolean merged,
    @JsonProperty("create_time_utc") long createTimeUtc,
    @JsonProperty("last_build_job_id") String lastBuildJobId,
    @JsonProperty("last_build_time") long lastBuildTime,
    @JsonProperty("size_kb") long sizeKb,
    @JsonProperty("input_records") long inputRecords,
    @JsonProperty("input_records_size") long inputRecordsSize,
    @JsonUnwrapped @Nullable Stored stored) {
  /** What a ready segment has in storage. */
  public record Stored(
      @JsonProperty("storage_location_identifier") String table,
      @JsonProperty("size_bytes") long sizeBytes,
      long cells,
      String algorithm,
      @JsonProperty("fact_rows") long factRows,
      List<SegmentRange> gaps,
      @JsonProperty("dropped_by_join") Map<String, Long> droppedByJoin,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Messages messages) {}

  /**
   * What a stream's segment has found.
   *
   * @param bad the messages that could not be read
   * @param lostOffsets those that the topic had dropped, where the build was forced to go on
   */
  public record Messages(
      long bad,
      @JsonProperty("lost_offsets") long lostOffsets,
      @JsonProperty("has_undated") boolean hasUndated) {}

  public Stored storedOrEmpty() {
    return stored == null ? new Stored("", 0, 0, "", 0, List.of(), Map.of(), null) : stored;
  }
}
