package io.kylinmr.cube.block;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Bytes;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A block as storage holds it: a row key, a summary, the cells' keys, and a part for each measure
 * group.
 */
public final class Block {
  static final int VERSION = 1;

  /** That of a summary which ends in filters. */
  static final int FILTERED_VERSION = 2;

  private final byte[] rowKey;
  private final List<byte[]> parts;
  private final @Nullable Supplier<Block> unabridged;

  /** {@code parts} has the summary, the keys, then the measure groups. */
  public Block(byte[] rowKey, List<byte[]> parts) {
    this(rowKey, parts, null);
  }

  Block(byte[] rowKey, List<byte[]> parts, @Nullable Supplier<Block> unabridged) {
    this.rowKey = rowKey;
    this.parts = parts;
    this.unabridged = unabridged;
  }

  public static Block fromBytes(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    return new Block(
        in.readBytes(),
        IntStream.range(0, in.readCount()).mapToObj(part -> in.readBytes()).toList(),
        in.readFlag() ? Suppliers.ofInstance(fromBytes(in.readBytes())) : null);
  }

  /** A block of kept rows. It has no cells and no measures, and these bytes in place of keys. */
  public static Block ofContent(byte[] rowKey, byte[] content) {
    byte[] part = Bytes.concat(new byte[] {VERSION}, content);
    byte[] summary = BlockSummary.write(0, List.of(part), new long[0], List.of());
    return new Block(rowKey, List.of(summary, part));
  }

  /** Reads what {@link #ofContent} was given. */
  public ByteReader content() {
    return open(keys());
  }

  /** The whole block as one value, for the shuffle and for working files. */
  public byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    out.writeBytes(rowKey);
    out.writeVarint(parts.size());
    parts.forEach(out::writeBytes);
    out.writeFlag(unabridged != null);
    if (unabridged != null) {
      out.writeBytes(unabridged.get().toBytes());
    }
    return out.drain();
  }

  /** The block before its TOP_N lists were trimmed for storage. Only working files keep that. */
  public Block unabridged() {
    return unabridged == null ? this : unabridged.get();
  }

  /** The block as storage keeps it, without the untrimmed copy. */
  public Block abridged() {
    return new Block(rowKey, parts);
  }

  public CuboidShard location() {
    return CuboidShard.of(rowKey);
  }

  public byte[] rowKey() {
    return rowKey;
  }

  public List<byte[]> parts() {
    return parts;
  }

  public BlockSummary summary() {
    return new BlockSummary(rowKey, parts.get(0));
  }

  public byte[] keys() {
    return parts.get(1);
  }

  public List<byte[]> measureGroups() {
    return parts.subList(2, parts.size());
  }

  public int cellCount() {
    return summary().cells();
  }

  public int byteCount() {
    return rowKey.length + parts.stream().mapToInt(part -> part.length).sum();
  }

  /**
   * Refuses a part that another release wrote. {@code source} says in errors where it came from.
   */
  public static void checkVersion(byte[] part, Supplier<String> source) throws IOException {
    int found = new ByteReader(part).readCount();
    if (found != VERSION && found != FILTERED_VERSION) {
      Json.checkVersion(source.get(), found, FILTERED_VERSION);
    }
  }

  /** A reader of one part, past its version. */
  static ByteReader open(byte[] part) {
    ByteReader in = new ByteReader(part);
    try {
      checkVersion(part, () -> "A block of cells in a working file or a backup");
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    in.readCount();
    return in;
  }
}
