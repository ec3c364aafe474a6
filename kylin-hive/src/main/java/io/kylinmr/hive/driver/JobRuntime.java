package io.kylinmr.hive.driver;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;

/** Where the MapReduce jobs of Hive's statements run. */
public interface JobRuntime {
  /** The settings that beat overrides and SET. */
  Map<String, String> fixedSettings();

  /** Runs a compiled statement that has jobs, and leaves none of them running. */
  void run(IDriver driver, Cancellation cancellation)
      throws CommandProcessorException, IOException, InterruptedException;

  /** The name from which Hive makes a session's scratch folders. */
  String folderName(HiveConf conf, String sessionId);
}
