package io.kylinmr.service.table;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's first rows look like. Reading them needs no MapReduce job, however large it is.
 *
 * @param rows how many were read
 * @param complete whether that is all of them
 */
public record TableProfile(
    int rows, boolean complete, List<Counts> columns, List<List<@Nullable String>> sample) {
  private static final int MAX_ROWS = 100_000;
  private static final int MAX_VALUES = 1_000_000;
  private static final int SAMPLE_ROWS = 100;

  /** One column. Its cardinality does not count NULL. */
  public record Counts(String name, long cardinality, long nulls) {}

  /** Reads only the definition's columns, since Hive's others are not open to the project. */
  public static TableProfile of(SourceCatalog source, Table table)
      throws IOException, InterruptedException {
    List<String> names = table.columns().stream().map(Column::name).toList();
    int limit = Math.min(MAX_ROWS, MAX_VALUES / names.size());
    TextResult read = source.firstRows(table, limit);
    List<List<@Nullable String>> rows = read.rows();
    return new TableProfile(
        rows.size(),
        !read.truncated(),
        IntStream.range(0, names.size()).mapToObj(i -> count(names.get(i), rows, i)).toList(),
        rows.stream().limit(SAMPLE_ROWS).toList());
  }

  private static Counts count(String name, List<List<@Nullable String>> rows, int position) {
    List<String> values =
        rows.stream().map(row -> row.get(position)).filter(Objects::nonNull).toList();
    return new Counts(name, values.stream().distinct().count(), rows.size() - values.size());
  }
}
