package io.kylinmr.hadoop.jobs.task;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.engine.SourceRows;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;

/** The source's rows, as the input of a job. */
public record SourceInput(SourceRows source, Settings settings) implements JobInput {
  private static final String COMPUTE = "kylinmr.input.compute-columns";

  /** Fewer rows than this are done before a second mapper would have started. */
  private static final long WORTH_A_MAPPER_ROWS = 200_000;

  @Override
  public void feed(Job job) throws IOException, InterruptedException {
    job.getConfiguration().setBoolean(COMPUTE, !source.computed());
    SplitInputFormat.configure(job, source.input(), source.bytes() / mappers(job) + 1);
  }

  /** Makes a task's joined rows into the cube's flat columns, unless they are those already. */
  public static UnaryOperator<RowBatch> toFlat(Configuration task, CubeDefinition cube) {
    return task.getBoolean(COMPUTE, false)
        ? new ComputedColumns(cube.flatColumns())::of
        : UnaryOperator.identity();
  }

  /** How many share the rows evenly. In one process, more than there are cores gain nothing. */
  public long mappers(Job job) {
    long rows = source.rows();
    TaskEnvironment environment = new TaskEnvironment(job.getConfiguration());
    long bySize =
        environment.isOneProcess() && settings.given(BuildSettings.MAPPER_ROWS).isEmpty()
            ? 1
            : (rows - 1) / settings.get(BuildSettings.MAPPER_ROWS) + 1;
    return Math.max(bySize, Math.min(environment.tasksPerProcess(), rows / WORTH_A_MAPPER_ROWS));
  }
}
