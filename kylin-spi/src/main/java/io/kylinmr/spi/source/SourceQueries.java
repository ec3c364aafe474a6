package io.kylinmr.spi.source;

import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a SELECT on the source itself, for push-down. An interrupt stops it. */
@FunctionalInterface
public interface SourceQueries {
  /** At most {@code maxRows} rows, as Hive prints them. */
  List<List<@Nullable String>> run(String hiveSql, int maxRows)
      throws IOException, InterruptedException;

  /**
   * The columns that the source shows otherwise than a cube holds them, each with the SQL of the
   * cube's value. In that, #0 stands for the column.
   */
  default Map<String, String> conversions(Table table) throws IOException, InterruptedException {
    return Map.of();
  }
}
