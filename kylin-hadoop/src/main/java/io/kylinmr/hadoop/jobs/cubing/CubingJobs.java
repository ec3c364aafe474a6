package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.CubePartitions;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.task.JobInput;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.SplitInputFormat;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;

/** Runs one segment's cubing jobs, and checks that each made cuboids that account for every row. */
public record CubingJobs(JobRunner runner, CubingOutput output, Destination destination) {
  /** Has a job's reducers write their blocks somewhere. */
  @FunctionalInterface
  public interface Destination {
    /** For whoever reads the job's folder afterwards. */
    Destination WORKING_FILES = CuboidFiles::keepWorkingFiles;

    void configure(Job job);
  }

  /** Makes the cuboids at one depth: the base from the rows, the others from the level above. */
  public void buildLevel(int level, JobInput rows, Workload ofRows, StepContext context)
      throws IOException, InterruptedException {
    Job job =
        runner.newJob(
            "Cube " + output.definition().name() + ", level " + level, output.level(level));
    List<List<Long>> layers = output.definition().cuboids().layers();
    JobInput input = rows;
    if (level == 0) {
      mapRows(job, Algorithm.LAYER);
    } else {
      input = fed -> CuboidFiles.feed(fed, List.of(output.level(level - 1)));
      job.getConfiguration().setInt(LayerMapper.LEVEL, level);
      job.setMapperClass(LayerMapper.class);
    }
    CuboidFiles.keepWorkingFiles(job);
    Workload workload =
        level == 0
            ? ofRows.only(layers.get(0))
            : ofRows.rolledUp(output.plan(), layers.get(level), layers.get(level - 1));
    merge(job, input, workload, output.level(level), context);
  }

  /** Makes every cuboid in the mappers of one job. */
  public void buildInMemory(JobInput rows, Workload workload, StepContext context)
      throws IOException, InterruptedException {
    Job job = runner.newJob("Cube " + output.definition().name() + " in memory", output.whole());
    mapRows(job, Algorithm.INMEM);
    merge(job, rows, workload, output.whole(), context);
  }

  /** Makes every cuboid in the reducers of one job. */
  public void buildPartitioned(JobInput rows, Workload workload, StepContext context)
      throws IOException, InterruptedException {
    Job job = runner.newJob("Cube " + output.definition().name() + " partitioned", output.whole());
    mapRows(job, Algorithm.PARTITIONED);
    TaskEnvironment environment = new TaskEnvironment(job.getConfiguration());
    CubePartitions partitions =
        CubePartitions.of(
            environment.segment().schema(),
            output.plan(),
            workload,
            environment.tasksPerProcess(),
            runner.settings());
    BlockShuffle.configure(job, partitions.reducers());
    PartitionReducer.configure(job, partitions.groups());
    boolean interleaves =
        partitions.reducers().reducerCount() <= CubePartitions.MOST_INTERLEAVED_REDUCERS;
    (interleaves ? destination : Destination.WORKING_FILES).configure(job);
    context.info("groups", partitions.groups().size());
    run(job, rows, output.definition().cuboids().ids(), output.whole(), context);
  }

  /** Makes every cuboid in one job, from stored segments. The plan's algorithm must be inmem. */
  public void buildFromStored(
      TaskInput<SegmentBlock> blocks, Workload workload, StepContext context)
      throws IOException, InterruptedException {
    Job job = runner.newJob("Merge " + output.definition().name(), output.whole());
    job.setMapperClass(RewriteMapper.class);
    merge(
        job,
        fed -> SplitInputFormat.configure(fed, blocks, Long.MAX_VALUE),
        workload,
        output.whole(),
        context);
  }

  /** Shuffles the working files of the planned algorithm into storage order. */
  public void gather(StepContext context) throws IOException, InterruptedException {
    Job job = runner.newJob("Convert " + output.definition().name(), output.gathered());
    output.checkedTotals(output.cubed(), output.definition().cuboids().ids());
    job.setMapperClass(GatherMapper.class);
    merge(
        job,
        fed -> CuboidFiles.feed(fed, output.cubed()),
        Workload.of(output.plan()),
        output.gathered(),
        context);
  }

  private static void mapRows(Job job, Algorithm algorithm) {
    job.getConfiguration().setEnum(RowMapper.ALGORITHM, algorithm);
    job.setMapperClass(RowMapper.class);
  }

  private void merge(
      Job job, JobInput input, Workload workload, HadoopFolder folder, StepContext context)
      throws IOException, InterruptedException {
    TaskEnvironment environment = new TaskEnvironment(job.getConfiguration());
    BlockShuffle.configure(
        job,
        ReducerRanges.of(
            environment.segment().schema(),
            output.plan(),
            workload,
            environment.tasksPerProcess(),
            runner.settings()));
    job.setReducerClass(BlockReducer.class);
    destination.configure(job);
    run(job, input, List.copyOf(workload.bytes().keySet()), folder, context);
  }

  private void run(
      Job job, JobInput input, List<Long> cuboids, HadoopFolder folder, StepContext context)
      throws IOException, InterruptedException {
    job.setOutputKeyClass(LongWritable.class);
    job.setOutputValueClass(Block.class);
    job.setOutputFormatClass(CuboidFiles.class);
    runner.run(job, input, context);
    CuboidTotals made =
        output.checkedTotals(List.of(folder), cuboids).values().stream()
            .reduce(CuboidTotals.NONE, CuboidTotals::plus);
    context.info("cuboids", cuboids.size());
    context.info("cells", made.cells());
    context.info("bytes", made.bytes());
  }
}
