package io.kylinmr.advisor.estimate;

import com.google.common.math.DoubleMath;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Sizes kept rows, by storing each column of a sample with the build's own writer. */
final class KeptRowSizes {
  private final RowSample sample;
  private final Map<ColumnRef, Double> columns = new HashMap<>();

  KeptRowSizes(RowSample sample) {
    this.sample = sample;
  }

  /** 0 for a cube that keeps none. */
  double bytesOf(CubeDefinition cube) {
    KeptRows kept = cube.keptRows();
    if (kept == null || sample.size() == 0) {
      return 0;
    }
    ToDoubleFunction<ColumnRef> alone = it -> columns.computeIfAbsent(it, same -> store(cube, it));
    // The columns that rows are sorted by take next to nothing, up to what a row's place can tell.
    double runRows = Math.min(sample.sourceRows(), RowWriter.Sizes.DEFAULT.runRows());
    double mostSaved = sample.sourceRows() * Math.max(0, DoubleMath.log2(runRows) - 2) / Byte.SIZE;
    return kept.columns().stream().mapToDouble(alone).sum()
        - Math.min(mostSaved, 0.9 * kept.sortedBy().stream().mapToDouble(alone).sum());
  }

  private double store(CubeDefinition cube, ColumnRef column) {
    List<ColumnRef> only = List.of(column);
    List<Block> blocks = new ArrayList<>();
    RowWriter writer =
        new RowWriter(
            cube.keeping(new KeptRows(only, List.of(), List.of())),
            only,
            0,
            Long.MAX_VALUE,
            RowWriter.Sizes.DEFAULT,
            blocks::add);
    try {
      for (RowBatch batch : sample.batches(only)) {
        writer.add(batch);
      }
      double scale = sample.sourceRows() / sample.size();
      double all = (double) RowRun.bytesOf(writer.finish());
      // The index has the dictionary, which grows with the values and not with the rows.
      double index = blocks.get(RowRun.INDEX_SLOT).byteCount();
      double runs = Math.ceil(sample.sourceRows() / RowWriter.Sizes.DEFAULT.runRows());
      double values = sample.cardinality(column) / sample.seen(only);
      return (all - index) * scale + index * Math.min(scale, runs * values);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
