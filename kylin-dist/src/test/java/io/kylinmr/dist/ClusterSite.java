package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Three servers with one metadata table: one runs jobs, one can take over, one answers queries. */
final class ClusterSite implements CrashSite, AutoCloseable {
  private static final String NAME = "crash";
  private static final Duration WAIT_FOR_TWIN = Duration.ofMinutes(3);
  private static final Duration LEASE = Duration.ofSeconds(10);

  private final TrialCluster cluster;
  private final WatchedServer reader;
  private volatile WatchedServer runner;
  private WatchedServer standby;

  private ProcessHandle task;

  /** The application that {@link #task} belongs to. */
  private String application;

  ClusterSite(TrialCluster cluster) throws IOException {
    this.cluster = cluster;
    runner = server("first", "job");
    standby = server("second", "all");
    reader = server("query", "query");
  }

  private WatchedServer server(String name, String mode) throws IOException {
    List<String> settings = new ArrayList<>(SETTINGS);
    settings.addAll(
        List.of(
            "kylin.server.mode=" + mode,
            "kylin.metadata.url=" + NAME + "@hbase",
            "kylin.storage.hbase.namespace=" + NAME,
            "kylin.env.hdfs-working-dir=/kylin/" + NAME,
            "kylin.job.retry-interval=1000",
            "kylin.job.scheduler.poll-interval-second=1",
            "kylin.job.scheduler.lease-seconds=" + LEASE.toSeconds(),
            "kylin.engine.mr.config-override.mapreduce.map.speculative=true"));
    Shell shell = cluster.installation(NAME + "-" + name, settings.toArray(String[]::new));
    WatchedServer server = new WatchedServer(shell, cluster.enter(), shell.data());
    server.turnstile().lock();
    return server;
  }

  @Override
  public WatchedServer runner() {
    return runner;
  }

  @Override
  public WatchedServer reader() {
    return reader;
  }

  @Override
  public boolean awaitTask(InjectedFault blow, String job) throws Exception {
    String attempt =
        blow.fault() == InjectedFault.Fault.DUPLICATE_TASK ? "_m_\\d+_0" : "_[mr]_\\d+_\\d+";
    ProcessHandle node = nodeManager();
    while (runner.turnstile().held().isEmpty()) {
      application = applicationOf(job, blow.step());
      Optional<ProcessHandle> found =
          application.isEmpty()
              ? Optional.empty()
              : Processes.javaUnder(node, application.replace("application", "attempt") + attempt);
      if (found.isPresent()) {
        task = found.get();
        return true;
      }
      Thread.sleep(200);
    }
    return false;
  }

  @Override
  public boolean strike(InjectedFault blow, String job) throws Exception {
    switch (blow.fault()) {
      case KILL -> killAndRestart(blow, job);
      case TAKEOVER, STALL -> handOver(blow, job);
      case REGIONSERVER -> restart("regionserver");
      case NODEMANAGER -> restart("nodemanager");
      case METASTORE -> takeMetastoreAway(job);
      case KILL_TASK -> {
        return task.destroyForcibly();
      }
      case DUPLICATE_TASK -> {
        return duplicateTask();
      }
      case FULL_DISK -> throw new IllegalArgumentException("The cluster has no small disk");
    }
    return true;
  }

  private void killAndRestart(InjectedFault blow, String job) throws Exception {
    boolean outlivesTheServer =
        blow.moment() == InjectedFault.Moment.TASK && !blow.step().contains("Hive");
    runner.kill();
    runner.launch();
    if (outlivesTheServer) {
      do {
        runner.turnstile().await(() -> isUnfinished(job));
      } while (runner.turnstile().passIfAtAStart());
      assertThat(applicationOf(job, blow.step())).as("%s", blow).isEqualTo(application);
    }
  }

  private void restart(String daemon) throws Exception {
    cluster.run("kill", daemon);
    runner.turnstile().pass();
    cluster.run("restart", daemon);
  }

