package io.kylinmr.hadoop.jobs.kept;

import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * The list of the runs that a task has written. It lies beside them, and is committed with them.
 */
public final class RunFiles {
  private static final Json<Runs> RUNS = new Json<>("task-runs", 1, Runs.class);

  /** Input formats pass over names that start with an underscore. */
  private static final String RUNS_PREFIX = "_runs-";

  static final String BLOCKS_PREFIX = "kept-";

  private record Runs(List<RowRun> runs) {}

  private RunFiles() {}

  /** A working file for the task's blocks. */
  public static SequenceFile.Writer create(TaskInputOutputContext<?, ?, ?, ?> task)
      throws IOException, InterruptedException {
    return RecordFiles.create(
        task.getConfiguration(),
        new Path(FileOutputFormat.getWorkOutputPath(task), BLOCKS_PREFIX + numberOf(task)));
  }

  /** The same in every attempt. */
  public static int numberOf(TaskInputOutputContext<?, ?, ?, ?> task) {
    return task.getTaskAttemptID().getTaskID().getId();
  }

  public static void finish(RowWriter writer, TaskInputOutputContext<?, ?, ?, ?> task)
      throws IOException, InterruptedException {
    new HadoopFolder(task.getConfiguration(), FileOutputFormat.getWorkOutputPath(task))
        .writeJson(RUNS_PREFIX + numberOf(task), RUNS, new Runs(writer.finish()));
  }

  /** Those of all a job's tasks, in storage order. */
  static List<RowRun> in(HadoopFolder output) throws IOException {
    List<RowRun> runs = new ArrayList<>();
    for (String name : output.list(RUNS_PREFIX)) {
      runs.addAll(output.readJson(name, RUNS).runs());
    }
    runs.sort(Comparator.comparingLong(RowRun::id));
    return runs;
  }
}
