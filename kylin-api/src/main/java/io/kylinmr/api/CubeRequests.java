package io.kylinmr.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bodies that build or change a cube. {@code settings} apply to the one job. */
public interface CubeRequests {
  /** Kylin's fields, then ours: {@code start} and {@code end} are times as users type them. */
  record BuildBody(
      @Nullable String buildType,
      @Nullable Long startTime,
      @Nullable Long endTime,
      boolean force,
      boolean forceMergeEmptySegment,
      @Nullable String start,
      @Nullable String end,
      @Nullable Map<String, String> settings,
      int priorityOffset,
      boolean ifNeeded) {}

  /**
   * Kylin's fields. The two sums are over all partitions; 0 continues, and no end is the latest.
   */
  record OffsetsBody(
      @Nullable String buildType,
      long sourceOffsetStart,
      @Nullable Long sourceOffsetEnd,
      @Nullable Map<Integer, Long> sourcePartitionOffsetStart,
      @Nullable Map<Integer, Long> sourcePartitionOffsetEnd,
      boolean force,
      int priorityOffset,
      @Nullable Map<String, String> settings) {}

  /** A range to backfill, fill or optimize. {@code every} is a length such as 1d. */
  record RangeBody(
      @Nullable String start,
      @Nullable String end,
      @Nullable String every,
      boolean force,
      @Nullable Map<String, String> settings) {}

  /** Refreshes the segments whose source has changed. */
  record StaleBody(boolean force, boolean factsOnly, @Nullable Map<String, String> settings) {}

  /** Kylin's {@code segmentIDs} mean nothing here, where all segments share the latest snapshot. */
  record LookupBody(
      @Nullable String lookupTableName,
      @Nullable List<String> segmentIDs,
      @Nullable Map<String, String> settings) {}

  /** Builds the example. */
  record SampleBody(@Nullable Map<String, String> settings) {}

  /** Names the copy of a cube. */
  record CloneBody(@Nullable String cubeName, @Nullable String project) {}

  /** Retires segments, by name or uuid. {@code force} lets an enabled cube go on serving. */
  record DeleteSegmentsBody(@Nullable List<@Nullable String> segments, boolean force) {}

  /** Cancels the jobs with these ids, by default all of the cube's that are unfinished. */
  record CancelJobsBody(@Nullable List<@Nullable String> jobs) {}

  /** Undoes an operation, by default the latest. */
  record RollbackBody(@Nullable Long operation) {}
}
