package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs bin/kylin.sh as a user would, on one data folder.
 *
 * @param program the words before each command's own
 */
record Shell(Path data, List<String> program) {
  static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));
  static final String KYLIN = ROOT.resolve("bin/kylin.sh").toString();
  static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  Shell(Path data) {
    this(data, List.of(KYLIN));
  }

  /** A command that has been started. */
  record Call(Process process, Path outFile, Path errFile) {
    /** Waits for it, and checks its exit code. */
    Call exits(int code) throws IOException, InterruptedException {
      assertThat(process.waitFor()).as(out() + err()).isEqualTo(code);
      assertThat(err()).doesNotContain("\tat ");
      return this;
    }

    String out() throws IOException {
      return Files.readString(outFile);
    }

    String err() throws IOException {
      return Files.readString(errFile);
    }

    void awaitProgress(String text) throws IOException, InterruptedException {
      while (!(out() + err()).contains(text)) {
        assertThat(process.isAlive()).as(err()).isTrue();
        Thread.sleep(50);
      }
    }
  }

  Call start(Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(program);
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().remove("KYLIN_ADMIN_PASSWORD");
    builder.environment().remove("SPARK_HOME");
    builder.environment().put("KYLIN_DATA", data.toString());
    builder.environment().put("KYLIN_JVM_SETTINGS", QUICK_JVM);
    return launch(builder);
  }

  /** Runs a line as cron does: with sh, and with hardly any variables but these. */
  Call cron(String line, Map<String, String> variables) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", line);
    builder.environment().clear();
    builder
        .environment()
        .putAll(Map.of("HOME", data.getParent().toString(), "PATH", "/usr/bin:/bin"));
    builder.environment().putAll(variables);
    return launch(builder);
  }

  private Call launch(ProcessBuilder builder) throws IOException {
    Path out = Files.createTempFile(data.getParent(), "out", "");
    Path err = Files.createTempFile(data.getParent(), "err", "");
    builder
        .directory(data.getParent().toFile())
        .redirectOutput(out.toFile())
        .redirectError(err.toFile());
    return new Call(builder.start(), out, err);
  }

  /** Runs a command that must succeed, and returns its standard output. */
  String run(Object... arguments) throws IOException, InterruptedException {
    return start(arguments).exits(0).out();
  }

  JsonNode json(Object... arguments) throws IOException, InterruptedException {
    return new ObjectMapper()
        .readTree(
            run(Stream.concat(Stream.of(arguments), Stream.of("--format", "json")).toArray()));
  }

  /** The process that serves this folder now. */
  ProcessHandle server() throws IOException {
    return ProcessHandle.of(
            new ObjectMapper()
                .readTree(data.resolve("run/token.json").toFile())
                .path("pid")
                .asLong())
        .orElseThrow();
  }

  boolean hasServer() {
    return Files.exists(data.resolve("run/token.json"));
  }
}
