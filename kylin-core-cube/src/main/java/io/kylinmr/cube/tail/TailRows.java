package io.kylinmr.cube.tail;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows that a segment of the tail keeps, in a stored segment's blocks, by their row keys. */
record TailRows(List<RowRun> runs, Map<ByteBuffer, Block> blocks) {
  static final TailRows NONE = new TailRows(List.of(), Map.of());

  private static final int BYTES_PER_BLOCK = 250;
  private static final long RUN_BYTES = 4 << 20;

  /** Collects rows, of a cube that keeps some. */
  static final class Writer {
    private final Map<ByteBuffer, Block> blocks = new HashMap<>();
    private final RowWriter writer;

    Writer(TailRecipe recipe, List<ColumnRef> given) {
      writer =
          new RowWriter(
              recipe.definition(),
              given,
              recipe.nextRowWriter(),
              RUN_BYTES,
              RowWriter.Sizes.DEFAULT,
              block -> blocks.put(ByteBuffer.wrap(block.rowKey()), block));
    }

    void add(RowBatch rows) throws IOException {
      writer.add(rows);
    }

    TailRows finish() throws IOException {
      return new TailRows(writer.finish(), blocks);
    }
  }

  /** Parts of less than a row group are sorted together. Larger ones would gain little. */
  static TailRows merged(TailRecipe recipe, List<TailRows> parts) throws IOException {
    List<ColumnRef> columns = recipe.definition().rowColumns();
    if (columns.isEmpty()) {
      return NONE;
    }
    Writer small = new Writer(recipe, columns);
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    List<RowRun> runs = new ArrayList<>();
    Map<ByteBuffer, Block> blocks = new HashMap<>();
    for (TailRows part : parts) {
      if (part.runs.stream().mapToLong(RowRun::rows).sum() >= RowWriter.Sizes.DEFAULT.groupRows()) {
        runs.addAll(part.runs);
        blocks.putAll(part.blocks);
      } else {
        RowBatches rows = new RowBatches(part.open(columns), columns, batch);
        while (rows.next()) {
          small.add(batch);
        }
      }
    }
    TailRows rest = small.finish();
    runs.addAll(rest.runs);
    blocks.putAll(rest.blocks);
    return new TailRows(runs, blocks);
  }

  SegmentRows open(List<ColumnRef> columns) {
    return SegmentRows.inMemory(
        columns, runs, key -> requireNonNull(blocks.get(ByteBuffer.wrap(key))));
  }

  long memoryBytes() {
    return RowRun.bytesOf(runs) + (long) BYTES_PER_BLOCK * blocks.size();
  }
}
