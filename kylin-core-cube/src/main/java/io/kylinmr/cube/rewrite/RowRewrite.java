package io.kylinmr.cube.rewrite;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes a new segment's rows of those that a stored one keeps. */
public final class RowRewrite {
  private final RowOrigins origins;
  private final RowLookups lookups;
  private final RowBatches stored;
  private final RowBatch into;
  private final RowBatch inputs;
  private final ComputedColumns computed;
  private final Map<ColumnRef, ColumnVector> vectors = new HashMap<>();
  private final int[] found = new int[RowBatch.CAPACITY];

  /**
   * Fills {@code into}, which has the wanted columns of {@code origins}.
   *
   * @param groups have the columns that it reads
   */
  public RowRewrite(
      RowOrigins origins, RowLookups lookups, RowBatches.Groups groups, RowBatch into) {
    this.origins = origins;
    this.lookups = lookups;
    this.into = into;
    for (int column = 0; column < into.columnCount(); column++) {
      vectors.put(origins.wanted().get(column), into.column(column));
    }
    inputs = RowBatch.of(vectorsOf(ColumnRef.inputsOf(origins.computed())));
    computed = new ComputedColumns(origins.computed());
    stored = new RowBatches(groups, RowBatch.of(vectorsOf(origins.read())));
  }

  private List<ColumnVector> vectorsOf(List<ColumnRef> columns) {
    return columns.stream().map(this::vectorOf).toList();
  }

  private ColumnVector vectorOf(ColumnRef column) {
    return vectors.computeIfAbsent(column, it -> new ColumnVector(it.type(), RowBatch.CAPACITY));
  }

  /** Fills the batch again. False after the last rows. */
  public boolean next() throws IOException {
    if (!stored.next()) {
      return false;
    }
    int rows = stored.size();
    for (Join join : origins.joins()) {
      RowLookups.Indexed lookup = requireNonNull(lookups.byAlias().get(join.alias()));
      lookup.index().find(vectorsOf(join.foreignKey()), rows, found);
      if (join.type() == Join.Type.INNER && Arrays.stream(found, 0, rows).anyMatch(it -> it < 0)) {
        throw new InvalidInputException(
            "Some kept rows no longer have a match in %s, which has changed since they were built. Refresh the range."
                .formatted(join.alias()));
      }
      for (ColumnRef column : origins.columnsOf(join)) {
        Snapshot snapshot = lookup.rows();
        snapshot.copyTo(snapshot.positionOf(column.name()), found, rows, vectorOf(column));
      }
    }
    inputs.setSize(rows);
    RowBatch values = computed.of(inputs);
    for (int column = 0; column < values.columnCount(); column++) {
      values.column(column).copyTo(vectorOf(origins.computed().get(column)));
    }
    into.setSize(rows);
    return true;
  }
}
