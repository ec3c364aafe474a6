package io.kylinmr.cube.cell;

import io.kylinmr.dict.bytes.ByteWriter;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One measure's state in a run of cells. It never changes. */
public interface MeasureColumn {
  /** Combines cell i into cell {@code groups[i]} of a new column. Every group gets some cell. */
  MeasureColumn aggregate(int[] groups, int groupCount);

  MeasureColumn slice(int from, int to);

  /** These cells, in this order. */
  MeasureColumn select(int[] cells);

  /** The cells of all these columns in turn. They are of this column's own measure. */
  MeasureColumn concat(List<MeasureColumn> parts);

  long memoryBytes(int from, int to);

  void write(int from, int to, ByteWriter out);

  /**
   * Checks totals that nothing more will be added to. Partial ones may pass the type's range.
   *
   * @throws InvalidInputException if one does not fit the measure's type
   */
  default void checkFinal(int from, int to) {}

  /** These cells trimmed for storage, or empty if storage keeps them whole. Only TOP_N trims. */
  default Optional<MeasureColumn> abridge(int from, int to) {
    return Optional.empty();
  }

  /** Whether two cells of one segment are equal, but for what the order of rows can change. */
  default boolean agrees(int cell, MeasureColumn other, int otherCell) {
    return Objects.equals(get(cell), other.get(otherCell));
  }

  /** The cell's result, boxed. */
  @Nullable Object get(int cell);

  /** The cell as a query merges it with other segments': a state, or else the result itself. */
  default @Nullable Object state(int cell) {
    return get(cell);
  }

  /**
   * The results without boxing, or null if they do not fit longs: unscaled numbers, or the sortable
   * bits of doubles, with the lowest long for NULL. The array must not be changed.
   */
  default long @Nullable [] longs() {
    return null;
  }
}
