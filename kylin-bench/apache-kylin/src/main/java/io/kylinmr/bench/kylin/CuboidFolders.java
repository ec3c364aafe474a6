package io.kylinmr.bench.kylin;

import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.kylin.cube.CubeSegment;
import org.apache.kylin.cube.cuboid.CuboidScheduler;
import org.apache.kylin.engine.mr.IMROutput2;
import org.apache.kylin.job.execution.DefaultChainedExecutable;
import org.apache.kylin.metadata.realization.IRealization;
import org.apache.kylin.storage.IStorage;
import org.apache.kylin.storage.IStorageQuery;

/** Stands where HBase would: cuboids are sequence files, with a task and a file for each core. */
public final class CuboidFolders
    implements IStorage,
        IMROutput2,
        IMROutput2.IMRBatchCubingOutputSide2,
        IMROutput2.IMROutputFormat {
  @Override
  public <I> I adaptToBuildEngine(Class<I> engine) {
    return engine.cast(this);
  }

  @Override
  public IMRBatchCubingOutputSide2 getBatchCubingOutputSide(CubeSegment segment) {
    return this;
  }

  @Override
  public IMROutputFormat getOutputFormat() {
    return this;
  }

  @Override
  public void configureJobInput(Job job, String input) {
    job.setInputFormatClass(SequenceFileInputFormat.class);
    FileInputFormat.setMinInputSplitSize(job, Long.MAX_VALUE / 2);
  }

  @Override
  public void configureJobOutput(
      Job job, String output, CubeSegment segment, CuboidScheduler cuboids, int level) {
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    job.getConfiguration().set(FileOutputFormat.OUTDIR, "file://" + output);
    job.setNumReduceTasks(ApacheKylinRun.CORES);
  }

  @Override
  public void addStepPhase2_BuildDictionary(DefaultChainedExecutable job) {}

  @Override
  public void addStepPhase3_BuildCube(DefaultChainedExecutable job) {}

  @Override
  public void addStepPhase4_Cleanup(DefaultChainedExecutable job) {}

  @Override
  public IStorageQuery createQuery(IRealization cube) {
    throw new UnsupportedOperationException();
  }

  @Override
  public IMRBatchMergeOutputSide2 getBatchMergeOutputSide(CubeSegment segment) {
    throw new UnsupportedOperationException();
  }

  @Override
  public IMRBatchOptimizeOutputSide2 getBatchOptimizeOutputSide(CubeSegment segment) {
    throw new UnsupportedOperationException();
  }
}
