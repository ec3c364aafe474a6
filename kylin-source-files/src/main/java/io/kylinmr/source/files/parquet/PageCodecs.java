package io.kylinmr.source.files.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.io.ParquetDecodingException;
import org.xerial.snappy.Snappy;

/** Unpacks pages from array to array, without Hadoop's streams and their pools of buffers. */
public final class PageCodecs {
  private static final int GZIP_BUFFER_BYTES = 1 << 13;

  private PageCodecs() {}

  static boolean has(CompressionCodec codec) {
    return codec != CompressionCodec.LZO && codec != CompressionCodec.BROTLI;
  }

  /** Fills {@code size} bytes of {@code to} with what remains of {@code packed}. */
  public static void unpack(
      CompressionCodec codec, ByteBuffer packed, byte[] to, int at, int size) {
    byte[] from = packed.array();
    int start = packed.arrayOffset() + packed.position();
    int length = packed.remaining();
    try {
      long unpacked =
          switch (codec) {
            case UNCOMPRESSED -> {
              System.arraycopy(from, start, to, at, Math.min(length, size));
              yield length;
            }
            // Snappy would write past the end of the array.
            case SNAPPY ->
                Snappy.uncompressedLength(from, start, length) == size
                    ? Snappy.uncompress(from, start, length, to, at)
                    : -1;
            case ZSTD -> Zstd.decompressByteArray(to, at, size, from, start, length);
            case GZIP -> gunzip(new ByteArrayInputStream(from, start, length), to, at, size);
            // Hadoop puts lengths before its blocks and Arrow once did not, under the same name.
            case LZ4, LZ4_RAW ->
                codec == CompressionCodec.LZ4 && unpackFrames(packed.slice(), to, at, size)
                    ? size
                    : new Lz4Decompressor().decompress(from, start, length, to, at, size);
            case LZO, BROTLI -> throw new ParquetDecodingException("no codec for " + codec);
          };
      if (unpacked != size) {
        throw new ParquetDecodingException("a page has another size than its header says");
      }
    } catch (IOException e) {
      throw new ParquetDecodingException("a page cannot be unpacked", e);
    }
  }

  private static int gunzip(InputStream packed, byte[] to, int at, int size) throws IOException {
    try (InputStream in = new GZIPInputStream(packed, GZIP_BUFFER_BYTES)) {
      int read = in.readNBytes(to, at, size);
      return in.read() < 0 ? read : -1;
    }
  }

  /** A frame is its unpacked length, then blocks, each after its packed length. */
  private static boolean unpackFrames(ByteBuffer input, byte[] to, int at, int size) {
    int filled = 0;
    long frameEnd = 0;
    try {
      while (input.remaining() >= Integer.BYTES) {
        int length = input.getInt();
        if (filled == frameEnd) {
          frameEnd += length;
        } else if (length > 0 && length <= input.remaining()) {
          int start = input.arrayOffset() + input.position();
          filled +=
              new Lz4Decompressor()
                  .decompress(input.array(), start, length, to, at + filled, size - filled);
          input.position(input.position() + length);
        } else {
          return false;
        }
      }
    } catch (MalformedInputException e) {
      return false;
    }
    return !input.hasRemaining() && filled == size && filled == frameEnd;
  }
}
