package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job in Kylin's shape, with our additions as extra fields.
 *
 * @param nextJob the job that this one queued when it ended
 * @param reason what had changed in the source, if that started the job
 * @param progress in percent
 * @param segment null once the job's segment has been retired
 */
public record JobResponse(
    String uuid,
    @JsonProperty("last_modified") long lastModified,
    String version,
    String name,
    String projectName,
    String type,
    String operation,
    @JsonProperty("next_job") @Nullable String nextJob,
    @Nullable String reason,
    @JsonProperty("related_cube") String cube,
    @JsonProperty("display_cube_name") String displayCubeName,
    @JsonProperty("related_segment") String segmentId,
    @JsonProperty("related_segment_name") String segmentName,
    String submitter,
    @JsonProperty("job_status") String status,
    double progress,
    @JsonProperty("duration") long durationSeconds,
    @JsonProperty("mr_waiting") long mrWaiting,
    @JsonProperty("exec_start_time") long execStartTime,
    @JsonProperty("exec_end_time") long execEndTime,
    @JsonProperty("exec_interrupt_time") long execInterruptTime,
    @JsonProperty("build_instance") @Nullable String buildInstance,
    int priority,
    @JsonProperty("submit_time") long submitTime,
    @JsonProperty("duration_ms") long durationMs,
    String range,
    @Nullable String error,
    List<String> warnings,
    @Nullable Retry retry,
    @Nullable SegmentResponse segment,
    List<Step> steps) {
  /** Another try at a step that has failed. */
  public record Retry(int number, @JsonProperty("delay_ms") long delayMs, String cause) {}

  /** One step. {@code skipped} says why it had nothing to do, if so. */
  public record Step(
      String id,
      String name,
      @JsonProperty("sequence_id") int sequenceId,
      @JsonProperty("step_status") String status,
      @JsonProperty("exec_cmd") @Nullable String execCmd,
      @JsonProperty("interrupt_cmd") @Nullable String interruptCmd,
      @JsonProperty("exec_start_time") long execStartTime,
      @JsonProperty("exec_end_time") long execEndTime,
      @JsonProperty("exec_wait_time") long execWaitTime,
      @JsonProperty("cmd_type") @Nullable String cmdType,
      @JsonProperty("run_async") boolean runAsync,
      @JsonProperty("duration_ms") long durationMs,
      double progress,
      @Nullable String skipped,
      Map<String, String> info,
      List<String> output) {}
}
