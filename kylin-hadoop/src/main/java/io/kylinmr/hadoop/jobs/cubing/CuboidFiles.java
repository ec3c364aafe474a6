package io.kylinmr.hadoop.jobs.cubing;

import com.google.common.io.Closer;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.hadoop.jobs.task.RecordInput;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.storage.LoadableFormat;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes a reducer's blocks: as working files, as files for storage to load, or both. Each cuboid's
 * totals lie beside them, and are committed with them.
 */
public final class CuboidFiles extends FileOutputFormat<LongWritable, Block> {
  private static final Json<Totals> TOTALS = new Json<>("reducer-totals", 2, Totals.class);
  private static final String WORKING_FILES = "kylinmr.cubing.working-files";

  private static final String FORMAT = "kylinmr.storage.format";

  /** Input formats pass over names that start with an underscore. */
  private static final String TOTALS_PREFIX = "_totals-";

  private static final String LOADABLE = "_loadable";

  private record Totals(Map<Long, CuboidTotals> cuboids, long loadableBytes) {}

  /** Has the job write files that {@link #feed} can give to another. */
  static void keepWorkingFiles(Job job) {
    job.getConfiguration().setBoolean(WORKING_FILES, true);
  }

  /** Has the job write the files that the store loads into this table. */
  public static void writeLoadable(Job job, SegmentStore store, SegmentTable table) {
    job.getConfiguration().setClass(FORMAT, store.format(), LoadableFormat.class);
    store.formatSettings(table).forEach(job.getConfiguration()::set);
  }

  /** Makes the blocks in these folders a job's input, as {@link Block#toBytes} values. */
  static void feed(Job job, List<HadoopFolder> folders) throws IOException {
    job.setInputFormatClass(RecordInput.class);
    FileInputFormat.setInputPaths(
        job, folders.stream().map(HadoopFolder::path).toArray(Path[]::new));
  }

  /** The totals of each cuboid that has cells, or each run of kept rows, in these folders. */
  public static Map<Long, CuboidTotals> totals(List<HadoopFolder> folders) throws IOException {
    Map<Long, CuboidTotals> all = new TreeMap<>();
    for (Totals reducer : read(folders)) {
      reducer.cuboids().forEach((cuboid, totals) -> all.merge(cuboid, totals, CuboidTotals::plus));
    }
    return all;
  }

  /**
   * The size of the files for storage that were written to these folders, whether or not they are
   * there.
   */
  public static long loadableBytesMade(List<HadoopFolder> folders) throws IOException {
    return read(folders).stream().mapToLong(Totals::loadableBytes).sum();
  }

  public static HadoopFolder loadableIn(HadoopFolder folder) {
    return folder.child(LOADABLE);
  }

  private static List<Totals> read(List<HadoopFolder> folders) throws IOException {
    List<Totals> all = new ArrayList<>();
    for (HadoopFolder folder : folders) {
      for (String name : folder.list(TOTALS_PREFIX)) {
        all.add(folder.readJson(name, TOTALS));
      }
    }
    return all;
  }

  @Override
  public RecordWriter<LongWritable, Block> getRecordWriter(TaskAttemptContext task)
      throws IOException {
    return writer(task.getConfiguration(), getDefaultWorkFile(task, ""));
  }

  /** What a task of a job with this configuration writes with. Closing it takes no context. */
  public static RecordWriter<LongWritable, Block> writer(Configuration conf, Path file)
      throws IOException {
    HadoopFolder folder = new HadoopFolder(conf, file.getParent());
    Closer closer = Closer.create();
    SequenceFile.Writer working =
        conf.getBoolean(WORKING_FILES, false)
            ? closer.register(RecordFiles.create(conf, file))
            : null;
    Class<? extends LoadableFormat> format = conf.getClass(FORMAT, null, LoadableFormat.class);
    LoadableFormat.Writer loadable =
        format == null
            ? null
            : closer.register(
                ReflectionUtils.newInstance(format, conf)
                    .open(
                        loadableIn(folder),
                        new TaskEnvironment(conf).segment().definition().measureGroups(),
                        new HadoopTask(conf)));
    Map<Long, CuboidTotals> totals = new TreeMap<>();
    return new RecordWriter<>() {
      @Override
      public void write(LongWritable sourceRows, Block block) throws IOException {
        if (working != null) {
          working.append(NullWritable.get(), new BytesWritable(block.toBytes()));
        }
        if (loadable != null) {
          loadable.write(block);
        }
        totals.merge(
            block.location().cuboid(),
            new CuboidTotals(block.cellCount(), block.byteCount(), sourceRows.get()),
            CuboidTotals::plus);
      }

      @Override
      public void close(@Nullable TaskAttemptContext context) throws IOException {
        closer.close();
        folder.writeJson(
            TOTALS_PREFIX + file.getName(), TOTALS, new Totals(totals, loadableIn(folder).bytes()));
      }
    };
  }
}
