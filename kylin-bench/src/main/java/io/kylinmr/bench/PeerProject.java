package io.kylinmr.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;

/** A peer in a folder of {@code kylin-bench}, which is fetched and compiled when first needed. */
record PeerProject(Path root, String folder) {
  String classPath() throws IOException, InterruptedException {
    Path project = root.resolve("kylin-bench").resolve(folder);
    // Written last, so that an interrupted Maven leaves nothing that looks finished.
    Path compiled = project.resolve("target/compiled");
    if (!Files.exists(compiled) || hasChangedSince(project, Files.getLastModifiedTime(compiled))) {
      System.err.println("Compiling " + project + " (the first time, Maven also fetches the peer)");
      Contender.execute(
          new ProcessBuilder("mvn", "-B", "-q", "package").directory(project.toFile()),
          Files.createDirectories(project.resolve("target")).resolve("compile.log"));
      Files.writeString(compiled, "");
    }
    return project.resolve("target/" + folder + "-peer.jar")
        + File.pathSeparator
        + Files.readString(project.resolve("target/classpath.txt"));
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
