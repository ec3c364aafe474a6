package io.kylinmr.cube.cell;

import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key of some columns: a cuboid's, or the one that a TOP_N groups by. */
public final class KeySchema {
  /** A key column of one segment, and where the flat table's batches have it. */
  public record Part(ColumnRef column, int flatIndex, ColumnCodec codec) {}

  private final List<Part> parts;
  private final List<ColumnRef> columns;
  private final int[] firstField;
  private final KeyLayout layout;

  public KeySchema(List<Part> parts) {
    this.parts = parts;
    columns = parts.stream().map(Part::column).toList();
    IntArrayList bits = new IntArrayList();
    firstField = new int[parts.size() + 1];
    for (int i = 0; i < parts.size(); i++) {
      bits.addElements(bits.size(), parts.get(i).codec().fieldBits());
      firstField[i + 1] = bits.size();
    }
    layout = new KeyLayout(bits.toIntArray());
  }

  public KeyLayout layout() {
    return layout;
  }

  List<Part> parts() {
    return parts;
  }

  public List<ColumnRef> columns() {
    return columns;
  }

  /** The fields of those of these columns that the key has. */
  public int[] fieldsOf(List<ColumnRef> wanted) {
    int[] fields = new int[layout.fieldCount()];
    int count = 0;
    for (int i = 0; i < columns.size(); i++) {
      if (wanted.contains(columns.get(i))) {
        for (int field = firstField[i]; field < firstField[i + 1]; field++) {
          fields[count++] = field;
        }
      }
    }
    return Arrays.copyOf(fields, count);
  }

  public long[][] encode(RowBatch rows) {
    List<long[]> fields = new ArrayList<>();
    for (Part part : parts) {
      fields.addAll(Arrays.asList(part.codec().encode(rows.column(part.flatIndex()), rows.size())));
    }
    return layout.pack(fields, rows.size());
  }

  /**
   * The same cells, keyed by {@code subset}, whose columns are among these and in the same order.
   */
  public Cells project(Cells cells, KeySchema subset) {
    return cells.withKeys(subset.layout.project(layout, cells.keys(), fieldsOf(subset.columns())));
  }

  public List<@Nullable Object> decode(long[][] keys, int cell) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      long[] fields =
          IntStream.range(firstField[i], firstField[i + 1])
              .mapToLong(field -> layout.field(keys, field, cell))
              .toArray();
      values.add(parts.get(i).codec().decode(fields));
    }
    return values;
  }
}
