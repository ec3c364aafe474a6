package io.kylinmr.spi.source;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables that a source has, from which a server admin picks those of a project. */
public interface SourceBrowser {
  /**
   * A table's definition, without the columns that no cube can use.
   *
   * @param comments by the columns' names, and the table's own under the empty name
   * @param notes sentences on what was left out or had to be chosen
   */
  record Description(Table table, Map<String, String> comments, List<String> notes) {}

  /** In upper case, and sorted. */
  List<String> databases() throws IOException, InterruptedException;

  /** The tables and views of a database, which must exist. */
  List<TableName> tables(String database) throws IOException, InterruptedException;

  /** The table must exist. {@code earlier} is the definition that this one is to replace. */
  Description describe(TableName name, @Nullable Table earlier)
      throws IOException, InterruptedException;

  /** Whether this is a view that may read the table, also through other views. */
  default boolean isViewOf(TableName view, TableName table)
      throws IOException, InterruptedException {
    return false;
  }
}
