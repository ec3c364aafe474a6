package io.kylinmr.service.backup;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.metadata.store.Json;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A segment's blocks, one after the other. Numbers are four bytes, big-endian.
 *
 * <pre>
 * the format's version
 * for each block: the count of its parts, then its row key and each part, as a length and bytes
 * 0
 * </pre>
 */
final class BlockStream {
  private static final int VERSION = 1;

  private BlockStream() {}

  /** Returns the count of the blocks' cells. */
  static long write(CuboidReader.Blocks blocks, OutputStream file) throws IOException {
    DataOutputStream out = new DataOutputStream(file);
    out.writeInt(VERSION);
    long cells = 0;
    for (Block block = blocks.next(); block != null; block = blocks.next()) {
      out.writeInt(block.parts().size());
      for (byte[] bytes : Iterables.concat(List.of(block.rowKey()), block.parts())) {
        out.writeInt(bytes.length);
        out.write(bytes);
      }
      cells += block.cellCount();
    }
    out.writeInt(0);
    return cells;
  }

  /** {@code source} names the file in errors. It stays the caller's to close. */
  static CuboidReader.Blocks read(InputStream file, String source) throws IOException {
    DataInputStream in = new DataInputStream(file);
    Json.checkVersion(source, in.readInt(), VERSION);
    return new CuboidReader.Blocks() {
      @Override
      public @Nullable Block next() throws IOException {
        int count = in.readInt();
        if (count == 0) {
          return null;
        }
        byte[] rowKey = in.readNBytes(in.readInt());
        List<byte[]> parts = new ArrayList<>();
        while (parts.size() < count) {
          parts.add(in.readNBytes(in.readInt()));
        }
        return new Block(rowKey, parts);
      }

      @Override
      public void close() {}
    };
  }
}
