package io.kylinmr.imports;

import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Parquet's codecs, with both forms that go by the name LZ4. Hadoop puts lengths before its blocks
 * and Arrow once did not, and nothing in a file says which it has.
 */
final class ParquetCodecs extends CodecFactory {
  ParquetCodecs() {
    super(new PlainParquetConfiguration(), 0);
  }

  @Override
  @SuppressWarnings("deprecation") // The factory has no other type for its decompressors.
  protected BytesDecompressor createDecompressor(CompressionCodecName codec) {
    if (codec != CompressionCodecName.LZ4) {
      return super.createDecompressor(codec);
    }
    return new BytesDecompressor() {
      @Override
      public BytesInput decompress(BytesInput packed, int size) throws IOException {
        byte[] input = packed.toInputStream().readAllBytes();
        byte[] page = new byte[size];
        if (!unpackFrames(input, page)
            && new Lz4Decompressor().decompress(input, 0, input.length, page, 0, size) != size) {
          throw new IOException("A page is shorter than its header says");
        }
        return BytesInput.from(page);
      }

      @Override
      public void decompress(ByteBuffer input, int packedSize, ByteBuffer output, int size) {
        throw new UnsupportedOperationException("Pages are read on the heap");
      }

      @Override
      public void release() {}
    };
  }

  /** A frame is its unpacked length, then blocks, each after its packed length. */
  private static boolean unpackFrames(byte[] packed, byte[] page) {
    ByteBuffer input = ByteBuffer.wrap(packed);
    int filled = 0;
    long frameEnd = 0;
    try {
      while (input.remaining() >= Integer.BYTES) {
        int length = input.getInt();
        if (filled == frameEnd) {
          frameEnd += length;
        } else if (length > 0 && length <= input.remaining()) {
          filled +=
              new Lz4Decompressor()
                  .decompress(packed, input.position(), length, page, filled, page.length - filled);
          input.position(input.position() + length);
        } else {
          return false;
        }
      }
    } catch (MalformedInputException e) {
      return false;
    }
    return !input.hasRemaining() && filled == page.length && filled == frameEnd;
  }
}
