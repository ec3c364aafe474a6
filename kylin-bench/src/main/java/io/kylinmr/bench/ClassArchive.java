package io.kylinmr.bench;

import io.kylinmr.cube.plan.Algorithm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The archive of loaded classes that a server has after its first build; see bin/server.sh. */
record ClassArchive(Path root) {
  private static final double TRIAL_SCALE = 0.001;

  /** The contender with the archive, which is made anew after every compilation. */
  Contender speedUp(Contender contender) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(root.resolve("target/bench"));
    Path archive = folder.resolve("classes.jsa");
    Path jar = root.resolve("kylin-bench/target/kylin-bench.jar");
    if (!Files.exists(archive)
        || Files.getLastModifiedTime(archive).compareTo(Files.getLastModifiedTime(jar)) < 0) {
      System.err.println("Archiving the classes that a build loads");
      Path list = folder.resolve("classes.txt");
      Contender.installation(root, KylinMrRun.class, Algorithm.AUTO.label(), Workload.STAR.name())
          .withOptions("-XX:DumpLoadedClassList=" + list)
          .run(new WorkloadFiles(root, TRIAL_SCALE).rows(Workload.STAR));
      Path unfinished = folder.resolve("classes.unfinished");
      Contender.java(
          List.of(
              "-Xshare:dump",
              "-XX:+UseParallelGC",
              "-XX:SharedClassListFile=" + list,
              "-XX:SharedArchiveFile=" + unfinished,
              "-cp",
              System.getProperty("java.class.path")),
          folder.resolve("classes.log"));
      Files.move(unfinished, archive, StandardCopyOption.REPLACE_EXISTING);
    }
    return contender.withOptions("-XX:SharedArchiveFile=" + archive);
  }
}
