package io.kylinmr.spi.source;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source's tables, as the people who design cubes look at them. */
public interface SourceCatalog {
  /**
   * A declared column that builds can no longer read.
   *
   * @param sourceType as the source spells it; null if the column is gone
   * @param usable whether a cube could use that type
   */
  record IncompatibleColumn(Column declared, @Nullable String sourceType, boolean usable) {
    /** For a build that needs it. */
    public String refusal(Table table) {
      return sourceType == null
          ? "Column %s of %s is gone from %s. Add it to the table, or take it out of the definitions."
              .formatted(declared.name(), table.name(), table.sourceType().label())
          : "Column %s of %s is %s in %s, which its declared type %s cannot hold. Correct the table's definition (tables --load does), or cast the column in a view."
              .formatted(
                  declared.name(),
                  table.name(),
                  sourceType,
                  table.sourceType().label(),
                  declared.type());
    }
  }

  /** The tables that one source has; for null, the server's default one. */
  SourceBrowser browser(@Nullable SourceType source);

  /** None for a table that is gone. */
  List<IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException;

  /** At most so many rows of the declared columns. It starts no distributed job. */
  TextResult firstRows(Table declared, int limit) throws IOException, InterruptedException;

  /** About {@code wanted} of the joined rows, or all if they are not many more. */
  SourceSample sample(FlatTable table, int wanted) throws IOException, InterruptedException;

  /**
   * Whether no two of all the rows have the same values, unless one is NULL. The model has no
   * joins, no filter and no partition column.
   */
  boolean isUnique(FlatTable key) throws IOException, InterruptedException;
}
