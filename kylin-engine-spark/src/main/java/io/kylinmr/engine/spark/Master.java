package io.kylinmr.engine.spark;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.job.StepContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Where Spark runs an application. An owner is the id of a work folder. */
interface Master {
  /**
   * Spark's settings for a job of this work folder. An application goes on to any job that has the
   * same.
   *
   * @param ofCube those that a project, a cube or a request has set
   */
  Map<String, String> conf(SparkHome home, HadoopFolder work, Map<String, String> ofCube)
      throws IOException;

  /** The variables of spark-submit. */
  Map<String, String> environment();

  /** The server's libraries, as executors find them. */
  List<String> classPath() throws IOException;

  /** How many tasks run at once in one executor of an application with these settings. */
  int tasksPerExecutor(Map<String, String> conf);

  /** Whether an application with these settings serves this owner alone. */
  default boolean isFor(String owner, Map<String, String> conf) {
    return false;
  }

  /** Tells a step where to find its application. False if that is not known yet. */
  default boolean show(String owner, StepContext context) throws IOException {
    return true;
  }

  /** Kills what the owner's applications have running beyond this machine. */
  default void kill(String owner) throws IOException {}

  /** The settings under every application's, given those that the site has made. */
  static void complete(Map<String, String> conf) {
    conf.putIfAbsent("spark.ui.enabled", "false");
    conf.putIfAbsent("spark.log.level", "WARN");
    // Tasks cube in a quarter of the heap, and hold dictionaries, none of which Spark knows of.
    conf.putIfAbsent("spark.memory.fraction", "0.3");
    // Jobs, and their secrets, come from the server through a pipe.
    conf.put("spark.submit.deployMode", "client");
    // Records are large arrays, for which Kryo gains nothing and is slow to start. A stream holds
    // on to them until it is reset.
    conf.put("spark.serializer", "org.apache.spark.serializer.JavaSerializer");
    conf.put("spark.serializer.objectStreamReset", "4");
    // The server gets the tokens that a job's input needs.
    conf.put("spark.security.credentials.hive.enabled", "false");
    conf.put("spark.security.credentials.hbase.enabled", "false");
  }

  /** Puts our Java options before the site's, so that those win. */
  static void addOptions(Map<String, String> conf, String key, String options) {
    conf.merge(key, options, (site, ours) -> ours + " " + site);
  }
}
