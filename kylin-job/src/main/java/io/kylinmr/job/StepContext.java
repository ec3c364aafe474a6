package io.kylinmr.job;

/** What a running step can tell its job. */
public interface StepContext {
  /** A context that ignores all reports, for steps that run outside a job. */
  static StepContext unwatched() {
    return new StepContext() {
      @Override
      public void info(String key, Object value) {}

      @Override
      public void progress(double fraction) {}

      @Override
      public void log(String line) {}

      @Override
      public void skip(String reason) {}
    };
  }

  /** Records a fact that is kept and shown with the step, such as a counter. */
  void info(String key, Object value);

  /** Reports how much of the step is done, from 0 to 1. Cheap enough to call often. */
  void progress(double fraction);

  /** Adds a line to the step's output. */
  void log(String line);

  /**
   * Says, in a whole sentence, something that whoever asked for the job should know even if it
   * succeeds. It is shown with the job and sent in its notices, so it holds no source data.
   */
  default void warn(String sentence) {
    log(sentence);
  }

  /** Marks the step as having had nothing to do. */
  void skip(String reason);

  /**
   * Whether the step is interrupted only because this server stops, and not by a cancel, a pause or
   * a lost lease. It may then leave work running elsewhere, for its next run to take up.
   */
  default boolean isServerStopping() {
    return false;
  }
}
