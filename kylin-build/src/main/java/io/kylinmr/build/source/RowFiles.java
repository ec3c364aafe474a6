package io.kylinmr.build.source;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Verify;
import com.google.common.base.VerifyException;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A flat table as numbered files in a shared folder. A file is a CRC-32C and then batches, ended by
 * an empty one. A batch is its size, and for each column its packed NULL flags and then its packed
 * arrays, or its texts.
 */
record RowFiles(SharedFolder work, List<DataType> types) implements TaskInput<RowBatch> {
  private static final String NAME = "flat-rows";
  private static final String FOLDER = "kylinmr.row-files.folder";
  private static final String TYPES = "kylinmr.row-files.types";
  private static final int FILE_BYTES = 4 << 20;

  /** Replaces the files by the batches that it is given. */
  final class Writer {
    private final ByteWriter out = new ByteWriter();
    private final long[] flags = new long[RowBatch.CAPACITY];
    private int files;
    private long bytes;

    Writer() throws IOException {
      work.child(NAME).delete();
    }

    void add(RowBatch batch) throws IOException {
      int rows = batch.size();
      out.writeVarint(rows);
      for (int index = 0; index < types.size(); index++) {
        ColumnVector column = batch.column(index);
        for (int row = 0; row < rows; row++) {
          flags[row] = column.nulls()[row] ? 1 : 0;
        }
        out.writePacked(flags, 0, rows);
        out.writePacked(column.low(), 0, Math.min(rows, column.low().length));
        out.writePacked(column.high(), 0, Math.min(rows, column.high().length));
        for (int row = 0; row < Math.min(rows, column.bytes().length); row++) {
          if (flags[row] == 0) {
            out.writeBytes(column.bytes()[row], column.start()[row], column.length()[row]);
          }
        }
      }
      if (out.size() >= FILE_BYTES) {
        flush();
      }
    }

    /** Returns the size of all the files so far. */
    long flush() throws IOException {
      if (out.size() > 0) {
        out.writeVarint(0);
        byte[] content = out.drain();
        bytes += content.length;
        out.writeVarint(checksum(content));
        out.writeBytes(content);
        work.child(NAME).write(nameOf(files++), out.drain());
      }
      return bytes;
    }
  }

  private static String nameOf(int file) {
    return "rows-" + file + ".bin";
  }

  private static long checksum(byte[] content) {
    CRC32C crc = new CRC32C();
    crc.update(content);
    return crc.getValue();
  }

  @Override
  public Class<Reader> reader() {
    return Reader.class;
  }

  @Override
  public Map<String, String> settings() {
    return Map.of(FOLDER, work.describe(NAME), TYPES, Joiner.on(' ').join(types));
  }

  @Override
  public List<Split> splits(long bytesEach) throws IOException {
    int files = work.child(NAME).list("rows-").size();
    long bytes = work.child(NAME).bytes();
    long count = Math.min(files, (bytes - 1) / bytesEach + 1);
    return LongStream.range(0, count)
        .mapToObj(
            i ->
                new Split(
                    files * i / count + " " + files * (i + 1) / count, bytes / count, List.of()))
        .toList();
  }

  /** A split is the number of its first file, and that of the one after its last. */
  public static final class Reader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task) {
      List<String> bounds = Splitter.on(' ').splitToList(split);
      return new Batches(
          task.folderAt(task.setting(FOLDER)),
          new RowBatch(
              Splitter.on(' ').splitToStream(task.setting(TYPES)).map(DataType::parse).toList()),
          Integer.parseInt(bounds.get(0)),
          Integer.parseInt(bounds.get(1)));
    }
  }

  private static final class Batches implements SplitReader.Records<RowBatch> {
    private final Folder folder;
    private final RowBatch batch;
    private final int first;
    private final int end;
    private final long[] flags = new long[RowBatch.CAPACITY];
    private int next;
    private ByteReader in = new ByteReader(new byte[1]);

    Batches(Folder folder, RowBatch batch, int first, int end) {
      this.folder = folder;
      this.batch = batch;
      this.first = first;
      this.end = end;
      next = first;
    }

    @Override
    public @Nullable RowBatch next() throws IOException {
      int rows = in.readCount();
      if (rows == 0 && next == end) {
        in = new ByteReader(new byte[1]);
        return null;
      } else if (rows == 0) {
        in = checked(nameOf(next++));
        rows = in.readCount();
      }
      for (int index = 0; index < batch.columnCount(); index++) {
        ColumnVector column = batch.column(index);
        in.readPacked(flags, rows);
        in.readPacked(column.low(), Math.min(rows, column.low().length));
        in.readPacked(column.high(), Math.min(rows, column.high().length));
        for (int row = 0; row < rows; row++) {
          column.nulls()[row] = flags[row] != 0;
          if (column.bytes().length > 0 && flags[row] == 0) {
            column.bytes()[row] = in.readBytes();
            column.start()[row] = 0;
            column.length()[row] = column.bytes()[row].length;
          }
        }
      }
      batch.setSize(rows);
      return batch;
    }

    private ByteReader checked(String name) throws IOException {
      ByteReader file = new ByteReader(folder.read(name));
      try {
        long expected = file.readVarint();
        byte[] content = file.readBytes();
        Verify.verify(checksum(content) == expected);
        return new ByteReader(content);
      } catch (VerifyException | IndexOutOfBoundsException | ArithmeticException e) {
        throw new InvalidInputException(
            folder.describe(name) + " is damaged. Resume the job to make it again.", e);
      }
    }

    @Override
    public float progress() {
      return (float) (next - first) / (end - first);
    }

    @Override
    public void close() {}
  }
}
