package io.kylinmr.hadoop.jobs.distinct;

import com.google.common.io.Closer;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;

/**
 * The reducers' files, all open at once. The keys of any one reducer must be asked for in ascending
 * order.
 */
final class DistinctColumnsOutput implements Closeable {
  private final HadoopFolder folder;
  private final int reducers;
  private final Map<Integer, SequenceFile.Reader> readers = new HashMap<>();
  private final Closer closer = Closer.create();
  private final LongWritable found = new LongWritable();
  private final BytesWritable value = new BytesWritable();

  DistinctColumnsOutput(HadoopFolder folder, int reducers) {
    this.folder = folder;
    this.reducers = reducers;
  }

  /** The next record under a key. */
  byte[] next(int subject, int item) throws IOException {
    LongWritable key = DistinctColumnsKeys.of(subject, item);
    try {
      SequenceFile.Reader reader = readerOf(DistinctColumnsKeys.reducerOf(key, reducers));
      while (reader.next(found) && found.compareTo(key) <= 0) {
        if (found.equals(key)) {
          reader.getCurrentValue(value);
          return value.copyBytes();
        }
      }
    } catch (ChecksumException e) {
      throw RecordFiles.damaged(e);
    }
    throw incomplete(folder);
  }

  private SequenceFile.Reader readerOf(int reducer) throws IOException {
    SequenceFile.Reader reader = readers.get(reducer);
    if (reader == null) {
      String name = String.format(Locale.ROOT, "part-r-%05d", reducer) + RecordFiles.SUFFIX;
      if (!folder.exists(name)) {
        throw incomplete(folder);
      }
      reader =
          closer.register(
              new SequenceFile.Reader(
                  folder.conf(), SequenceFile.Reader.file(folder.child(name).path())));
      readers.put(reducer, reader);
    }
    return reader;
  }

  static InvalidInputException incomplete(HadoopFolder folder) {
    return new InvalidInputException(
        "The output of the distinct-columns step in %s is incomplete. Resume the job to run it again."
            .formatted(folder.path()));
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
