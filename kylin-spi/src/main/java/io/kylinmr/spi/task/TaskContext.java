package io.kylinmr.spi.task;

/** What an engine tells the code of a plug-in that runs in one of its tasks. */
@FunctionalInterface
public interface TaskContext {
  /** One of the settings that the plug-in gave for this job. */
  String setting(String key);
}
