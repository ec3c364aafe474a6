package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What verify found in a segment, a hole or the time outside. It lists the first differences. */
public record VerifyResponse(
    String place,
    @Nullable String segment,
    String range,
    @JsonProperty("source_rows") long sourceRows,
    long cuboids,
    long cells,
    @JsonProperty("difference_count") long differenceCount,
    List<String> differences) {}
