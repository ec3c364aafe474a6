package io.kylinmr.source.files.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * The pages of one column in one row group. It holds a window of them, so a row group may be of any
 * size. A failure of the file system is unchecked here, which tells it from damage.
 */
final class ChunkInput extends InputStream {
  private static final int WINDOW_BYTES = 1 << 20;
  private static final int LEAST_BYTES = 64;

  private final ParquetFile file;
  private final ColumnMetaData chunk;
  private final long end;
  private long windowEnd;
  private ByteBuffer window = ByteBuffer.allocate(0);

  ChunkInput(ParquetFile file, ColumnMetaData chunk) {
    this.file = file;
    this.chunk = chunk;
    windowEnd = ParquetFile.startOf(chunk);
    end = windowEnd + chunk.total_compressed_size;
  }

  PageHeader nextHeader() {
    try {
      return Util.readPageHeader(this);
    } catch (IOException e) {
      throw new ParquetDecodingException("a page has no header", e);
    }
  }

  /** The page after a header. Each has an array of its own, since rows of text point into it. */
  Page body(PageHeader header) {
    int size = header.uncompressed_page_size;
    if (size > Math.max(chunk.total_uncompressed_size, WINDOW_BYTES)) {
      throw new ParquetDecodingException("a page is larger than its column");
    }
    fill(header.compressed_page_size);
    ByteBuffer packed = window.slice(window.position(), header.compressed_page_size);
    window.position(window.position() + packed.remaining());
    if (header.isSetCrc()) {
      CRC32 sum = new CRC32();
      sum.update(packed.duplicate());
      if ((int) sum.getValue() != header.crc) {
        throw new ParquetDecodingException("a page has a wrong checksum");
      }
    }
    Page page = new Page(size);
    CompressionCodec codec = chunk.codec;
    int levels = 0;
    if (header.type == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 second = header.data_page_header_v2;
      levels = second.repetition_levels_byte_length + second.definition_levels_byte_length;
      packed.get(page.bytes(), 0, levels);
      codec = second.is_compressed ? codec : CompressionCodec.UNCOMPRESSED;
    }
    if (size > levels) {
      PageCodecs.unpack(codec, packed, page.bytes(), levels, size - levels);
    }
    return page;
  }

  /** Early writers gave too small a size for a chunk, so only the file's end is a limit. */
  private void fill(int needed) {
    if (window.remaining() < needed) {
      long position = windowEnd - window.remaining();
      long wanted = Math.max(LEAST_BYTES, Math.min(end - position, WINDOW_BYTES));
      try {
        window =
            file.read(position, (int) Math.max(needed, Math.min(wanted, file.after(position))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      windowEnd = position + window.remaining();
    }
  }

  @Override
  public int read() {
    fill(1);
    return window.get() & 0xFF;
  }

  @Override
  public int read(byte[] to, int at, int count) {
    fill(count);
    window.get(to, at, count);
    return count;
  }
}
