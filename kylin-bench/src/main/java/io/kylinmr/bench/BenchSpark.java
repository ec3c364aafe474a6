package io.kylinmr.bench;

import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.engine.spark.SparkHome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The two contenders that run on Spark. */
record BenchSpark(Path root) {
  Contender ours(Workload workload) throws IOException, InterruptedException {
    return Contender.installation(root, KylinMrRun.class, Algorithm.AUTO.label(), workload.name())
        .withOptions("-D" + KylinMrRun.SPARK_HOME + "=" + home());
  }

  Contender sql(Workload workload) throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(List.of("-Xmx6g", "-XX:+UseParallelGC"));
    Stream.of(
            "java.lang",
            "java.lang.invoke",
            "java.io",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent",
            "sun.nio.ch",
            "sun.util.calendar")
        .forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    options.add("-cp");
    options.add(
        root.resolve("kylin-bench/target/kylin-bench.jar")
            + File.pathSeparator
            + home().resolve("jars/*"));
    options.add(SparkSqlRun.class.getName());
    return new Contender(root, List.of(), options, List.of(SparkSqlRun.PLAN, workload.name()));
  }

  /** That of SPARK_HOME, or else the tests' own, which is fetched when first needed. */
  private Path home() throws IOException, InterruptedException {
    Optional<Path> given = SparkHome.in(System.getenv());
    Path own = root.resolve("kylin-engine-spark/test-spark");
    Path fetched = own.resolve("target/fetched");
    if (given.isEmpty() && !Files.exists(fetched)) {
      System.err.println("Fetching Spark into " + own);
      Contender.execute(
          new ProcessBuilder("mvn", "-B", "-q", "package").directory(own.toFile()),
          Files.createDirectories(own.resolve("target")).resolve("fetch.log"));
      Files.writeString(fetched, "");
    }
    return given.orElse(own);
  }
}
