package io.kylinmr.cube.tail;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockCutter;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Checksums;
import io.kylinmr.metadata.store.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * A live tail on its way to the job that stores it. The file has a {@link Summary}, a dictionary
 * for each key column that has one, the base cuboid's blocks, and those of the kept rows. Each
 * follows its length and its checksum, which are four bytes, big-endian.
 */
public final class TailFile implements Closeable {
  private static final Json<Summary> SUMMARY = new Json<>("tail", 1, Summary.class);
  private static final int CELLS_PER_BLOCK = 2048;

  /** {@code definition} is the fingerprint of the one that the messages were cubed by. */
  public record Summary(
      String definition,
      TailCounts counts,
      LookupTrace lookups,
      List<ColumnDomain> domains,
      List<RowRun> runs,
      int cellBlocks,
      int rowBlocks) {}

  private final DataInputStream in;
  private final String source;

  /** {@code source} names the file in errors. Call one method, once. */
  public TailFile(InputStream file, String source) {
    in = new DataInputStream(new BufferedInputStream(file));
    this.source = source;
  }

  /** The chain must have a segment. */
  public static void write(TailChain chain, OutputStream file) throws IOException {
    TailSegment tail = TailSegment.merged(chain.segments());
    CellSchema schema = tail.schema();
    List<byte[]> cells = new ArrayList<>();
    Cells base = tail.base();
    if (base != null) {
      new BlockCutter(new BlockCodec(schema), CELLS_PER_BLOCK, false)
          .cut(
              new CuboidShard(0, schema.definition().cuboids().base()),
              base,
              0,
              base.size(),
              (block, from, to) -> cells.add(block.toBytes()));
    }
    Summary summary =
        new Summary(
            tail.recipe().fingerprint(),
            tail.counts(),
            tail.recipe().lookups(),
            schema.codecs().stream().map(ColumnCodec::domain).toList(),
            tail.rows().runs().stream().sorted(Comparator.comparingLong(RowRun::id)).toList(),
            cells.size(),
            tail.rows().blocks().size());

    DataOutputStream out = new DataOutputStream(file);
    put(SUMMARY.write(summary).getBytes(UTF_8), out);
    for (ColumnCodec codec : schema.codecs()) {
      if (codec instanceof DictionaryCodec listed) {
        ByteArrayOutputStream dictionary = new ByteArrayOutputStream();
        listed.dictionary().get().writeTo(dictionary);
        put(dictionary.toByteArray(), out);
      }
    }
    for (byte[] block : cells) {
      put(block, out);
    }
    for (Block block : tail.rows().blocks().values()) {
      put(block.toBytes(), out);
    }
  }

  private static void put(byte[] part, DataOutputStream out) throws IOException {
    out.writeInt(part.length);
    out.writeInt(Checksums.of(part));
    out.write(part);
  }

  public Summary summary() throws IOException {
    return SUMMARY.read(new String(next(), UTF_8), source);
  }

  /** Writes its columns and its list of runs into a segment that has the same definition. */
  public TailBlocks unpackInto(SegmentFiles files) throws IOException {
    Summary summary = summary();
    files.writeColumns(
        column -> {
          ColumnDomain domain = summary.domains().get(column);
          byte[] dictionary = domain.form() == ColumnDomain.Form.DICTIONARY ? next() : new byte[0];
          return new ColumnValues(domain, out -> out.write(dictionary));
        });
    CellSchema schema = files.schema();
    if (schema.definition().keptRows() != null) {
      files.writeRowRuns(summary.runs());
    }

    BlockCodec codec = new BlockCodec(schema);
    List<Cells> cells = new ArrayList<>();
    while (cells.size() < summary.cellBlocks()) {
      cells.add(codec.decode(Block.fromBytes(next())));
    }
    List<Block> rows = new ArrayList<>();
    while (rows.size() < summary.rowBlocks()) {
      rows.add(Block.fromBytes(next()));
    }
    rows.sort(Comparator.comparing(Block::rowKey, Arrays::compareUnsigned));
    return new TailBlocks(schema, cells.isEmpty() ? null : Cells.concat(cells), rows);
  }

  private byte[] next() throws IOException {
    try {
      int length = in.readInt();
      int checksum = in.readInt();
      byte[] part = in.readNBytes(Math.max(0, length));
      if (Checksums.of(part) != checksum) {
        throw new EOFException("wrong checksum");
      }
      return part;
    } catch (EOFException e) {
      throw new InvalidInputException(source + " is damaged. Resume the job to make it again.", e);
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
