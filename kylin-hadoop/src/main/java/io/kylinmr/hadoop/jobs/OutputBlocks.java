package io.kylinmr.hadoop.jobs;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.hadoop.HadoopFolder;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.jspecify.annotations.Nullable;

/** Reads the blocks in the working files of a job's reducers, in the reducers' order. */
final class OutputBlocks implements CuboidReader.Blocks {
  private final HadoopFolder folder;
  private final Iterator<String> files;
  private final BytesWritable value = new BytesWritable();
  private SequenceFile.@Nullable Reader reader;

  OutputBlocks(HadoopFolder folder) throws IOException {
    this.folder = folder;
    files = folder.list("part-").iterator();
  }

  @Override
  public @Nullable Block next() throws IOException {
    while (reader == null || !reader.next(NullWritable.get(), value)) {
      close();
      if (!files.hasNext()) {
        return null;
      }
      reader =
          new SequenceFile.Reader(
              folder.conf(), SequenceFile.Reader.file(folder.child(files.next()).path()));
    }
    return Block.fromBytes(value.getBytes());
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
