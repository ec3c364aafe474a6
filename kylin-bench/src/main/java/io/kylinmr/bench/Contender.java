package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A program to time, in a cold JVM with a class path of its own.
 *
 * @param launcher the words before {@code java}, if any
 * @param arguments the variant to run, and whatever follows the report's file
 */
record Contender(
    Path root, List<String> launcher, List<String> javaArguments, List<String> arguments) {
  /** A program that opens an installation, under the server's own options. */
  static Contender installation(Path root, Class<?> main, String... arguments) {
    return new Contender(
        root,
        List.of(),
        List.of(
            "@" + root.resolve("conf/jvm.options"),
            "-Xmx3g",
            "-XX:+UseParallelGC",
            "-Dlog4j2.configurationFile=" + root.resolve("conf/log4j2.properties"),
            "-cp",
            System.getProperty("java.class.path"),
            main.getName()),
        List.of(arguments));
  }

  static Contender duckDb(Path root, Workload workload, DuckDbRun.Plan plan) {
    return new Contender(
        root,
        List.of(),
        List.of("-cp", duckDbClassPath(root), DuckDbRun.class.getName()),
        List.of(plan.name(), workload.name()));
  }

  static String duckDbClassPath(Path root) {
    Path target = root.resolve("kylin-bench/target");
    return target.resolve("kylin-bench.jar")
        + File.pathSeparator
        + target.resolve("peers/duckdb_jdbc.jar");
  }

  /** The same on the first of the cores that this process may use. */
  Contender onOneCore() throws IOException {
    Path status = Path.of("/proc/self/status");
    checkState(
        Files.exists(status), "one_core needs Linux's taskset. Leave it out of --contender.");
    String core =
        Files.readString(status).replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
    return new Contender(root, List.of("taskset", "-c", core), javaArguments, arguments);
  }

  /** The same under Java Flight Recorder. */
  Contender recordedTo(Path file) {
    return withOptions(
        "-XX:StartFlightRecording=settings=profile,filename=" + file,
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DebugNonSafepoints");
  }

  Contender withOptions(String... options) {
    return new Contender(
        root,
        launcher,
        Stream.concat(Stream.of(options), javaArguments.stream()).toList(),
        arguments);
  }

  Run run(Path rows) throws IOException, InterruptedException {
    return Run.parseAll(report(rows)).get(0);
  }

  /** Runs once, in a new scratch folder, which is deleted afterwards unless the run failed. */
  String report(Path rows) throws IOException, InterruptedException {
    Path scratch = Files.createDirectories(root.resolve("target/bench/run-" + UUID.randomUUID()));
    Path report = scratch.resolve("report.txt");
    List<String> all =
        new ArrayList<>(List.of("-Djava.io.tmpdir=" + scratch, "-Dkylin.logs=" + scratch));
    all.addAll(javaArguments);
    all.addAll(List.of(rows.toString(), arguments.get(0), scratch.toString(), report.toString()));
    all.addAll(arguments.subList(1, arguments.size()));
    execute(java(launcher, all).directory(scratch.toFile()), scratch.resolve("output.log"));
    String text = Files.readString(report);
    MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    return text;
  }

  static void java(List<String> arguments, Path log) throws IOException, InterruptedException {
    execute(java(List.of(), arguments), log);
  }

  private static ProcessBuilder java(List<String> launcher, List<String> arguments) {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }

  static void execute(ProcessBuilder command, Path log) throws IOException, InterruptedException {
    if (command.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor() != 0) {
      throw new IOException("A contender failed. See the .log files in " + log.getParent());
    }
  }
}
