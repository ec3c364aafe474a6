package io.kylinmr.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * The peer in {@code kylin-bench/apache-kylin}, which is fetched and compiled when first needed.
 */
record ApacheKylin(Path root) {
  /** Its two algorithms, the cheaper first. */
  static List<String> algorithmsFor(Workload workload) {
    return workload == Workload.TALL ? List.of("inmem", "layer") : List.of("layer", "inmem");
  }

  Contender contender(Workload workload, List<String> algorithms)
      throws IOException, InterruptedException {
    Path project = root.resolve("kylin-bench/apache-kylin");
    Path jar = project.resolve("target/apache-kylin-peer.jar");
    // Written last, so that an interrupted Maven leaves nothing that looks finished.
    Path compiled = project.resolve("target/compiled");
    if (!Files.exists(compiled) || hasChangedSince(project, Files.getLastModifiedTime(compiled))) {
      System.err.println("Compiling the Apache Kylin peer (the first time, Maven also fetches it)");
      Contender.execute(
          new ProcessBuilder("mvn", "-B", "-q", "package").directory(project.toFile()),
          Files.createDirectories(project.resolve("target")).resolve("compile.log"));
      Files.writeString(compiled, "");
    }
    return new Contender(
        root,
        List.of(),
        List.of(
            "-Xmx6g",
            "-XX:+UseParallelGC",
            "-cp",
            jar + File.pathSeparator + Files.readString(project.resolve("target/classpath.txt")),
            "io.kylinmr.bench.kylin.ApacheKylinRun"),
        List.of(String.join(",", algorithms), workload.name()));
  }

  private boolean hasChangedSince(Path project, FileTime time) throws IOException {
    for (Path source :
        List.of(
            project.resolve("pom.xml"),
            project.resolve("src"),
            root.resolve("kylin-bench/src/main"))) {
      try (Stream<Path> newer =
          Files.find(
              source,
              Integer.MAX_VALUE,
              (file, attributes) -> attributes.lastModifiedTime().compareTo(time) > 0)) {
        if (newer.findAny().isPresent()) {
          return true;
        }
      }
    }
    return false;
  }
}
