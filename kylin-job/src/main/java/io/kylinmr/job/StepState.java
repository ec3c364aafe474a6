package io.kylinmr.job;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far one step of a job has come, and what it has reported.
 *
 * @param progress from 0 to 1
 * @param skipped why it had nothing to do, if so
 * @param output its latest lines
 * @param warnings see {@link StepContext#warn}
 */
public record StepState(
    String name,
    Status status,
    @Nullable Long startedAt,
    @Nullable Long endedAt,
    double progress,
    @Nullable String skipped,
    Map<String, String> info,
    List<String> output,
    List<String> warnings) {
  /** Keeps a job's document small, however much a step says. */
  static final int MAX_OUTPUT_LINES = 200;

  public StepState {
    info = ImmutableMap.copyOf(info);
    output =
        List.copyOf(output.subList(Math.max(0, output.size() - MAX_OUTPUT_LINES), output.size()));
    warnings = List.copyOf(warnings);
  }

  static StepState pending(String name) {
    return new StepState(name, Status.PENDING, null, null, 0, null, Map.of(), List.of(), List.of());
  }

  StepState started(long now) {
    return new StepState(name, Status.RUNNING, now, null, 0, null, Map.of(), List.of(), List.of());
  }

  StepState ended(Status outcome, long now) {
    double done = outcome == Status.FINISHED ? 1 : progress;
    return new StepState(name, outcome, startedAt, now, done, skipped, info, output, warnings);
  }

  StepState withProgress(double fraction) {
    double done = fraction > 0 ? Math.min(fraction, 1) : 0;
    return new StepState(name, status, startedAt, endedAt, done, skipped, info, output, warnings);
  }

  StepState skippedBecause(String reason) {
    return new StepState(
        name, status, startedAt, endedAt, progress, reason, info, output, warnings);
  }

  StepState withInfo(String key, String value) {
    Map<String, String> more =
        ImmutableMap.<String, String>builder().putAll(info).put(key, value).buildKeepingLast();
    return new StepState(
        name, status, startedAt, endedAt, progress, skipped, more, output, warnings);
  }

  StepState withOutput(String line) {
    List<String> more = ImmutableList.<String>builder().addAll(output).add(line).build();
    return new StepState(name, status, startedAt, endedAt, progress, skipped, info, more, warnings);
  }

  StepState withWarning(String sentence) {
    List<String> more = ImmutableList.<String>builder().addAll(warnings).add(sentence).build();
    return new StepState(name, status, startedAt, endedAt, progress, skipped, info, output, more);
  }
}
