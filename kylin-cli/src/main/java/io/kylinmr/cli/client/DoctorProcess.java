package io.kylinmr.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the checks in a JVM of their own, which has the server's jars and needs no server. */
public final class DoctorProcess {
  private DoctorProcess() {}

  /** An array of objects, each with a check, a status and a detail. */
  public static JsonNode run(LocalServer local, int seconds, Map<String, String> settings)
      throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("kylin-doctor");
    try {
      Path console = scratch.resolve("console");
      List<String> arguments = List.of(scratch.toString(), Integer.toString(seconds));
      if (local.launch("bin/doctor.sh", arguments, settings, console).waitFor() == 0) {
        return new ObjectMapper().readTree(scratch.resolve("findings.json").toFile());
      }
      String said =
          new String(Files.readAllBytes(console), UTF_8).lines().limit(3).collect(joining(" "));
      ArrayNode findings = Rest.body().arrayNode();
      findings
          .addObject()
          .put("check", "Java")
          .put("status", "failed")
          .put("detail", said + " Check KYLIN_JVM_SETTINGS, and that the machine has free memory.");
      return findings;
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
