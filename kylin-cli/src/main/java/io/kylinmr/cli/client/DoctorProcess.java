package io.kylinmr.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the checks in a JVM of their own, which has the server's jars and needs no server. */
public final class DoctorProcess {
  /** The result of one check. */
  public record Finding(String check, String status, String detail) {}

  private DoctorProcess() {}

  public static List<Finding> run(LocalServer local, int seconds, Map<String, String> settings)
      throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("kylin-doctor");
    try {
      Path console = scratch.resolve("console");
      List<String> arguments = List.of(scratch.toString(), Integer.toString(seconds));
      if (local.launch("bin/doctor.sh", arguments, settings, console).waitFor() == 0) {
        return Json.list(
            Json.MAPPER.readTree(scratch.resolve("findings.json").toFile()), Finding.class);
      }
      String said =
          new String(Files.readAllBytes(console), UTF_8).lines().limit(3).collect(joining(" "));
      String advice = " Check KYLIN_JVM_SETTINGS, and that the machine has free memory.";
      return List.of(new Finding("Java", "failed", said + advice));
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
