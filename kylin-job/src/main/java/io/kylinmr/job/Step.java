package io.kylinmr.job;

import java.io.IOException;

/** One step of a job. It must be safe to run twice, and stop soon after an interrupt. */
public record Step(String name, Action action) {
  /**
   * A step's work. An {@code InvalidInputException} blames the job's input, so a resumed job then
   * starts over and reads it again. After any other failure it resumes at this step.
   */
  @FunctionalInterface
  public interface Action {
    void run(StepContext context) throws IOException, InterruptedException;
  }
}
