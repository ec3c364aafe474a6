package io.kylinmr.source.files;

import io.kylinmr.metadata.type.RowBatch;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;

/**
 * Finds the lines that Hadoop's {@link LineRecordReader} gives for a split, and their fields. It
 * tests eight bytes at a time and copies no line, which takes half as long.
 */
final class LineSplitter implements Closeable {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7F * EACH_BYTE;

  /** Added to seven bits, it carries unless they are a line's end or a lower control character. */
  private static final long ABOVE_LINE_ENDS = (0x7F - '\r') * EACH_BYTE;

  /** Multiplying by it gathers the lowest bit of each byte in the top one. */
  private static final long GATHER = 0x0102040810204080L;

  private static final int BYTE_ORDER_MARK = 0xBFBBEF;
  private static final int BUFFER_BYTES = 1 << 19;
  private static final int WINDOW_BYTES = 1 << 12;

  /** Room for a last line's missing end, and for a scan that runs past it. */
  private static final int SLACK_BYTES = 1 + Long.SIZE;

  private final FileSplit split;
  private final FSDataInputStream file;
  private final InputStream in;
  private final byte separator;
  private final BooleanSupplier sampled;
  private final int tooLong;

  /** Where the split's last line may start. */
  private long end;

  /** For each field and one more, where it starts in each line; -1 if nowhere. */
  private final int[][] starts;

  /** The places of the separators and control characters in the window that was last scanned. */
  private final int[] marks = new int[WINDOW_BYTES];

  private int markCount;
  private int nextMark;

  private byte[] text;

  /** Where in the stream {@link #text} starts. */
  private long offset;

  private int limit;
  private int scanned;
  private boolean exhausted;

  /** Where the unfinished line starts, and how many of its fields have. */
  private int line;

  private int fieldCount = 1;
  private boolean afterReturn;

  /** The line that a split starts in belongs to the split before. */
  private boolean skipsLine;

  /** {@code fields} is how many to find in each line. {@code sampled} is asked of each line. */
  LineSplitter(
      FileSplit split, byte separator, int fields, BooleanSupplier sampled, Configuration conf)
      throws IOException {
    this.split = split;
    this.separator = separator;
    this.sampled = sampled;
    tooLong = conf.getInt(LineRecordReader.MAX_LINE_LENGTH, Integer.MAX_VALUE);
    starts = new int[fields + 1][RowBatch.CAPACITY];
    offset = split.getStart();
    skipsLine = offset > 0;
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(split.getPath());
    end = codec == null ? offset + split.getLength() : Long.MAX_VALUE;
    text = new byte[(int) Math.min(BUFFER_BYTES, end - offset) + WINDOW_BYTES];
    file = split.getPath().getFileSystem(conf).open(split.getPath());
    try {
      file.seek(offset);
      in = codec == null ? file : codec.createInputStream(file);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** Holds the lines of the last batch. */
  byte[] text() {
    return text;
  }

  /** A field ends just before the next one starts. */
  int[] starts(int field) {
    return starts[field];
  }

  /** Finds a batch of lines, and returns how many. That is 0 only at the end. */
  int next() throws IOException {
    int rows = 0;
    while (rows < RowBatch.CAPACITY && offset + line <= end) {
      if (nextMark < markCount) {
        rows = takeMarks(rows);
      } else if (scanned < limit) {
        findMarks();
      } else if (rows > 0 || exhausted) {
        break;
      } else {
        fill();
      }
    }
    return rows;
  }

  /** Moves the unfinished line to the front, to be scanned again with what follows it. */
  private void fill() throws IOException {
    limit -= line;
    offset += line;
    byte[] room = limit < text.length / 2 ? text : new byte[Math.multiplyExact(text.length, 2)];
    System.arraycopy(text, line, room, 0, limit);
    text = room;
    int wanted = text.length - SLACK_BYTES - limit;
    int read = in.readNBytes(text, limit, wanted);
    limit += read;
    exhausted = read < wanted;
    boolean marked =
        offset == 0 && limit >= 3 && ((long) LONGS.get(text, 0) & 0xFFFFFF) == BYTE_ORDER_MARK;
    line = marked ? 3 : 0;
    end = Math.max(end, line);
    scanned = line;
    fieldCount = 1;
    if (exhausted && limit > line && text[limit - 1] != '\n' && text[limit - 1] != '\r') {
      text[limit++] = '\n';
    }
  }

  private void findMarks() {
    int to = Math.min(limit, scanned + WINDOW_BYTES);
    int count = 0;
    for (int at = scanned; at < to; at += Long.SIZE) {
      for (long bits = marksAt(at); bits != 0; bits &= bits - 1) {
        marks[count++] = at + Long.numberOfTrailingZeros(bits);
      }
    }
    while (count > 0 && marks[count - 1] >= to) {
      count--;
    }
    markCount = count;
    nextMark = 0;
    scanned = to;
  }

  /** A bit for each of the next 64 bytes that is the separator or may end a line. */
  private long marksAt(int at) {
    long separators = (separator & 0xFF) * EACH_BYTE;
    long bits = 0;
    for (int skipped = 0; skipped < Long.SIZE; skipped += Long.BYTES) {
      long word = (long) LONGS.get(text, at + skipped);
      long differing = word ^ separators;
      long plain =
          (((differing & LOW_BITS) + LOW_BITS) | differing)
              & (((word & LOW_BITS) + ABOVE_LINE_ENDS) | word);
      bits |= ((((~plain >>> 7) & EACH_BYTE) * GATHER) >>> 56) << skipped;
    }
    return bits;
  }

  /** Goes on to the end of a line or of the marks, and returns the batch's size then. */
  private int takeMarks(int row) {
    int field = fieldCount;
    for (int mark = nextMark; mark < markCount; mark++) {
      int at = marks[mark];
      byte found = text[at];
      if (found == '\n' || found == '\r') {
        nextMark = mark + 1;
        fieldCount = 1;
        return endLine(row, field, at) ? row + 1 : row;
      } else if (found == separator && field < starts.length) {
        starts[field++][row] = at + 1;
      }
    }
    nextMark = markCount;
    fieldCount = field;
    return row;
  }

  /** Says whether the line is a row. */
  private boolean endLine(int row, int fields, int at) {
    int start = line;
    boolean endsTwice = afterReturn && at == start && text[at] == '\n';
    afterReturn = text[at] == '\r';
    line = at + 1;
    if (endsTwice || skipsLine) {
      skipsLine = false;
      return false;
    }
    starts[0][row] = start;
    for (int field = fields; field < starts.length; field++) {
      starts[field][row] = field == fields ? line : -1;
    }
    return line - start < tooLong && sampled.getAsBoolean();
  }

  float progress() throws IOException {
    return Math.min(1, (float) (file.getPos() - split.getStart()) / Math.max(1, split.getLength()));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
