package io.kylinmr.source.hive.sample;

import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.List;

/** Looks through a whole table for a key that repeats. */
public final class UniqueKeys {
  private UniqueKeys() {}

  /** Reads the table's own files where a build would, and otherwise runs a query. */
  public static boolean isUnique(Hive hive, FlatTable key)
      throws IOException, InterruptedException {
    SourceTables sources = SourceTables.checked(hive, key);
    Model model = key.model();
    try {
      return FileSampler.snapshot(new DirectPlanner(hive, key), model, model.factAlias(), sources)
          .duplicateKey(key.columns().stream().map(ColumnRef::name).toList())
          .isEmpty();
    } catch (NeedsHiveException e) {
      List<String> values =
          key.columns().stream().map(column -> ColumnSql.stored(column, key, sources)).toList();
      String sql =
          "SELECT COUNT(*) FROM %s WHERE %s IS NOT NULL GROUP BY %s HAVING COUNT(*) > 1 LIMIT 1"
              .formatted(
                  ColumnSql.table(model, model.factAlias()),
                  String.join(" IS NOT NULL AND ", values),
                  String.join(", ", values));
      return hive.run(sql, sources.settings()).rows().isEmpty();
    }
  }
}
