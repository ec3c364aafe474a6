package io.kylinmr.spi.task;

import io.kylinmr.cube.stored.Folder;

/** What an engine tells the code of a plug-in that runs in one of its tasks. */
@FunctionalInterface
public interface TaskContext {
  /** One of the settings that the plug-in gave for this job. */
  String setting(String key);

  /** One of the {@link TaskInput#secrets} of this job's input. */
  default String secret(String key) {
    throw new UnsupportedOperationException("This engine's tasks get no secrets");
  }

  /** The folder that a workspace's {@link Folder#describe} gave this location for. */
  default Folder folderAt(String location) {
    throw new UnsupportedOperationException("This engine's tasks reach no folder");
  }
}
