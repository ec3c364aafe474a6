package io.kylinmr.engine.spark;

import com.google.common.base.Splitter;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hadoop.cluster.ContainerJava;
import io.kylinmr.hadoop.cluster.Kerberos;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Spark on YARN, with its driver beside the server. Each build has an application of its own.
 *
 * @param settings the server's
 */
record YarnMaster(Yarn yarn, Settings settings, Map<String, String> environment) implements Master {
  private static final String OUR_JARS = "kylin-jars";
  private static final String TAGS = "spark.yarn.tags";
  private static final String ARCHIVES = "spark.yarn.dist.archives";
  private static final String DRIVER_OPTIONS = "spark.driver.extraJavaOptions";

  @Override
  public Map<String, String> conf(SparkHome home, HadoopFolder work, Map<String, String> ofCube)
      throws IOException {
    Map<String, String> given = SparkSettings.OVERRIDES.ofServer(settings);
    if (!given.getOrDefault("spark.master", "yarn").matches("yarn(-client|-cluster)?")) {
      throw new ConflictException(
          "Builds run on YARN or in local mode. Set %sspark.master to yarn or local[N], or remove it."
              .formatted(SparkSettings.OVERRIDES.prefixes().get(0)));
    }
    Map<String, String> conf = home.defaults(environment);
    conf.putAll(given);
    conf.putAll(ofCube);
    String owner = work.path().getName();
    conf.put("spark.master", "yarn");
    conf.put("spark.app.name", "Kylin MR " + owner);
    append(conf, TAGS, Yarn.tag(tagOf(owner)));
    // Whatever a killed application leaves there goes with the work folder.
    conf.put("spark.yarn.stagingDir", work.child("spark").path().toString());
    if (!conf.containsKey("spark.executor.instances")) {
      conf.putIfAbsent("spark.dynamicAllocation.enabled", "true");
      conf.putIfAbsent("spark.dynamicAllocation.initialExecutors", "1");
    }
    ship(home, conf);
    secure(conf);
    Master.complete(conf);
    return conf;
  }

  /** Spark would upload its own jars anew for every application. */
  private void ship(SparkHome home, Map<String, String> conf) throws IOException {
    if (!conf.containsKey("spark.yarn.jars") && !conf.containsKey("spark.yarn.archive")) {
      conf.put("spark.yarn.archive", yarn.share(home.jars()).toString());
    }
    append(
        conf,
        ARCHIVES,
        yarn.share(ServerJars.classPath().stream().filter(Files::isRegularFile).toList())
            + "#"
            + OUR_JARS);
    Master.addOptions(conf, "spark.executor.extraJavaOptions", ContainerJava.options());
    Optional<ContainerJava.Shipped> java = yarn.shippedJava();
    if (java.isPresent()) {
      append(conf, ARCHIVES, java.get().archive());
      conf.put("spark.executorEnv.JAVA_HOME", java.get().home());
      conf.put("spark.yarn.appMasterEnv.JAVA_HOME", java.get().home());
    }
  }

  private void secure(Map<String, String> conf) throws IOException {
    // The driver listens for its executors, and sends them secrets.
    if (conf.putIfAbsent("spark.authenticate", "true") == null) {
      conf.putIfAbsent("spark.network.crypto.enabled", "true");
      // A shuffle service that demands no login refuses one.
      conf.put("spark.shuffle.service.enabled", "false");
      // Dynamic allocation refuses to start with neither.
      conf.put("spark.dynamicAllocation.shuffleTracking.enabled", "true");
    }
    // In client mode the keytab stays on this machine, and executors get tokens.
    if (!settings.get(Kerberos.KEYTAB).isEmpty()) {
      conf.put("spark.kerberos.principal", UserGroupInformation.getLoginUser().getUserName());
      conf.put("spark.kerberos.keytab", settings.get(Kerberos.KEYTAB));
    }
    String realms = System.getProperty("java.security.krb5.conf");
    if (realms != null) {
      Master.addOptions(conf, DRIVER_OPTIONS, "\"-Djava.security.krb5.conf=" + realms + "\"");
    }
  }

  private static void append(Map<String, String> conf, String key, String value) {
    conf.merge(key, value, (present, added) -> present.isEmpty() ? added : present + "," + added);
  }

  /** Not the owner's own tag, by which Hive's jobs are killed while this waits for its next. */
  private static String tagOf(String owner) {
    return "spark-" + owner;
  }

  @Override
  public List<String> classPath() {
    return List.of(OUR_JARS + "/*");
  }

  @Override
  public int tasksPerExecutor(Map<String, String> conf) {
    int cores = Integer.parseInt(conf.getOrDefault("spark.executor.cores", "1").strip());
    return Math.max(1, cores / Integer.parseInt(conf.getOrDefault("spark.task.cpus", "1").strip()));
  }

  @Override
  public boolean isFor(String owner, Map<String, String> conf) {
    return Splitter.on(',')
        .splitToList(conf.getOrDefault(TAGS, ""))
        .contains(Yarn.tag(tagOf(owner)));
  }

  @Override
  public boolean show(String owner, StepContext context) throws IOException {
    Optional<Application> running =
        yarn.tagged(tagOf(owner)).stream().filter(found -> !found.hasEnded()).findFirst();
    running.ifPresent(application -> application.show(context));
    return running.isPresent();
  }

  @Override
  public void kill(String owner) throws IOException {
    yarn.kill(tagOf(owner));
  }
}
