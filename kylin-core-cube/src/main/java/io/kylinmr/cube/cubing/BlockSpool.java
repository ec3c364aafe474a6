package io.kylinmr.cube.cubing;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.kylinmr.cube.block.Block;
import io.kylinmr.metadata.store.Checksums;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Sorts blocks through a scratch file. Only their keys stay in memory. */
final class BlockSpool implements Closeable {
  private record Entry(long position, int length, int checksum, long sourceRows) {}

  private final Path path;
  private final RandomAccessFile file;
  private final ListMultimap<byte[], Entry> entries =
      MultimapBuilder.<byte[]>treeKeys(Arrays::compareUnsigned).arrayListValues().build();
  private long end;

  BlockSpool(Path folder) throws IOException {
    path = Files.createTempFile(folder, "blocks", null);
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  void add(byte[] key, Block block, long sourceRows) {
    byte[] bytes = block.toBytes();
    try {
      file.seek(end);
      file.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    entries.put(key, new Entry(end, bytes.length, Checksums.of(bytes), sourceRows));
    end += bytes.length;
  }

  /** Gives out every block in the order of the keys, and is then empty. */
  void drain(BlockSink sink) {

    for (Entry entry : entries.values()) {
      byte[] bytes = new byte[entry.length()];
      try {
        file.seek(entry.position());
        file.readFully(bytes);
        if (Checksums.of(bytes) != entry.checksum()) {
          throw new IOException("wrong checksum");
        }
      } catch (IOException e) {
        throw new UncheckedIOException(
            new IOException("Cannot read the scratch file %s back (%s)".formatted(path, e)));
      }
      sink.accept(Block.fromBytes(bytes), entry.sourceRows());
    }
    entries.clear();
    end = 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
    Files.deleteIfExists(path);
  }
}
