package io.kylinmr.imports;

import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file as typed rows. */
interface FileTable {
  int MAX_COLUMNS = 2000;

  /** Takes one row after another, boxed as {@link ColumnParser} does. The list is used again. */
  interface Sink {
    void add(List<@Nullable Object> values) throws IOException;
  }

  List<Column> columns();

  /** Returns the number of rows. After a failure, what the sink took must be thrown away. */
  long copyTo(Sink sink) throws IOException;

  /**
   * For the user: what was left out or taken in one of two ways. Complete after {@link #copyTo}.
   */
  List<String> notes();
}
