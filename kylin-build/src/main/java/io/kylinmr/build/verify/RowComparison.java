package io.kylinmr.build.verify;

import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Compares kept rows with the source's, whatever their order, by adding up a hash of each value and
 * of each row.
 */
final class RowComparison {
  private final List<ColumnRef> columns;
  private final long[] values = new long[RowBatch.CAPACITY];
  private final long[] rows = new long[RowBatch.CAPACITY];

  /** For each column, then for whole rows: the sum of the kept ones less that of the source's. */
  private final long[] sums;

  private long keptRows;
  private long sourceRows;

  RowComparison(List<ColumnRef> columns) {
    this.columns = columns;
    sums = new long[columns.size() + 1];
  }

  void addKept(SegmentRows kept) throws IOException, InterruptedException {
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    for (RowBatches batches = new RowBatches(kept, columns, batch); batches.next(); ) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      add(batch, columns, 1);
      keptRows += batch.size();
    }
  }

  /** The batch has the columns {@code given}. */
  void addSource(RowBatch batch, List<ColumnRef> given) {
    add(batch, given, -1);
    sourceRows += batch.size();
  }

  private void add(RowBatch batch, List<ColumnRef> given, int sign) {
    Arrays.fill(rows, 0);
    for (int column = 0; column < columns.size(); column++) {
      ColumnVector vector = batch.column(given.indexOf(columns.get(column)));
      Fingerprints.of(vector, batch.size(), values);
      for (int row = 0; row < batch.size(); row++) {
        long hash = vector.nulls()[row] ? 1 : Fingerprints.mix(values[row]);
        sums[column] += sign * hash;
        rows[row] = Fingerprints.mix(rows[row] + hash);
      }
    }
    sums[columns.size()] += sign * Arrays.stream(rows, 0, batch.size()).sum();
  }

  void report(Findings findings) {
    List<ColumnRef> differing =
        IntStream.range(0, columns.size())
            .filter(i -> sums[i] != 0)
            .mapToObj(columns::get)
            .toList();
    if (keptRows != sourceRows) {
      findings.differ(
          () ->
              "The segment keeps %d rows, but the source has %d.".formatted(keptRows, sourceRows));
    } else if (!differing.isEmpty()) {
      for (ColumnRef column : differing) {
        findings.differ(
            () -> "The kept rows have other values of %s than the source.".formatted(column));
      }
    } else if (sums[columns.size()] != 0) {
      findings.differ(() -> "The kept rows have the source's values, but in other combinations.");
    }
  }
}
