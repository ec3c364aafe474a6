package io.kylinmr.cube.encoding;

import io.kylinmr.dict.bytes.FileContent;
import java.io.IOException;

/**
 * The final domain and dictionary of one key column.
 *
 * @param dictionaryFile only of use where the column has a dictionary; it can be written only once
 */
public record ColumnValues(ColumnDomain domain, FileContent dictionaryFile) {
  /** Gives the key columns in turn, so that only one need be in memory. */
  @FunctionalInterface
  public interface Source {
    ColumnValues of(int column) throws IOException;
  }
}
