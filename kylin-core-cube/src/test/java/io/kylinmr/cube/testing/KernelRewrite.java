package io.kylinmr.cube.testing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.rewrite.CuboidRewrite;
import io.kylinmr.cube.rewrite.SegmentUnion;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Drives the kernels of a merge as its job does. */
public final class KernelRewrite {
  private KernelRewrite() {}

  /**
   * Writes all of the union's files, and returns its blocks. The inputs are among {@code ready}.
   */
  public static List<Block> run(
      List<Segment> inputs,
      List<Segment> ready,
      Function<String, SegmentFiles> files,
      Function<Segment, List<Block>> blocks,
      CubeDefinition wanted,
      SegmentFiles made,
      Settings settings,
      long budget)
      throws IOException {
    SegmentUnion union = new SegmentUnion(inputs, files, made);
    union.mergeSnapshots(wanted, ready);
    union.mergeDictionaries();
    union.plan(settings);
    CellSchema schema = made.schema();
    List<Block> merged =
        KernelBuild.job(
            made,
            inputs.size(),
            budget,
            4096,
            (mapper, out) -> {
              Segment input = inputs.get(mapper);
              BlockCuber cuber = CuboidRewrite.cuber(files.apply(input.id()), schema, budget, out);
              // Storage keeps no more than these parts.
              blocks
                  .apply(input)
                  .forEach(block -> cuber.add(new Block(block.rowKey(), block.parts())));
              cuber.finish();
            });
    made.writeTotals(KernelBuild.totals(schema, merged));
    union.writeStatistics(made.totals());
    return merged;
  }

  /** The blocks of the rows that {@code made} keeps, if it keeps any. It writes their file too. */
  public static List<Block> keptRows(
      List<Segment> inputs,
      Function<String, SegmentFiles> files,
      CuboidReader storage,
      SegmentFiles made,
      RowWriter.Sizes sizes)
      throws IOException {
    List<Block> blocks = new ArrayList<>();
    CubeDefinition wanted = made.definition();
    if (wanted.keptRows() == null) {
      return blocks;
    }
    List<ColumnRef> columns = wanted.rowColumns();
    RowWriter writer = new RowWriter(wanted, columns, 0, 1 << 28, sizes, blocks::add);
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    for (Segment input : inputs) {
      SegmentFiles stored = files.apply(input.id());
      SegmentRows rows =
          SegmentRows.open(stored, stored.definition(), input.contents().table(), storage);
      for (RowBatches batches = new RowBatches(rows, columns, batch); batches.next(); ) {
        writer.add(batch);
      }
    }
    made.writeRowRuns(writer.finish());
    return blocks;
  }
}
