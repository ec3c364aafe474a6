package io.kylinmr.cli.output;

import io.kylinmr.api.JobResponse;
import io.kylinmr.api.JobResponse.Step;
import java.util.List;
import java.util.Locale;

/** Shows a job's steps as they end, and the running one in place. */
public final class JobProgress {
  private final Terminal terminal;
  private int shown;

  public JobProgress(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Takes each newer state of one job. */
  public void show(JobResponse job, long now) {
    List<Step> steps = job.steps();
    if (job.status().equals("PENDING")) {
      terminal.status(JobView.retry(job).orElse("Waiting for its turn"));
      return;
    }
    // A job that was planned anew has gone back to an earlier step.
    while (shown > 0 && !hasStatus(steps, shown - 1, "FINISHED")) {
      shown--;
    }
    for (; hasStatus(steps, shown, "FINISHED"); shown++) {
      if (steps.get(shown).skipped() == null) {
        terminal.note(line(steps, steps.get(shown).execEndTime()));
      }
    }
    if (hasStatus(steps, shown, "RUNNING")) {
      int percent = (int) steps.get(shown).progress();
      terminal.status(line(steps, now) + (percent > 0 ? "  " + percent + "%" : ""));
    }
  }

  private String line(List<Step> steps, long until) {
    Step step = steps.get(shown);
    String time = Units.duration(Math.max(0, until - step.execStartTime()));
    return String.format(
        Locale.ROOT, "[%2d/%d] %-42s %8s", shown + 1, steps.size(), step.name(), time);
  }

  private static boolean hasStatus(List<Step> steps, int index, String status) {
    return index < steps.size() && steps.get(index).status().equals(status);
  }
}
