package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a segment holds, or that a hole between segments lacks. Only a stream's has
 * offsets, and its start and end are the times that its rows have.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SegmentRange(
    String name,
    @JsonProperty("date_range_start") long start,
    @JsonProperty("date_range_end") long end,
    @JsonProperty("range") String text,
    @JsonProperty("source_offset_start") @Nullable Long offsetStart,
    @JsonProperty("source_offset_end") @Nullable Long offsetEnd,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonProperty("source_partition_offset_start")
        @Nullable Map<Integer, Long> partitionStarts,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonProperty("source_partition_offset_end")
        @Nullable Map<Integer, Long> partitionEnds) {
  /** One that has no offsets. */
  public SegmentRange(String name, long start, long end, String text) {
    this(name, start, end, text, null, null, null, null);
  }
}
