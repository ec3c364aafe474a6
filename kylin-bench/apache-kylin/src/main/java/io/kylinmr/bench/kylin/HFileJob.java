package io.kylinmr.bench.kylin;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.KeyValueSerialization;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.ClassSize;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.kylin.engine.mr.common.BatchConstants;
import org.apache.kylin.storage.hbase.steps.CubeHFileJob;
import org.apache.kylin.storage.hbase.steps.CubeHFileMapper;
import org.apache.kylin.storage.hbase.steps.HFileOutputFormat3;
import org.apache.kylin.storage.hbase.steps.RowKeyWritable;

/** Kylin's own conversion job asks a live HBase for its regions, so this one runs its parts. */
final class HFileJob {
  private static final int BLOCK_BYTES = 1 << 20;

  /** Neighbouring levels of cuboids are of like sizes, so they go to different reducers. */
  public static final class ByLevel extends Partitioner<RowKeyWritable, KeyValue> {
    private static final int SHARD_BYTES = 2;

    @Override
    public int getPartition(RowKeyWritable key, KeyValue cell, int reducers) {
      return Long.bitCount(Bytes.toLong(cell.getRowArray(), cell.getRowOffset() + SHARD_BYTES))
          % reducers;
    }
  }

  private HFileJob() {}

  /** HBase 1.1 cannot read the version of a Java after 8. */
  static void loadHBase() throws ClassNotFoundException {
    String version = System.setProperty("java.version", "1.8.0_0");
    Class.forName(ClassSize.class.getName());
    System.setProperty("java.version", version);
  }

  /** Returns the bytes shuffled. */
  static long run(Path cuboids, Path hfiles) throws Exception {
    Job job = Job.getInstance();
    Configuration conf = job.getConfiguration();
    conf.set(BatchConstants.CFG_CUBE_NAME, Metadata.NAME);
    conf.setStrings(
        "io.serializations", conf.get("io.serializations"), KeyValueSerialization.class.getName());
    conf.set("hbase.mapreduce.hfileoutputformat.datablock.encoding", "FAST_DIFF");
    conf.set("hbase.mapreduce.hfileoutputformat.blocksize", Metadata.FAMILY + "=" + BLOCK_BYTES);
    conf.setBoolean(HFileOutputFormat3.LOCALITY_SENSITIVE_CONF_KEY, false);

    new CuboidFolders().configureJobInput(job, cuboids.toString());
    conf.set(FileInputFormat.INPUT_DIR, "file://" + cuboids);
    FileInputFormat.setInputDirRecursive(job, true);
    job.setMapperClass(CubeHFileMapper.class);
    job.setMapOutputKeyClass(RowKeyWritable.class);
    job.setMapOutputValueClass(KeyValue.class);
    job.setSortComparatorClass(RowKeyWritable.RowKeyComparator.class);
    job.setPartitionerClass(ByLevel.class);
    conf.set(MRJobConfig.REDUCE_CLASS_ATTR, CubeHFileJob.class.getName() + "$KeyValueReducer");
    job.setNumReduceTasks(ApacheKylinRun.CORES);
    job.setOutputKeyClass(ImmutableBytesWritable.class);
    job.setOutputValueClass(KeyValue.class);
    job.setOutputFormatClass(HFileOutputFormat3.class);
    conf.set(FileOutputFormat.OUTDIR, "file://" + hfiles);
    if (!job.waitForCompletion(false)) {
      throw new IOException("The conversion to HFiles failed.");
    }
    return KylinJobs.shuffled(job);
  }
}
