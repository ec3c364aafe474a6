package io.kylinmr.hadoop.embedded;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** The configuration that embedded MapReduce, Hive and HBase all start from. */
public final class EmbeddedHadoop {
  private static final int POLL_MILLIS = 20;
  private static final int PROGRESS_MILLIS = 300;
  private static final long HEAP_PER_TASK = 400L << 20;

  static {
    DefaultMetricsSystem.setInstance(new ForgetfulMetrics());
  }

  private EmbeddedHadoop() {}

  /** Keeps every temporary file under {@code scratch}. */
  public static Configuration configuration(Path scratch) {
    Runtime runtime = Runtime.getRuntime();
    int slots =
        (int)
            Math.max(
                1, Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_PER_TASK));
    Configuration conf = new Configuration();
    conf.set("fs.defaultFS", "file:///");
    conf.setClass("fs.file.impl", PlainLocalFileSystem.class, FileSystem.class);
    putInCache(conf);
    // The cache would hand out whichever local file system some library asked for first.
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.set("hadoop.tmp.dir", scratch.toAbsolutePath().toString());
    conf.setInt("io.file.buffer.size", 1 << 16);
    conf.set("mapreduce.framework.name", "local");
    conf.set(
        "mapreduce.jobtracker.staging.root.dir",
        scratch.toAbsolutePath().resolve("staging").toString());
    conf.setInt("mapreduce.client.completion.pollinterval", POLL_MILLIS);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", POLL_MILLIS);
    conf.setInt("mapreduce.task.progress-report.interval", PROGRESS_MILLIS);
    conf.setInt("mapreduce.local.map.tasks.maximum", slots);
    conf.setInt("mapreduce.local.reduce.tasks.maximum", slots);
    // Every task shares this one heap, and Hadoop's defaults assume a heap each.
    conf.setInt("mapreduce.task.io.sort.mb", 32);
    conf.setFloat("mapreduce.reduce.shuffle.input.buffer.percent", 0.2f / slots);
    return conf;
  }

  /** A workspace on the local disk. */
  public static Workspace workspace(Path folder) {
    return new Workspace(
        () -> {
          // Only a process that was killed leaves its jobs' staging files here.
          FileUtils.deleteQuietly(folder.resolve("tmp").toFile());
          return new HadoopFolder(
              configuration(folder.resolve("tmp")),
              new org.apache.hadoop.fs.Path(folder.toAbsolutePath().normalize().toUri()));
        });
  }

  /** The shuffle opens its index files through the cache, whatever the job's settings say. */
  private static void putInCache(Configuration conf) {
    try {
      FileSystem cached = FileSystem.getLocal(conf);
      if (!(cached instanceof PlainLocalFileSystem)) {
        cached.close();
        FileSystem.getLocal(conf);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
