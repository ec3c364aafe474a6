package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.NullableValues;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** RAW: every source row's value, in the base cuboid. */
record RawType(String measure, Argument argument) implements MeasureType {
  /** A cell is never split, so a task, an HBase row and a query must each hold all of it. */
  private static final int MAX_CELL_MB = 32;

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    return new RawColumn(
        IntStream.rangeClosed(0, rows.size()).toArray(),
        NullableValues.of(argument.values().apply(rows), rows.size()));
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return new RawColumn(Offsets.read(in, cells), NullableValues.read(argument.type(), in));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return rowsPerCell * argument.estimateValueBytes();
  }

  private void checkCell(long bytes, int rows) {
    if (bytes > MAX_CELL_MB << 20) {
      throw new InvalidInputException(
          ("Measure %s keeps every value of %s, but %d or more rows have the same dimensions, and their values"
                  + " take more than %d MB. Add a dimension that tells those rows apart, or remove the measure.")
              .formatted(measure, argument.label(), rows, MAX_CELL_MB));
    }
  }

  static Cells withRowsSorted(Cells cells) {
    List<RawColumn> raw =
        cells.measures().stream()
            .filter(RawColumn.class::isInstance)
            .map(RawColumn.class::cast)
            .toList();
    if (raw.isEmpty()) {
      return cells;
    }
    int[] order = rowOrder(raw);
    return new Cells(
        cells.keys(),
        cells.measures().stream()
            .map(measure -> measure instanceof RawColumn column ? column.inOrder(order) : measure)
            .toList());
  }

  /** The entries of these columns, with each cell's rows sorted by their values in all of them. */
  private static int[] rowOrder(List<RawColumn> columns) {
    int[] offsets = columns.get(0).offsets;
    int[] order = IntStream.range(0, offsets[offsets.length - 1]).toArray();
    IntComparator byValues =
        (left, right) -> {
          int result = 0;
          for (int i = 0; result == 0 && i < columns.size(); i++) {
            result = columns.get(i).values.compare(left, right);
          }
          return result;
        };
    for (int cell = 0; cell + 1 < offsets.length; cell++) {
      IntArrays.quickSort(order, offsets[cell], offsets[cell + 1], byValues);
    }
    return order;
  }

  /**
   * Each cell's values, one for each of its source rows. Every operation moves the values of all of
   * a cube's RAW measures alike, so the same position in each is always the same row.
   *
   * <pre>
   * stored = packed row counts, then the {@link NullableValues}
   * </pre>
   */
  private final class RawColumn implements MeasureColumn {

    private final int[] offsets;
    private final NullableValues values;

    RawColumn(int[] offsets, NullableValues values) {

      this.offsets = offsets;
      this.values = values;
    }

    RawColumn inOrder(int[] order) {
      return new RawColumn(offsets, values.select(order));
    }

    @Override
    public void write(int from, int to, ByteWriter out) {
      Offsets.write(offsets, from, to, out);
      values.slice(offsets[from], offsets[to]).write(out);
    }

    @Override
    public MeasureColumn aggregate(int[] groups, int groupCount) {
      int[] starts = Offsets.regroup(offsets, groups, groupCount);
      NullableValues pooled = values.select(Offsets.entriesByGroup(offsets, groups, starts));
      for (int group = 0; group < groupCount; group++) {
        checkCell(
            pooled.memoryBytes(starts[group], starts[group + 1]),
            starts[group + 1] - starts[group]);
      }
      return new RawColumn(starts, pooled);
    }

    @Override
    public MeasureColumn slice(int from, int to) {
      return new RawColumn(
          Offsets.slice(offsets, from, to), values.slice(offsets[from], offsets[to]));
    }

    @Override
    public MeasureColumn select(int[] cells) {
      return new RawColumn(
          Offsets.select(offsets, cells), values.select(Offsets.entriesOf(offsets, cells)));
    }

    @Override
    public MeasureColumn concat(List<MeasureColumn> parts) {
      List<RawColumn> columns = parts.stream().map(RawColumn.class::cast).toList();
      return new RawColumn(
          Offsets.concat(columns.stream().map(column -> column.offsets).toList()),
          NullableValues.concat(columns.stream().map(column -> column.values).toList()));
    }

    @Override
    public long memoryBytes(int from, int to) {
      return (long) Integer.BYTES * (to - from) + values.memoryBytes(offsets[from], offsets[to]);
    }

    /** A list that boxes each value when it is asked for. */
    @Override
    public Object get(int cell) {
      return new AbstractList<@Nullable Object>() {
        @Override
        public @Nullable Object get(int row) {
          return values.get(offsets[cell] + Objects.checkIndex(row, size()));
        }

        @Override
        public int size() {
          return offsets[cell + 1] - offsets[cell];
        }
      };
    }
  }
}
