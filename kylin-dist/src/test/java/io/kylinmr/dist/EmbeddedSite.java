package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** One embedded server, whose log ends up in kylin-dist/target/crash-logs. */
final class EmbeddedSite implements CrashSite, AutoCloseable {
  private static final Duration LONGEST_FULL = Duration.ofSeconds(15);

  private final WatchedServer server;
  private final SmallDisk disk;

  /** {@code disk} is mounted on {@code data}, or is null. */
  EmbeddedSite(Path data, SmallDisk disk) throws IOException {
    this.disk = disk;
    List<String> program = new ArrayList<>(disk == null ? List.of() : disk.enter());
    program.addAll(List.of(Shell.KYLIN, "-Dkylin.server.port=0"));
    SETTINGS.forEach(setting -> program.add("-D" + setting));
    server =
        new WatchedServer(
            new Shell(data, program), List.of(), disk == null ? data : disk.outside());
    server.turnstile().lock();
  }

  @Override
  public WatchedServer runner() {
    return server;
  }

  @Override
  public WatchedServer reader() {
    return server;
  }

  @Override
  public boolean awaitTask(InjectedFault blow, String job) {
    return false;
  }

  @Override
  public boolean strike(InjectedFault blow, String job) throws Exception {
    if (blow.fault() == InjectedFault.Fault.KILL) {
      server.kill();
      server.launch();
    } else {
      fillDisk(job);
    }
    return true;
  }

  /** Until the job fails. HBase may rather wait for room, and a cleanup has no state to show. */
  private void fillDisk(String job) throws Exception {
    disk.fill();
    server.turnstile().pass();
    Instant end = Instant.now().plus(job == null ? LONGEST_FULL.dividedBy(5) : LONGEST_FULL);
    while (Instant.now().isBefore(end)
        && !server.turnstile().passUnlessAtAStart()
        && (job == null || isRunning(job))) {
      Thread.sleep(200);
      disk.fill();
    }
    disk.free();
    // A step that has been hit may fail only now.
    while (job != null && isRunning(job) && !server.turnstile().passUnlessAtAStart()) {
      Thread.sleep(200);
    }
    if (job != null && statusOf(job).equals("ERROR")) {
      server.call("PUT", "/jobs/" + job + "/resume", Map.of());
    }
  }

  private boolean isRunning(String job) throws Exception {
    return statusOf(job).equals("RUNNING");
  }

  private String statusOf(String job) throws Exception {
    return server.get("/jobs/" + job).path("job_status").asText();
  }

  @Override
  public void checkFinished(JsonNode job) throws IOException {
    assertThat(server.data().resolve("cubes/work").resolve(job.path("related_segment").asText()))
        .doesNotExist();
  }

  @Override
  public List<String> paths() {
    // File, unlike Files, takes a folder that HBase deletes meanwhile for an empty one.
    List<String> paths = new ArrayList<>();
    com.google.common.io.Files.fileTraverser()
        .depthFirstPreOrder(server.data().toFile())
        .forEach(file -> paths.add("/" + server.data().relativize(file.toPath())));
    return paths;
  }

  @Override
  public List<String> leftovers() {
    return paths().stream()
        .filter(path -> path.matches("/(cubes/tmp|hive/scratch)/.*"))
        .filter(path -> Files.isRegularFile(server.data().resolve(path.substring(1))))
        .toList();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    server.kill();
    FileUtils.copyDirectory(
        server.data().resolve("logs").toFile(),
        Shell.ROOT
            .resolve("kylin-dist/target/crash-logs")
            .resolve(server.data().getFileName())
            .toFile());
  }
}
