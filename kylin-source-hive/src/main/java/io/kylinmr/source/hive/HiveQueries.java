package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.SourceQueries;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Push-down to Hive, which sees the tables as a build does. */
public record HiveQueries(Hive hive) implements SourceQueries {
  @Override
  public List<List<@Nullable String>> run(String hiveSql, int maxRows)
      throws IOException, InterruptedException {
    return FileCheck.select(hive, hiveSql, maxRows).rows();
  }

  @Override
  public Map<String, String> conversions(Table table) throws IOException, InterruptedException {
    return DeclaredValues.of(hive, table);
  }
}
