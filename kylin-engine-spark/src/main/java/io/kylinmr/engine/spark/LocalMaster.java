package io.kylinmr.engine.spark;

import static java.util.stream.Collectors.joining;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.cluster.ContainerJava;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.mapred.LocalJobRunner;

/**
 * Spark's local mode: one process beside the server, on loopback. It reads no spark-defaults.conf,
 * which describes a cluster, and no definition sizes it.
 *
 * @param given the server's settings for Spark
 * @param variables the server's environment
 */
record LocalMaster(Map<String, String> given, Map<String, String> variables) implements Master {
  private static final Pattern LOCAL = Pattern.compile("local(?:\\[(\\d{1,9}|\\*)(?:, *\\d+)?])?");
  private static final String LOOPBACK = "127.0.0.1";

  static boolean isNamedIn(Map<String, String> conf) {
    return LOCAL.matcher(conf.getOrDefault("spark.master", "")).matches();
  }

  @Override
  public Map<String, String> conf(SparkHome home, HadoopFolder work, Map<String, String> ofCube) {
    Map<String, String> conf = new TreeMap<>(given);
    if (!isNamedIn(conf)) {
      conf.put(
          "spark.master",
          "local[%s]".formatted(work.conf().get(LocalJobRunner.LOCAL_MAX_MAPS, "*")));
    }
    // Whatever the server could build, this can.
    conf.putIfAbsent("spark.driver.memory", (Runtime.getRuntime().maxMemory() >> 20) + "m");
    conf.putIfAbsent("spark.shuffle.compress", "false");
    conf.put("spark.driver.host", LOOPBACK);
    conf.put("spark.driver.bindAddress", LOOPBACK);
    // The machine's other users can reach loopback too. Spark makes up the secret.
    conf.put("spark.authenticate", "true");
    conf.put("spark.shuffle.service.enabled", "false");
    if (!conf.getOrDefault("spark.eventLog.dir", "").matches("|/.*|file:.*")) {
      conf.put("spark.eventLog.enabled", "false");
    }
    String options = "spark.driver.extraJavaOptions";
    if (!conf.getOrDefault(options, "").matches(".*-XX:\\+Use\\w+GC.*")) {
      Master.addOptions(conf, options, "-XX:+UseParallelGC");
    }
    Master.addOptions(conf, options, ContainerJava.options() + " " + tuning());
    Master.complete(conf);
    return conf;
  }

  /** The server's tuning of the compiler and the heap, since this process runs the same builds. */
  private static String tuning() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(
            argument ->
                argument.matches("-XX:(Tier|MetaspaceSize|CompileCommand|NewRatio|InitialRAM)\\S*"))
        .collect(joining(" "));
  }

  @Override
  public Map<String, String> environment() {
    Map<String, String> own = new HashMap<>(variables);
    own.keySet().removeAll(Set.of("HADOOP_CONF_DIR", "YARN_CONF_DIR"));
    // A UI that has been turned on listens there.
    own.put("SPARK_LOCAL_IP", LOOPBACK);
    own.put("SPARK_LOCAL_HOSTNAME", "localhost");
    return own;
  }

  @Override
  public List<String> classPath() throws IOException {
    return ServerJars.classPath().stream().map(Path::toString).toList();
  }

  @Override
  public int tasksPerExecutor(Map<String, String> conf) {
    Matcher master = LOCAL.matcher(conf.getOrDefault("spark.master", ""));
    String threads = master.matches() ? master.group(1) : null;
    if (threads == null) {
      return 1;
    }
    return threads.equals("*")
        ? Runtime.getRuntime().availableProcessors()
        : Integer.parseInt(threads);
  }
}
