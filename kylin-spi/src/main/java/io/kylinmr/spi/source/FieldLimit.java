package io.kylinmr.spi.source;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.RowBatch;
import java.util.List;

/** The longest value that a build takes. Batches, blocks and answers hold thousands at a time. */
public final class FieldLimit {
  public static final int MAX_BYTES = 1 << 20;

  private FieldLimit() {}

  /** {@code names} has one for each of the batch's columns. */
  public static void check(RowBatch rows, List<?> names) {
    for (int column = 0; column < rows.columnCount(); column++) {
      int[] lengths = rows.column(column).length();
      boolean[] nulls = rows.column(column).nulls();
      for (int row = 0; row < Math.min(rows.size(), lengths.length); row++) {
        if (lengths[row] > MAX_BYTES && !nulls[row]) {
          throw new InvalidInputException(
              "Column %s has a value of %d bytes, but the limit for a field is %d MB. Correct the row, or build on a view that shortens the column."
                  .formatted(names.get(column), lengths[row], MAX_BYTES >> 20));
        }
      }
    }
  }
}
