package io.kylinmr.hadoop.jobs.task;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** What a task can learn from its job's configuration. */
public record TaskEnvironment(Configuration conf) {
  private static final String SEGMENT_FOLDER = "kylinmr.segment-folder";
  private static final String WORK_FOLDER = "kylinmr.work-folder";
  private static final String JOB_KEY = "kylinmr.job-key";

  /**
   * What running tasks hold, by job and class. Under the local runner, a copy of every dictionary
   * and snapshot for each task would fill the heap, and Hadoop gives tasks no other way to share
   * one.
   */
  private static final Cache<List<Object>, Object> SHARED =
      CacheBuilder.newBuilder().weakValues().build();

  /** The rest is for Hadoop's buffers, the reader, dictionaries and the garbage collector. */
  private static final int HEAP_SHARES = 4;

  /** Gives the tasks a segment's files, the job's work folder and the engine's settings. */
  public void prepare(HadoopFolder segment, HadoopFolder work, Settings settings) {
    conf.set(SEGMENT_FOLDER, segment.path().toString());
    conf.set(JOB_KEY, UUID.randomUUID().toString());
    conf.set(WORK_FOLDER, work.path().toString());
    BuildSettings.ALL.forEach(
        setting -> conf.set(setting.key(), String.valueOf(settings.get(setting))));
  }

  /** All that the tasks are told about their work. */
  SortedMap<String, String> instructions() {
    SortedMap<String, String> values = new TreeMap<>(conf.getValByRegex("^kylin"));
    values.remove(JOB_KEY);
    return values;
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(setting.key(), conf.get(setting.key()));
  }

  public SegmentFiles segment() {
    return otherSegment(folder(SEGMENT_FOLDER).path().getName());
  }

  /** The files of a ready segment of the same installation. */
  public SegmentFiles otherSegment(String id) {
    Path root = folder(SEGMENT_FOLDER).path().getParent().getParent();
    return new Workspace(() -> new HadoopFolder(conf, root)).files(id);
  }

  /** The segment's schema, which the job's tasks in this process share. */
  public CellSchema schema() throws IOException {
    return shared(CellSchema.class, segment()::schema);
  }

  /** The job's one object of a class in this process, for as long as some task holds it. */
  public <T> T shared(Class<T> type, Callable<T> make) throws IOException {
    try {
      return type.cast(SHARED.get(List.of(conf.get(JOB_KEY), type), make));
    } catch (ExecutionException | UncheckedExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      throw new IOException(cause);
    }
  }

  public HadoopFolder work() {
    return folder(WORK_FOLDER);
  }

  /** A folder on the task's own machine, which Hadoop deletes after the job. */
  public java.nio.file.Path localScratch() throws IOException {
    String[] folders = conf.getTrimmedStrings(MRConfig.LOCAL_DIR);
    return Files.createDirectories(
        Paths.get(folders[conf.getInt(MRJobConfig.TASK_PARTITION, 0) % folders.length]));
  }

  /** Whether the job runs under the local runner. */
  public boolean isOneProcess() {
    return conf.get(LocalJobRunner.LOCAL_MAX_MAPS) != null;
  }

  /** How many tasks run at once in one process: more than one only under the local runner. */
  public int tasksPerProcess() {
    return conf.getInt(LocalJobRunner.LOCAL_MAX_MAPS, 1);
  }

  /** How many cores one task can keep busy without slowing another of its process. */
  public int cores() {
    return Math.max(1, Runtime.getRuntime().availableProcessors() / tasksPerProcess());
  }

  /** The memory that one task may fill with cells or values. */
  public long budgetBytes() {
    long share = Runtime.getRuntime().maxMemory() / HEAP_SHARES / tasksPerProcess();
    return Math.min(share, Math.round(get(BuildSettings.MEMORY_BUDGET_MB) * (1 << 20)));
  }

  private HadoopFolder folder(String key) {
    return new HadoopFolder(conf, new Path(conf.get(key)));
  }
}