  private void takeMetastoreAway(String job) throws Exception {
    cluster.run("kill", "metastore");
    runner.turnstile().pass();
    runner.turnstile().await(() -> isUnfinished(job));
    cluster.run("restart", "metastore");
  }

  private void handOver(InjectedFault blow, String job) throws Exception {
    WatchedServer silent = runner;
    if (blow.fault() == InjectedFault.Fault.STALL) {
      silent.signal("STOP");
      silent.turnstile().pass();
    } else {
      silent.kill();
    }
    runner = standby;
    standby = silent;
    runner.launch();
    runner.turnstile().await(() -> isUnfinished(job));
    if (blow.fault() == InjectedFault.Fault.STALL) {
      wake(silent);
    }
  }

  /** It has as long as a lease to do harm, and may end its step, but may not begin another. */
  private static void wake(WatchedServer stalled) throws Exception {
    stalled.signal("CONT");
    Instant end = Instant.now().plus(LEASE);
    Shell.Call stop = null;
    while (stalled.isAlive()) {
      assertThat(stalled.turnstile().passUnlessAtAStart()).as("It has begun a step").isFalse();
      if (stop == null && Instant.now().isAfter(end)) {
        stop = stalled.shell().start("stop");
      }
      Thread.sleep(50);
    }
    assertThat(stop).as("It has lived until it was told to stop").isNotNull();
    stop.exits(0);
  }

  private boolean duplicateTask() throws Exception {
    Processes.signal(task, "STOP");
    try {
      Matcher attempt = Pattern.compile("(attempt_\\w+_)0").matcher(Processes.commandLine(task));
      Instant end = Instant.now().plus(WAIT_FOR_TWIN);
      ProcessHandle node = nodeManager();
      boolean frozen = attempt.find();
      while (frozen && Instant.now().isBefore(end)) {
        if (Processes.javaUnder(node, attempt.group(1) + "1").isPresent()) {
          return task.isAlive();
        }
        Thread.sleep(200);
      }
      return false;
    } finally {
      Processes.signal(task, "CONT");
    }
  }

  /** Empty until it has one. */
  private String applicationOf(String job, String step) throws Exception {
    JsonNode state = runner.get("/jobs/" + job);
    assertThat(state.path("job_status").asText()).as("%s", state).isIn("PENDING", "RUNNING");
    return TrialCluster.step(state, step).at("/info/yarn_application_id").asText();
  }

  private ProcessHandle nodeManager() throws Exception {
    String status = cluster.run("status");
    long pid = Long.parseLong(status.replaceFirst("(?s).*nodemanager\\D+(\\d+).*", "$1"));
    return ProcessHandle.of(pid).orElseThrow();
  }

  private boolean isUnfinished(String job) throws Exception {
    JsonNode state = reader.get("/jobs/" + job);
    String status = state.path("job_status").asText();
    assertThat(status).as("%s", state).isIn("PENDING", "RUNNING", "FINISHED");
    return !status.equals("FINISHED");
  }

  @Override
  public void checkFinished(JsonNode job) throws Exception {
    assertThat(cluster.files("/kylin/" + NAME))
        .noneMatch(path -> path.contains("/work/" + job.path("related_segment").asText()));
  }

  @Override
  public List<String> paths() throws Exception {
    return cluster
        .run(
            "hdfs",
            "-ls",
            "-C",
            "-R",
            "/kylin/" + NAME,
            "/hbase/data/" + NAME,
            "/user/hive/warehouse")
        .lines()
        .toList();
  }

  @Override
  public List<String> leftovers() throws Exception {
    return cluster.applications().values().stream()
        .filter(application -> application.finalState().equals("UNDEFINED"))
        .map(Object::toString)
        .toList();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (WatchedServer server : List.of(runner, standby, reader)) {
      server.kill();
      // The cluster keeps the logs of all its installations.
      Files.createDirectories(server.data().resolve("logs"));
    }
  }
}
