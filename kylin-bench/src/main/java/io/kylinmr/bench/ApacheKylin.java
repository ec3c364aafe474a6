package io.kylinmr.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The peer in {@code kylin-bench/apache-kylin}. */
record ApacheKylin(Path root) {
  /** Its two algorithms, the cheaper first. */
  static List<String> algorithmsFor(Workload workload) {
    return workload == Workload.TALL ? List.of("inmem", "layer") : List.of("layer", "inmem");
  }

  Contender contender(Workload workload, List<String> algorithms)
      throws IOException, InterruptedException {
    return new Contender(
        root,
        List.of(),
        List.of(
            "-Xmx6g",
            "-XX:+UseParallelGC",
            "-cp",
            new PeerProject(root, "apache-kylin").classPath(),
            "io.kylinmr.bench.kylin.ApacheKylinRun"),
        List.of(String.join(",", algorithms), workload.name()));
  }
}
