package io.kylinmr.hive.cluster;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hive.driver.Cancellation;
import io.kylinmr.hive.driver.DriverConf;
import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.hive.driver.JobRuntime;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.MapRedStats;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.mr.ExecDriver;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a session's jobs on YARN, and shows them to the step that they belong to. */
final class YarnJobs implements JobRuntime {
  /**
   * A step of a job, whose statements these are.
   *
   * @param counters the sum over its jobs so far
   */
  record Step(String owner, StepContext context, Counters counters) {}

  private static final Logger LOG = LoggerFactory.getLogger(YarnJobs.class);
  private static final long WATCH_SECONDS = 1;

  private final Yarn yarn;
  private final Optional<Step> step;
  private final Set<ApplicationId> shown = ConcurrentHashMap.newKeySet();

  YarnJobs(Yarn yarn, Optional<Step> step) {
    this.yarn = yarn;
    this.step = step;
  }

  @Override
  public Map<String, String> fixedSettings() {
    return DriverConf.fixedWith(
        Map.of("mapreduce.framework.name", "yarn", "hive.exec.mode.local.auto", "false"));
  }

  @Override
  public String folderName(HiveConf conf, String sessionId) {
    return sessionId;
  }

  @Override
  public void run(IDriver driver, Cancellation cancellation)
      throws IOException, InterruptedException {
    String statement = UUID.randomUUID().toString();
    List<String> tags =
        Stream.concat(Stream.of(statement), step.map(Step::owner).stream()).toList();
    List<ExecDriver> tasks = Utilities.getMRTasks(driver.getPlan().getRootTasks());
    tasks.forEach(task -> task.setWork(new PreparedWork(task.getWork(), yarn, tags)));
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    Future<?> watching =
        watcher.scheduleWithFixedDelay(
            () -> show(statement), WATCH_SECONDS, WATCH_SECONDS, TimeUnit.SECONDS);
    try {
      cancellation.stopWith(driver::close);
      cancellation.check();
      driver.run();
      step.ifPresent(YarnJobs::showCounters);
    } catch (CommandProcessorException e) {
      cancellation.check();
      throw explain(statement, e);
    } finally {
      watching.cancel(false);
      watcher.shutdown();
      Uninterruptibles.awaitTerminationUninterruptibly(watcher);
      cancellation.stopWith(() -> {});
      show(statement);
      yarn.kill(statement);
    }
  }

  /** Hive itself gives only a number. The statement has compiled, so it is not at fault. */
  private IOException explain(String statement, CommandProcessorException failure)
      throws IOException, InterruptedException {
    HiveErrors.throwIfLost(yarn.tagged(statement));
    // Our own checks of its files and its Java refuse a job before it is submitted.
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      Throwables.throwIfInstanceOf(cause, UserException.class);
    }
    return new IOException("Hive's job failed: " + HiveErrors.rootMessage(failure), failure);
  }

  private void show(String statement) {
    if (step.isEmpty()) {
      return;
    }
    try {
      for (Application application : yarn.tagged(statement)) {
        if (shown.add(application.id())) {
          application.show(step.get().context());
        }
        step.get().context().progress(application.progress());
      }
    } catch (IOException e) {
      LOG.warn("Cannot list a statement's applications", e);
    }
  }

  private static void showCounters(Step step) {
    for (MapRedStats job : SessionState.get().getMapRedStats().values()) {
      if (job.getCounters() != null) {
        step.counters().incrAllCounters(new Counters(job.getCounters()));
      }
    }
    Application.showCounters(step.counters(), step.context());
  }

  /**
   * Hive would upload its own jar of 80 MB with every job, whatever its settings say. This is the
   * one call that it makes between choosing that jar and submitting the job.
   */
  private static final class PreparedWork extends MapredWork {
    private static final long serialVersionUID = 1;

    private final transient Yarn yarn;
    private final transient List<String> tags;

    PreparedWork(MapredWork work, Yarn yarn, List<String> tags) {
      this.yarn = yarn;
      this.tags = tags;
      setMapWork(work.getMapWork());
      setReduceWork(work.getReduceWork());
      setFinalMapRed(work.isFinalMapRed());
    }

    @Override
    public void configureJobConf(JobConf job) {
      super.configureJobConf(job);
      try {
        yarn.prepare(job, tags);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
