package io.kylinmr.engine.task;

import io.kylinmr.engine.EngineSettings;
import io.kylinmr.engine.source.DirectReading;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.FlatTableCounts;
import io.kylinmr.engine.source.Source;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/**
 * The source's rows: a flat table that has been made, or the files of its own tables.
 *
 * @param rows exact for a flat table, and otherwise an estimate
 * @param bytes the size of the files
 */
public record SourceInput(RowInput files, long rows, long bytes, Settings settings)
    implements RowInput {
  /** Fewer rows than this are done before a second mapper would have started. */
  private static final long WORTH_A_MAPPER_ROWS = 200_000;

  public static SourceInput flat(Source source, FlatTable table, FlatTableCounts counts) {
    return new SourceInput(
        job -> source.configureInput(table, job), counts.rows(), counts.bytes(), table.settings());
  }

  public static SourceInput direct(DirectReading reading, Settings settings) {
    return new SourceInput(
        job -> reading.jobSettings().forEach(job.getConfiguration()::set),
        reading.rows(),
        reading.bytes(),
        settings);
  }

  @Override
  public void feed(Job job) throws IOException, InterruptedException {
    files.feed(job);
    FileInputFormat.setMaxInputSplitSize(job, bytes / mappers(job) + 1);
  }

  /** How many share the rows evenly. In one process, more than there are cores gain nothing. */
  public long mappers(Job job) {
    TaskEnvironment environment = new TaskEnvironment(job.getConfiguration());
    long bySize =
        environment.isOneProcess() && settings.given(EngineSettings.MAPPER_ROWS).isEmpty()
            ? 1
            : (rows - 1) / settings.get(EngineSettings.MAPPER_ROWS) + 1;
    return Math.max(bySize, Math.min(environment.tasksPerProcess(), rows / WORTH_A_MAPPER_ROWS));
  }
}
