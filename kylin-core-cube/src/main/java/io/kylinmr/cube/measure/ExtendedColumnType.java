package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.NullableValues;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * EXTENDED_COLUMN: the one value that all of a cell's rows have, whatever its length.
 *
 * <pre>
 * stored = bytes of a bit set of the cells that have several values, then the
 *          {@link NullableValues}, with NULL for those cells
 * </pre>
 */
record ExtendedColumnType(Argument argument) implements MeasureType {
  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    return new ExtendedColumn(
        new BitSet(), NullableValues.of(argument.values().apply(rows), rows.size()));
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return new ExtendedColumn(
        BitSet.valueOf(in.readBytes()), NullableValues.read(argument.type(), in));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return argument.estimateValueBytes();
  }

  private record ExtendedColumn(BitSet several, NullableValues values) implements MeasureColumn {
    @Override
    public MeasureColumn aggregate(int[] groups, int groupCount) {
      int[] members = new int[groupCount];
      Arrays.fill(members, -1);
      BitSet mixed = new BitSet();
      for (int cell = 0; cell < groups.length; cell++) {
        int earlier = members[groups[cell]];
        if (several.get(cell) || (earlier >= 0 && values.compare(earlier, cell) != 0)) {
          mixed.set(groups[cell]);
        }
        members[groups[cell]] = cell;
      }
      mixed.stream().forEach(group -> members[group] = -1);
      return new ExtendedColumn(mixed, values.select(members));
    }

    @Override
    public MeasureColumn slice(int from, int to) {
      return new ExtendedColumn(several.get(from, to), values.slice(from, to));
    }

    @Override
    public MeasureColumn select(int[] cells) {
      BitSet selected = new BitSet();
      IntStream.range(0, cells.length).filter(i -> several.get(cells[i])).forEach(selected::set);
      return new ExtendedColumn(selected, values.select(cells));
    }

    @Override
    public MeasureColumn concat(List<MeasureColumn> parts) {
      List<ExtendedColumn> columns = parts.stream().map(ExtendedColumn.class::cast).toList();
      BitSet all = new BitSet();
      int cells = 0;
      for (ExtendedColumn column : columns) {
        int first = cells;
        column.several.stream().forEach(cell -> all.set(first + cell));
        cells += column.values.size();
      }
      return new ExtendedColumn(
          all, NullableValues.concat(columns.stream().map(ExtendedColumn::values).toList()));
    }

    @Override
    public long memoryBytes(int from, int to) {
      return values.memoryBytes(from, to);
    }

    @Override
    public void write(int from, int to, ByteWriter out) {
      out.writeBytes(several.get(from, to).toByteArray());
      values.slice(from, to).write(out);
    }

    @Override
    public Object get(int cell) {
      return new ExtendedColumnValue(values.get(cell), !several.get(cell));
    }
  }
}
