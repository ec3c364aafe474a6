package io.kylinmr.cube.kept;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.measure.ExtendedColumnValue;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows in a block of the base cuboid, as releases up to 0.2.0 stored them for RAW measures. A
 * cell has a value of each such measure for each of its rows, and the same place is the same row.
 */
final class RawCells {
  private final CellSchema schema;
  private final Cells cells;
  private final int[] counts;
  private final int rows;

  RawCells(CellSchema schema, Block block) {
    this.schema = schema;
    cells = new BlockCodec(schema).decode(block);
    counts = new int[cells.size()];
    Arrays.setAll(counts, cell -> Math.toIntExact(schema.countRows(cells, cell, cell + 1)));
    rows = Arrays.stream(counts).sum();
  }

  int rows() {
    return rows;
  }

  /** One of the definition's {@link CubeDefinition#rowColumns}, as any version declares it. */
  Chunk chunk(ColumnRef wanted) {
    CubeDefinition definition = schema.definition();
    ColumnRef column = requireNonNull(Iterables.find(definition.rowColumns(), wanted::isNamedAs));
    int position = definition.positionOf(column);
    int raw = position >= 0 ? -1 : measureOf(column, Measure.Kind.RAW, 0);
    KeySchema key = schema.key(definition.cuboids().base());
    int[] fields = key.fieldsOf(List.of(column));
    ColumnVector values = new ColumnVector(column.type(), rows);
    int row = 0;
    for (int cell = 0; cell < counts.length; cell++) {
      long[] id = new long[fields.length];
      for (int i = 0; i < id.length; i++) {
        id[i] = key.layout().field(cells.keys(), fields[i], cell);
      }
      for (int nth = 0; nth < counts[cell]; nth++, row++) {
        if (position >= 0) {
          schema.codecs().get(position).decode(id, values, row);
        } else if (raw >= 0) {
          values.set(row, ((List<?>) requireNonNull(cells.measure(raw).get(cell))).get(nth));
        } else {
          values.set(row, extended(column, cell));
        }
      }
    }
    return Chunk.of(values, rows);
  }

  private @Nullable Object extended(ColumnRef column, int cell) {
    MeasureColumn measure = cells.measure(measureOf(column, Measure.Kind.EXTENDED_COLUMN, 1));
    ExtendedColumnValue held = (ExtendedColumnValue) requireNonNull(measure.get(cell));
    if (!held.single()) {
      throw new InvalidInputException(
          "The extended column %s has several values in one cell of a segment that an earlier release built, so it is not known for each row. Refresh that segment."
              .formatted(column));
    }
    return held.value();
  }

  private int measureOf(ColumnRef column, Measure.Kind kind, int parameter) {
    return Iterables.indexOf(
        schema.definition().measures(),
        measure -> measure.kind() == kind && measure.columns().get(parameter).equals(column));
  }
}
