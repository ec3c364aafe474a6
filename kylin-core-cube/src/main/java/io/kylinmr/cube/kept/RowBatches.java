package io.kylinmr.cube.kept;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Goes through stored rows a batch at a time, and holds one row group. */
public final class RowBatches {
  /** Row groups in turn. */
  @FunctionalInterface
  public interface Groups {
    /** The next one's chunks, of which there is at least one; or null after the last. */
    @Nullable List<Chunk> next() throws IOException;
  }

  /** Blocks in storage order. */
  @FunctionalInterface
  public interface Scan {
    @Nullable Block next() throws IOException;
  }

  private final Groups groups;
  private final RowBatch into;
  private List<Chunk> chunks = List.of();
  private int left;

  /** It fills {@code into} with the columns of the groups. */
  public RowBatches(Groups groups, RowBatch into) {
    this.groups = groups;
    this.into = into;
  }

  public RowBatches(SegmentRows rows, List<ColumnRef> wanted, RowBatch into) throws IOException {
    this(groupsOf(rows, wanted), into);
  }

  private static Groups groupsOf(SegmentRows rows, List<ColumnRef> wanted) throws IOException {
    List<ColumnIndex> columns = new ArrayList<>();
    for (ColumnRef column : wanted) {
      columns.add(rows.index(column));
    }
    Iterator<Integer> groups = IntStream.range(0, rows.groupCount()).iterator();
    return () -> {
      if (!groups.hasNext()) {
        return null;
      }
      int group = groups.next();
      return rows.read(columns.stream().map(it -> new SegmentRows.Part(it, group)).toList());
    };
  }

  /**
   * The groups in some blocks of a stored segment: all those of one run, which it holds as they are
   * stored, or any of a base cuboid that has RAW cells.
   */
  public static Groups inBlocks(SegmentFiles files, Block first, Scan rest, List<ColumnRef> wanted)
      throws IOException {
    if (!RowRun.holdsRows(first.location())) {
      CellSchema schema = files.schema();
      Queue<Block> waiting = new ArrayDeque<>(List.of(first));
      return () -> {
        Block block = waiting.isEmpty() ? rest.next() : waiting.remove();
        return block == null
            ? null
            : wanted.stream().map(new RawCells(schema, block)::chunk).toList();
      };
    }
    Map<byte[], Block> blocks = new TreeMap<>(Arrays::compareUnsigned);
    for (Block block = first; block != null; block = rest.next()) {
      blocks.put(block.rowKey(), block);
    }
    RowRun run =
        requireNonNull(
            Iterables.find(files.rowRuns(), it -> it.location().equals(first.location())));
    run.checkWhole(blocks.values().stream().mapToLong(Block::byteCount).sum());
    return groupsOf(
        new RunRows(
            files.definition().rowColumns(),
            List.of(run),
            keys -> keys.stream().map(blocks::get).toList()),
        wanted);
  }

  /** Fills the batch again. False after the last rows. */
  public boolean next() throws IOException {
    if (left == 0) {
      List<Chunk> next = groups.next();
      if (next == null) {
        return false;
      }
      chunks = next;
      left = chunks.get(0).rows();
    }
    int count = Math.min(left, RowBatch.CAPACITY);
    for (int column = 0; column < chunks.size(); column++) {
      chunks.get(column).copyTo(chunks.get(0).rows() - left, count, into.column(column));
    }
    into.setSize(count);
    left -= count;
    return true;
  }

  /** The rows that the batch now has. */
  public int size() {
    return into.size();
  }
}
