package io.kylinmr.hadoop.jobs.task;

import io.kylinmr.hadoop.embedded.PlainLocalFileSystem;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/** The sequence files that one job leaves for the next. Their file system checksums them. */
public final class RecordFiles<K, V> extends SequenceFileOutputFormat<K, V> {
  public static final String SUFFIX = PlainLocalFileSystem.CHECKED;

  /** A working file of byte strings, called {@code name} and the suffix. */
  public static SequenceFile.Writer create(Configuration conf, Path name) throws IOException {
    return SequenceFile.createWriter(
        conf,
        SequenceFile.Writer.file(name.suffix(SUFFIX)),
        SequenceFile.Writer.keyClass(NullWritable.class),
        SequenceFile.Writer.valueClass(BytesWritable.class),
        SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE));
  }

  /** Blames the job's input, so that it starts over and does not meet the same file again. */
  public static InvalidInputException damaged(ChecksumException cause) {
    return new InvalidInputException(
        "A file is damaged (%s). Resume the job to make its working files again."
            .formatted(cause.getMessage()),
        cause);
  }

  @Override
  public Path getDefaultWorkFile(TaskAttemptContext task, String extension) throws IOException {
    return super.getDefaultWorkFile(task, extension + SUFFIX);
  }
}
