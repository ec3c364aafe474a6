package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of a cube's history. {@code undoes} and {@code undoneBy} are other entries' ids. */
public record OperationResponse(
    long id,
    String operation,
    String user,
    long time,
    List<SegmentRef> added,
    List<SegmentRef> retired,
    List<Long> undoes,
    @JsonProperty("undone_by") @Nullable Long undoneBy) {
  /** A segment, and whether its data still exists. */
  public record SegmentRef(@JsonUnwrapped SegmentRange extent, String uuid, boolean stored) {}
}
