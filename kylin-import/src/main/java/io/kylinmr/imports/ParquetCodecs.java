package io.kylinmr.imports;

import io.kylinmr.source.files.parquet.PageCodecs;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.CompressionCodec;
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
        PageCodecs.unpack(CompressionCodec.LZ4, ByteBuffer.wrap(input), page, 0, size);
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
}
