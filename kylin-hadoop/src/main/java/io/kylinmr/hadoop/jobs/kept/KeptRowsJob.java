package io.kylinmr.hadoop.jobs.kept;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.cubing.CuboidFiles;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.hadoop.jobs.task.RecordInput;
import io.kylinmr.hadoop.jobs.task.SourceInput;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.engine.RowKeeping;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/**
 * Makes the files of kept rows that storage loads, by a job without reducers or, if they are few,
 * itself.
 *
 * @param extracted the output of the distinct-columns job
 */
public record KeptRowsJob(
    SegmentWork work, SegmentStore store, Launcher launcher, HadoopFolder extracted)
    implements RowKeeping {
  /** By default 128 MB, which takes about a second. */
  private static final long BYTES_PER_MAPPER_ROW = 128;

  @Override
  public void keepExtracted(StepContext context) throws IOException, InterruptedException {
    List<RowRun> runs = RunFiles.in(extracted);
    checkRows(runs);
    List<String> files = extracted.list(RunFiles.BLOCKS_PREFIX);
    if (files.isEmpty()) {
      throw lost();
    }
    Job job = newJob(CopyMapper.class);
    if (isWorthAJob(RowRun.bytesOf(runs))) {
      job.setInputFormatClass(RecordInput.class);
      FileInputFormat.setMinInputSplitSize(job, Long.MAX_VALUE);
      FileInputFormat.setInputPaths(job, extracted.child(RunFiles.BLOCKS_PREFIX + "*").path());
      JobRunner.of(work, launcher).run(job, configured -> {}, context);
    } else {
      copyHere(files, job.getConfiguration());
    }
    accept(runs, context);
  }

  /** Starting a job takes longer than to copy a few mappers' rows. */
  private boolean isWorthAJob(long bytes) {
    return bytes > BYTES_PER_MAPPER_ROW * work.settings().get(BuildSettings.MAPPER_ROWS);
  }

  private void copyHere(List<String> files, Configuration conf)
      throws IOException, InterruptedException {
    RecordWriter<LongWritable, Block> out = CuboidFiles.writer(conf, output().child("part").path());
    BytesWritable block = new BytesWritable();
    try {
      for (String name : files) {
        try (SequenceFile.Reader in =
            new SequenceFile.Reader(conf, SequenceFile.Reader.file(extracted.child(name).path()))) {
          while (in.next(NullWritable.get(), block)) {
            out.write(new LongWritable(), Block.fromBytes(block.getBytes()));
          }
        }
      }
    } catch (ChecksumException e) {
      throw RecordFiles.damaged(e);
    } catch (EOFException e) {
      throw new InvalidInputException(String.valueOf(lost().getMessage()), e);
    } finally {
      out.close(null);
    }
  }

  @Override
  public void merge(List<StoredBlocks> parts, StepContext context)
      throws IOException, InterruptedException {
    JobRunner.of(work, launcher)
        .run(
            newJob(SortMapper.class),
            new SourceInput(rowsOf(parts, false), work.settings()),
            context);
    List<RowRun> runs = RunFiles.in(output());
    checkRows(runs);
    accept(runs, context);
  }

  @Override
  public SourceRows flatRows(List<StoredBlocks> parts) throws IOException {
    return rowsOf(parts, true);
  }

  private SourceRows rowsOf(List<StoredBlocks> parts, boolean flat) throws IOException {
    return new SourceRows(
        new StoredRowInput(store.input(parts), flat),
        List.of(),
        null,
        work.counts().rows(),
        parts.stream().mapToLong(StoredBlocks::bytes).sum(),
        true);
  }

  private Job newJob(Class<? extends Mapper<?, ?, ?, ?>> mapper) throws IOException {
    Job job =
        JobRunner.of(work, launcher).newJob("Kept rows of " + work.definition().name(), output());
    job.setMapperClass(mapper);
    job.setNumReduceTasks(0);
    job.setOutputKeyClass(LongWritable.class);
    job.setOutputValueClass(Block.class);
    job.setOutputFormatClass(CuboidFiles.class);
    CuboidFiles.writeLoadable(job, store, work.table());
    return job;
  }

  /** A job that lost or doubled any rows, yet reported success, stops here or at the next check. */
  private void checkRows(List<RowRun> runs) throws IOException {
    if (runs.stream().mapToLong(RowRun::rows).sum() != work.counts().rows()) {
      throw lost();
    }
  }

  private void accept(List<RowRun> runs, StepContext context) throws IOException {
    if (!holds(runs)) {
      throw lost();
    }
    work.files().writeRowRuns(runs);
    context.info("kept_rows", work.counts().rows());
    context.info("kept_bytes", RowRun.bytesOf(runs));
  }

  private InvalidInputException lost() throws IOException {
    return new InvalidInputException(
        "The kept rows are not the %d that there are: working files, or the segments being merged, were lost or changed. Resume the job, or refresh the range."
            .formatted(work.counts().rows()));
  }

  @Override
  public boolean isLoadable() throws IOException {
    return holds(work.files().rowRuns());
  }

  private boolean holds(List<RowRun> runs) throws IOException {
    List<HadoopFolder> output = List.of(output());
    Map<Long, Long> made = Maps.transformValues(CuboidFiles.totals(output), CuboidTotals::bytes);
    return made.equals(runs.stream().collect(Collectors.toMap(RowRun::id, RowRun::bytes)))
        && loadable().bytes() == CuboidFiles.loadableBytesMade(output);
  }

  @Override
  public SharedFolder loadable() {
    return CuboidFiles.loadableIn(output());
  }

  private HadoopFolder output() {
    return HadoopFolder.of(work.folder()).child("kept-rows");
  }
}
