package io.kylinmr.hadoop;

import static com.google.common.base.Preconditions.checkArgument;

import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.PassThroughSettings.Form;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.spi.engine.EngineSettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The settings that say where jobs run on Hadoop, and with what. */
public final class HadoopSettings {
  /** The keys of Hadoop that a definition may set: where its jobs wait, and what they may use. */
  public static final Map<String, Form> JOB_RESOURCES = jobResources();

  /** Passed to our own MapReduce jobs. */
  public static final PassThroughSettings HADOOP_OVERRIDES =
      new PassThroughSettings(
          List.of("kylin.engine.mr.config-override.", "kylin.job.mr.config.override."),
          JOB_RESOURCES);

  /** Each installation on a cluster keeps its files in a folder of its own under this one. */
  public static final Setting<String> HDFS_WORKING_DIR =
      new Setting<>(
          List.of("kylin.env.hdfs-working-dir", "kylin.hdfs.working.dir"),
          "/kylin",
          "an absolute path or a URL such as hdfs://namenode/kylin, of letters, digits and _ . -",
          text -> {
            // Hadoop reads commas and wildcards in a job's paths as syntax.
            checkArgument(text.matches("(\\w+://[\\w.:@-]*)?/[\\w./-]*"));
            return text;
          },
          false);

  /** The Java runtime that jobs take to their containers. Empty is the nodes' own. */
  public static final Setting<String> JAVA_ARCHIVE =
      Setting.text("kylin.env.java-archive", "")
          .restrictedTo(
              "empty, or a .tar.gz by its absolute path or a URL such as hdfs://namenode/java.tar.gz, of letters, digits and _ . + -",
              text -> text.matches("|((?!file:)\\w+://[\\w.:@-]*)?/[\\w./+-]*\\.(tar\\.gz|tgz)"));

  public static final List<Setting<?>> ALL =
      List.of(HDFS_WORKING_DIR, JAVA_ARCHIVE, EngineSettings.ENGINE, EngineSettings.SPARK_HOME);

  private HadoopSettings() {}

  private static Map<String, Form> jobResources() {
    // Any other option could load code, and the whole text is given to a shell.
    Form heap =
        new Form(
            "-Xm[sx]\\d{1,12}[kKmMgG]?( +-Xm[sx]\\d{1,12}[kKmMgG]?)?",
            "only a heap size, such as -Xmx4g; other options belong in kylin.properties");
    Form queue = new Form("\\w[\\w.-]{0,255}", "a queue's name");
    Map<String, Form> keys = new TreeMap<>();
    keys.put("mapreduce.job.queuename", queue);
    keys.put("mapred.job.queue.name", queue);
    keys.put(
        "mapreduce.job.priority",
        new Form("(VERY_)?(HIGH|LOW)|NORMAL|\\d{1,9}", "a number, or VERY_LOW to VERY_HIGH"));
    for (String task : List.of("map", "reduce")) {
      keys.put("mapreduce." + task + ".memory.mb", Form.COUNT);
      keys.put("mapreduce." + task + ".cpu.vcores", Form.COUNT);
      keys.put("mapreduce." + task + ".java.opts", heap);
      keys.put("mapreduce." + task + ".maxattempts", Form.COUNT);
      keys.put("mapreduce." + task + ".speculative", Form.FLAG);
      keys.put("mapreduce.job.running." + task + ".limit", Form.COUNT);
    }
    keys.put("yarn.app.mapreduce.am.resource.mb", Form.COUNT);
    keys.put("yarn.app.mapreduce.am.command-opts", heap);
    keys.put("mapreduce.task.io.sort.mb", Form.COUNT);
    keys.put("mapreduce.task.timeout", Form.COUNT);
    keys.put("mapreduce.input.fileinputformat.split.maxsize", Form.BYTES);
    return Map.copyOf(keys);
  }
}
