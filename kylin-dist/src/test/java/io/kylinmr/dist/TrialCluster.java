package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * The cluster of bin/cluster.sh, started once for all tests that take it as a parameter. Their
 * names end in OnClusterIT, and {@code mvn -Pcluster verify} runs them. A test that kills a daemon
 * starts it again. The logs end up in kylin-dist/target/cluster-logs.
 */
final class TrialCluster implements AutoCloseable {
  private static final String SCRIPT = Shell.ROOT.resolve("bin/cluster.sh").toString();

  /** For {@code @ExtendWith}. */
  static final class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == TrialCluster.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      TrialCluster cluster =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .computeIfAbsent(TrialCluster.class);
      assertDoesNotThrow(() -> cluster.run("start"));
      return cluster;
    }
  }

  /** A YARN application, as the ResourceManager lists it. */
  record Application(String id, String queue, String state, String finalState) {}

  private final Path folder = Files.createTempDirectory("kylin-cluster");
  private final Path home = folder.resolve("cluster");
  private final List<Shell> shells = new ArrayList<>();

  private final String logs;

  TrialCluster() throws IOException {
    this("cluster-logs");
  }

  /** A second cluster, whose logs end up in a folder of this name. */
  TrialCluster(String logs) throws IOException {
    this.logs = logs;
  }

  Path home() {
    return home;
  }

  /** A new installation on this cluster. Each setting is KEY=VALUE, and holds for every command. */
  Shell installation(String name, String... settings) {
    List<String> command =
        script("exec", Shell.KYLIN, "-Dkylin.runtime=cluster", "-Dkylin.server.port=0");
    if (Stream.of(settings).noneMatch(setting -> setting.startsWith("kylin.metadata.url="))) {
      command.add("-Dkylin.metadata.url=" + name + "@hbase");
    }
    Stream.of(settings).forEach(setting -> command.add("-D" + setting));
    Shell shell = new Shell(folder.resolve(name), command);
    shells.add(shell);
    return shell;
  }

  /** Runs a command of bin/cluster.sh that must succeed, such as {@code restart regionserver}. */
  String run(Object... arguments) throws IOException, InterruptedException {
    return new Shell(home, script()).run(arguments);
  }

  /** Every file and folder under an HDFS path. */
  List<String> files(String path) throws IOException, InterruptedException {
    return run("hdfs", "-ls", "-C", "-R", path).lines().toList();
  }

  /** By id. */
  Map<String, Application> applications() throws IOException, InterruptedException {
    // The name of a Hive job is its statement, with its line breaks.
    return Pattern.compile(
            "(?s)(application_\\S+)\t.*?(?:MAPREDUCE|SPARK)\\s+\\S+\\s+(\\S+)\\s+(\\S+)\\s+(\\S+)")
        .matcher(run("yarn", "-list", "-appStates", "ALL"))
        .results()
        .map(row -> new Application(row.group(1), row.group(2), row.group(3), row.group(4)))
        .collect(Collectors.toMap(Application::id, application -> application));
  }

  /** The script with which the NodeManager started an application's first container. */
  String launchScript(String application) throws IOException {
    String container = application.replace("application", "container") + "_01_000001";
    return Files.readString(
        home.resolve("logs/containers")
            .resolve(application)
            .resolve(container)
            .resolve("launch_container.sh"));
  }

  /** Waits until a step has an application, and gives its id. */
  static String awaitApplication(Shell shell, String jobId, String step)
      throws IOException, InterruptedException {
    while (true) {
      JsonNode job = shell.json("jobs", jobId);
      JsonNode id = step(job, step).at("/info/yarn_application_id");
      if (id.isTextual()) {
        return id.asText();
      }
      assertThat(job.path("job_status").asText()).as("%s", job).isIn("PENDING", "RUNNING");
      Thread.sleep(500);
    }
  }

  /** A missing node until the job has been planned. */
  static JsonNode step(JsonNode job, String name) {
    return job.path("steps")
        .valueStream()
        .filter(step -> step.path("name").asText().equals(name))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  /** The words that run a command in its network, at a fraction of the cost of {@code exec}. */
  List<String> enter() throws IOException {
    String holder = Files.readString(home.resolve("run/network")).split(" ", 2)[0];
    List<String> words = new ArrayList<>(List.of("nsenter", "--net", "--target=" + holder));
    if (new UnixSystem().getUid() != 0) {
      words.addAll(List.of("--user", "--preserve-credentials"));
    }
    return words;
  }

  List<String> script(String... arguments) {
    List<String> command = new ArrayList<>(List.of("env", "KYLIN_CLUSTER=" + home, SCRIPT));
    command.addAll(List.of(arguments));
    return command;
  }

  @Override
  public void close() throws IOException, InterruptedException {
    Path kept = Shell.ROOT.resolve("kylin-dist/target").resolve(logs);
    FileUtils.deleteDirectory(kept.toFile());
    try {
      for (Shell shell : shells) {
        shell.run("stop");
        Path serverLogs = shell.data().resolve("logs");
        // An installation that only doctor looked at has had no server.
        if (Files.exists(serverLogs)) {
          FileUtils.copyDirectory(
              serverLogs.toFile(), kept.resolve(shell.data().getFileName()).toFile());
        }
      }
    } finally {
      run("stop");
      FileUtils.copyDirectory(home.resolve("logs").toFile(), kept.toFile());
      FileUtils.deleteDirectory(folder.toFile());
    }
  }
}
