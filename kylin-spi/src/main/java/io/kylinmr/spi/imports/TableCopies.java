package io.kylinmr.spi.imports;

import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Copies imported tables out of the source and back in, for backups. Files keep their names and
 * times, so the segments that were built from them do not turn stale.
 */
public interface TableCopies {
  /** A column, with its type as the source spells it. */
  record Field(String name, String type, boolean partition) {}

  /**
   * All of a table but the bytes of its files.
   *
   * @param files when each was last modified, by its path in the table's folder
   */
  record Copy(List<Field> columns, Map<String, Long> files) {}

  /** Takes one file after another. */
  @FunctionalInterface
  interface Sink {
    void write(String name, InputStream content) throws IOException;
  }

  /** Gives each of a copy's files to a sink. */
  @FunctionalInterface
  interface Contents {
    void writeTo(Sink sink) throws IOException;
  }

  /** What the source has under a name. */
  enum ExistingTable {
    NOTHING,
    THE_SAME_FILES,
    ANOTHER_IMPORT,
    NO_IMPORT
  }

  /** The names that imports have given tables, in any database. */
  List<TableName> allTables() throws IOException, InterruptedException;

  /** Empty unless an import made the table. Imports into it on this server wait meanwhile. */
  Optional<Copy> save(TableName name, Sink sink) throws IOException, InterruptedException;

  /** False if {@link #save} cannot have given this copy, so that restoring it might do harm. */
  boolean isValid(Copy copy);

  ExistingTable occupant(TableName name, Copy copy) throws IOException, InterruptedException;

  /** The table appears with all its rows, or not at all. */
  void restore(TableName name, Copy copy, Contents contents)
      throws IOException, InterruptedException;
}
