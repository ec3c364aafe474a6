package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cube's segments and holes, and what they need. */
public record SegmentsResponse(
    List<Checked> segments, List<SegmentRange> holes, List<String> notes) {
  /**
   * A segment, compared with its source and with the cube's definition.
   *
   * @param stale what has changed in the source; null if that is not known
   * @param expired whether the source has dropped some of its rows, so that only force refreshes it
   * @param jobStatus that of the job that is building it
   * @param definition up_to_date, rewritable, needs_kept_rows or needs_source; null while it is
   *     being built
   */
  public record Checked(
      @JsonUnwrapped SegmentResponse segment,
      @Nullable List<String> stale,
      boolean expired,
      @JsonProperty("job_status") @Nullable String jobStatus,
      @Nullable String definition) {}
}
