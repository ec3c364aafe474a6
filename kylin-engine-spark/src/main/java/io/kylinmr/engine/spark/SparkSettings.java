package io.kylinmr.engine.spark;

import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.PassThroughSettings.Form;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The keys that are handed on to Spark. */
public final class SparkSettings {
  /**
   * A definition may say where its application waits, and what that may use of the cluster. The
   * driver runs on the server's machine, so its size is the server's matter.
   */
  public static final PassThroughSettings OVERRIDES =
      new PassThroughSettings(List.of("kylin.engine.spark-conf."), resources());

  private SparkSettings() {}

  private static Map<String, Form> resources() {
    Form size = new Form("[1-9]\\d{0,8}([kKmMgGtT][bB]?)?", "a size, such as 4g or 512m");
    Form number = new Form("\\d{1,9}", "a whole number");
    Map<String, Form> keys = new TreeMap<>();
    keys.put("spark.yarn.queue", new Form("\\w[\\w.-]{0,255}", "a queue's name"));
    keys.put("spark.yarn.priority", number);
    keys.put("spark.yarn.am.memory", size);
    keys.put("spark.executor.memory", size);
    keys.put("spark.executor.memoryOverhead", size);
    keys.put("spark.yarn.executor.memoryOverhead", size);
    keys.put("spark.executor.cores", Form.COUNT);
    keys.put("spark.executor.instances", Form.COUNT);
    keys.put("spark.dynamicAllocation.enabled", Form.FLAG);
    keys.put("spark.dynamicAllocation.minExecutors", number);
    keys.put("spark.dynamicAllocation.initialExecutors", number);
    keys.put("spark.dynamicAllocation.maxExecutors", Form.COUNT);
    keys.put("spark.memory.fraction", new Form("0\\.\\d{0,5}[1-9]", "a fraction, such as 0.3"));
    keys.put("spark.speculation", Form.FLAG);
    keys.put("spark.task.maxFailures", Form.COUNT);
    return keys;
  }
}
