package io.kylinmr.query.api;

import io.kylinmr.query.api.QueryResult.ResultColumn;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a large answer while it is made, on the query's thread: its columns, and then each row. The
 * query may still fail afterwards.
 */
public interface RowSink {
  /** Comes before the rest, with the tables that the query names, as DB.TABLE. */
  default void tables(List<String> named) {}

  void columns(List<ResultColumn> columns) throws IOException;

  /** The values are spelled as in {@link QueryResult}. */
  void row(List<@Nullable String> values) throws IOException;

  /** Whether it has been given the columns. From then on, the query cannot start over. */
  boolean hasBegun();
}
