package io.kylinmr.hive.embedded;

import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.hive.ql.exec.mr.MapredLocalTask;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** Learns why Hive's tasks failed. The local job runner tells the log, and Hive only a number. */
final class TaskFailures extends AbstractAppender implements AutoCloseable {
  private static final Logger JOBS = (Logger) LogManager.getLogger(LocalJobRunner.class);
  private static final Logger MAP_JOINS = (Logger) LogManager.getLogger(MapredLocalTask.class);

  private final ThreadGroup hiveThreads = Thread.currentThread().getThreadGroup();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

  private TaskFailures() {
    super("hive-task-failures", null, null, true, Property.EMPTY_ARRAY);
  }

  /** Listens, until closed, to the jobs that the calling thread starts. */
  static TaskFailures listen() {
    TaskFailures listener = new TaskFailures();
    listener.start();
    JOBS.addAppender(listener);
    MAP_JOINS.addAppender(listener);
    return listener;
  }

  @Override
  public void append(LogEvent event) {
    if (event.getThrown() != null
        && event.getLevel().isMoreSpecificThan(Level.WARN)
        && hiveThreads.equals(Thread.currentThread().getThreadGroup())) {
      failures.add(event.getThrown());
    }
  }

  Optional<Throwable> first() {
    return Optional.ofNullable(failures.peek());
  }

  @Override
  public void close() {
    JOBS.removeAppender(this);
    MAP_JOINS.removeAppender(this);
  }
}
