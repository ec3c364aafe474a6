package io.kylinmr.source.files.parquet;

import io.kylinmr.metadata.type.ColumnVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.ParquetDecodingException;

/** Decodes a page's values as they are stored: into a vector's bytes, or else into its longs. */
@FunctionalInterface
interface ValueDecoder {
  int LARGEST_BLOCK = 1 << 20;

  void read(ColumnVector raw, int count);

  /** The page has at most {@code rows} values. */
  static ValueDecoder of(Encoding encoding, StoredColumn column, Page page, int rows) {
    return switch (encoding) {
      case PLAIN -> plain(column, page);
      case RLE -> booleans(new RunDecoder(page.slice(page.nextInt()), 1));
      case BYTE_STREAM_SPLIT -> plain(column, interleaved(page, column.width()));
      case DELTA_BINARY_PACKED -> integers(deltas(page, rows), column.physical() == Type.INT32);
      case DELTA_LENGTH_BYTE_ARRAY -> afterLengths(page, rows);
      case DELTA_BYTE_ARRAY -> new SharedPrefixes(deltas(page, rows), afterLengths(page, rows));
      default -> throw new ParquetDecodingException("values in the encoding " + encoding);
    };
  }

  private static ValueDecoder plain(StoredColumn column, Page page) {
    int width = column.width();
    return switch (column.physical()) {
      case BOOLEAN -> new Bits(page);
      case INT32, FLOAT -> (raw, count) -> readInts(page, raw.low(), count);
      case INT64, DOUBLE -> (raw, count) -> readLongs(page, raw.low(), count);
      case BYTE_ARRAY, INT96, FIXED_LEN_BYTE_ARRAY ->
          (raw, count) -> readBytes(page, width, raw, count);
    };
  }

  private static void readInts(Page page, long[] to, int count) {
    byte[] bytes = page.bytes();
    int start = page.take(Math.multiplyExact(count, Integer.BYTES));
    for (int i = 0; i < count; i++) {
      to[i] = LittleEndian.intAt(bytes, start + i * Integer.BYTES);
    }
  }

  private static void readLongs(Page page, long[] to, int count) {
    byte[] bytes = page.bytes();
    int start = page.take(Math.multiplyExact(count, Long.BYTES));
    for (int i = 0; i < count; i++) {
      to[i] = LittleEndian.longAt(bytes, start + i * Long.BYTES);
    }
  }

  private static void readBytes(Page page, int width, ColumnVector raw, int count) {
    Arrays.fill(raw.bytes(), 0, count, page.bytes());
    int[] starts = raw.start();
    int[] lengths = raw.length();
    for (int i = 0; i < count; i++) {
      lengths[i] = width > 0 ? width : page.nextInt();
      starts[i] = page.take(lengths[i]);
    }
  }

  private static ValueDecoder booleans(RunDecoder runs) {
    return (raw, count) -> {
      int[] bits = new int[count];
      runs.read(bits, count);
      for (int i = 0; i < count; i++) {
        raw.low()[i] = bits[i];
      }
    };
  }

  /** Puts together again the values whose first bytes, second bytes and so on lie apart. */
  private static Page interleaved(Page streams, int width) {
    Page plain = new Page(streams.remaining());
    byte[] from = streams.bytes();
    byte[] to = plain.bytes();
    int count = streams.remaining() / width;
    for (int stream = 0; stream < width; stream++) {
      int start = streams.take(count);
      for (int i = 0; i < count; i++) {
        to[i * width + stream] = from[start + i];
      }
    }
    return plain;
  }

  /** The library unpacks the whole list at once, and would believe any sizes. */
  private static ValuesReader deltas(Page page, int rows) {
    Page header = page.rest();
    int blockSize = Objects.checkIndex(header.nextVarint(), LARGEST_BLOCK + 1);
    Objects.checkIndex(header.nextVarint(), blockSize + 1);
    Objects.checkIndex(header.nextVarint(), rows + 1);
    ByteBufferInputStream in =
        ByteBufferInputStream.wrap(
            ByteBuffer.wrap(page.bytes(), page.position(), page.remaining()).slice());
    ValuesReader numbers = new DeltaBinaryPackingValuesReader();
    try {
      numbers.initFromPage(0, in);
    } catch (IOException e) {
      throw new ParquetDecodingException("a list of deltas ends early", e);
    }
    page.take((int) in.position());
    return numbers;
  }

  private static ValueDecoder integers(ValuesReader numbers, boolean narrow) {
    return (raw, count) -> {
      long[] to = raw.low();
      for (int i = 0; i < count; i++) {
        to[i] = narrow ? numbers.readInteger() : numbers.readLong();
      }
    };
  }

  private static ValueDecoder afterLengths(Page page, int rows) {
    ValuesReader lengths = deltas(page, rows);
    return (raw, count) -> {
      Arrays.fill(raw.bytes(), 0, count, page.bytes());
      for (int i = 0; i < count; i++) {
        raw.length()[i] = lengths.readInteger();
        raw.start()[i] = page.take(raw.length()[i]);
      }
    };
  }

  /** Booleans, eight to a byte. */
  final class Bits implements ValueDecoder {
    private final Page page;
    private int bits = 1;

    Bits(Page page) {
      this.page = page;
    }

    @Override
    public void read(ColumnVector raw, int count) {
      for (int i = 0; i < count; i++, bits >>>= 1) {
        // A bit above the byte shows when it is used up.
        bits = bits == 1 ? page.nextByte() | 1 << Byte.SIZE : bits;
        raw.low()[i] = bits & 1;
      }
    }
  }

  /** Values that each begin with some bytes of the one before. */
  final class SharedPrefixes implements ValueDecoder {
    private static final int BUFFER_BYTES = 1 << 15;

    private final ValuesReader prefixes;
    private final ValueDecoder suffixes;
    private byte[] buffer = {};
    private int start;
    private int end;

    SharedPrefixes(ValuesReader prefixes, ValueDecoder suffixes) {
      this.prefixes = prefixes;
      this.suffixes = suffixes;
    }

    @Override
    public void read(ColumnVector raw, int count) {
      suffixes.read(raw, count);
      for (int i = 0; i < count; i++) {
        int prefix = Objects.checkIndex(prefixes.readInteger(), end - start + 1);
        int length = Math.addExact(prefix, raw.length()[i]);
        byte[] before = buffer;
        if (length > buffer.length - end) {
          // Earlier rows still point into the old one.
          buffer = new byte[Math.max(length, BUFFER_BYTES)];
          end = 0;
        }
        System.arraycopy(before, start, buffer, end, prefix);
        System.arraycopy(raw.bytes()[i], raw.start()[i], buffer, end + prefix, length - prefix);
        start = end;
        end += length;
        raw.bytes()[i] = buffer;
        raw.start()[i] = start;
        raw.length()[i] = length;
      }
    }
  }
}
