package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** What a backup holds. */
public record BackupResponse(
    @JsonProperty("taken_at") long takenAt,
    long cubes,
    long segments,
    int tables,
    int files,
    long bytes,
    List<String> notes) {}
