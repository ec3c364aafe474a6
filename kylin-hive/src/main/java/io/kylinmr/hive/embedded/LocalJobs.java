package io.kylinmr.hive.embedded;

import io.kylinmr.hive.driver.Cancellation;
import io.kylinmr.hive.driver.DriverConf;
import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.hive.driver.JobRuntime;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.exec.mr.ExecMapper;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;

/** Runs Hive's jobs in this process, one task at a time. */
final class LocalJobs implements JobRuntime {

  private static final String MAP_THREAD = "LocalJobRunner Map Task Executor";

  /** Jobs take turns, since Hive's tasks share static state. A process has one embedded Hive. */
  private final Lock running = new ReentrantLock(true);

  /**
   * Hive's tasks keep their plan and their current file in static fields, so two at once mix rows.
   */
  @Override
  public Map<String, String> fixedSettings() {
    return DriverConf.fixedWith(
        Map.of(
            "mapreduce.framework.name", "local",
            "mapreduce.local.map.tasks.maximum", "1",
            "mapreduce.local.reduce.tasks.maximum", "1"));
  }

  /**
   * Hive resolves the name against an escaped copy of the scratch folder's path, and so would write
   * to "My%20Data". Against an absolute name that copy has no effect.
   */
  @Override
  public String folderName(HiveConf conf, String sessionId) {
    return conf.getVar(HiveConf.ConfVars.SCRATCH_DIR) + "/" + sessionId;
  }

  @Override
  public void run(IDriver driver, Cancellation cancellation)
      throws CommandProcessorException, IOException, InterruptedException {
    cancellation.acquire(running);
    try (TaskFailures failures = TaskFailures.listen()) {
      cancellation.stopWith(driver::close);
      cancellation.check();
      try {
        driver.run();
      } catch (CommandProcessorException e) {
        Throwable failure = failures.first().orElseThrow(() -> e);
        HiveErrors.throwIfOutage(failure);
        throw new InvalidInputException(
            "Hive's job failed: " + HiveErrors.rootMessage(failure), failure);
      }
    } finally {
      try {
        cancellation.stopWith(() -> {});
        endMapTasks();
      } finally {
        running.unlock();
      }
    }
  }

  /** A killed job's map task would keep reading while the next statement runs. */
  private static void endMapTasks() throws InterruptedException {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (group.equals(thread.getThreadGroup()) && thread.getName().startsWith(MAP_THREAD)) {
        while (thread.isAlive()) {
          ExecMapper.setDone(true);
          thread.join(10);
        }
      }
    }
    ExecMapper.setDone(false);
  }
}
