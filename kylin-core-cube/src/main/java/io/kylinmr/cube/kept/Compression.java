package io.kylinmr.cube.kept;

import com.github.luben.zstd.Zstd;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.DataType;

/**
 * Zstandard, where it pays.
 *
 * <pre>
 * stored = the count of the bytes, then a count and bytes: a frame, or else the bytes themselves
 * </pre>
 */
final class Compression {
  private static final int LEVEL = 1;

  private Compression() {}

  static void write(byte[] bytes, int length, ByteWriter out) {
    byte[] frame = new byte[(int) Zstd.compressBound(length)];
    int size = (int) Zstd.compressByteArray(frame, 0, frame.length, bytes, 0, length, LEVEL);
    out.writeVarint(length);
    // A small gain is not worth the time that every reader would pay for it.
    if (size < length - length / 32) {
      out.writeBytes(frame, 0, size);
    } else {
      out.writeBytes(bytes, 0, length);
    }
  }

  static byte[] read(ByteReader in) {
    int length = in.readCount();
    byte[] stored = in.readBytes();
    return stored.length == length ? stored : Zstd.decompress(stored, length);
  }

  static void write(ValueList values, ByteWriter out) {
    ByteWriter plain = new ByteWriter();
    values.write(plain);
    byte[] bytes = plain.drain();
    write(bytes, bytes.length, out);
  }

  static ValueList readValues(DataType type, ByteReader in) {
    return ValueList.read(type, new ByteReader(read(in)));
  }
}
