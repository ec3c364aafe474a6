package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The rows that a segment holds, or that a hole between segments lacks. */
public record SegmentRange(
    String name,
    @JsonProperty("date_range_start") long start,
    @JsonProperty("date_range_end") long end,
    @JsonProperty("range") String text) {}
