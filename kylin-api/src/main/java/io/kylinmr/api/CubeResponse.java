package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cube in Kylin's shape. Kylin's scripts take each of {@code segments} for a range of time.
 *
 * @param jobStatuses by id, for each of its unfinished jobs
 */
public record CubeResponse(
    String name,
    @JsonProperty("display_name") String displayName,
    String descriptor,
    String owner,
    String status,
    int cost,
    String project,
    String model,
    @JsonProperty("is_streaming") boolean streaming,
    @Nullable String partitionDateColumn,
    long partitionDateStart,
    @JsonProperty("isStandardPartitioned") boolean partitioned,
    @JsonProperty("size_kb") long sizeKb,
    @JsonProperty("input_records_count") long inputRecordsCount,
    @JsonProperty("input_records_size") long inputRecordsSize,
    @JsonProperty("size_bytes") long sizeBytes,
    @JsonProperty("cuboid_count") int cuboidCount,
    @JsonProperty("undated_segment") @Nullable SegmentResponse undatedSegment,
    List<SegmentResponse> segments,
    @JsonProperty("job_statuses") Map<String, String> jobStatuses) {}
