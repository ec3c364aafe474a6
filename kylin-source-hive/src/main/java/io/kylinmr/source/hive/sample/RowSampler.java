package io.kylinmr.source.hive.sample;

import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.Condition;
import io.kylinmr.source.hive.sql.FilterSql;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceSample;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way to sample a flat table's rows. Each call reads the whole fact table. */
public interface RowSampler {
  /** A sample is taken again if it has this many times too many rows, or too few. */
  int SLACK = 3;

  double roughRows() throws IOException, InterruptedException;

  /** Takes each row with the chance {@code fraction}. It may stop once it has {@code most}. */
  List<List<@Nullable Object>> rows(double fraction, int most)
      throws IOException, InterruptedException;

  /** How many rows {@link #rows} would give without a limit. */
  double count(double fraction) throws IOException, InterruptedException;

  /** Reads the tables' own files where a build would, and otherwise runs a query. */
  static SourceSample sample(Hive hive, FlatTable table, int wanted, FilterWriter writer)
      throws IOException, InterruptedException {
    SourceTables sources = SourceTables.checked(hive, table);
    List<Condition> filter = FilterSql.of(table, sources, writer);
    try {
      return new FileSampler(hive, table, sources, writer).take(wanted);
    } catch (NeedsHiveException e) {
      return new SqlSampler(hive, table, sources, filter).take(wanted);
    }
  }

  /** Finds the fraction that gives about {@code wanted} rows. */
  default SourceSample take(int wanted) throws IOException, InterruptedException {
    double guess = roughRows();
    double fraction = guess < 2.0 * wanted ? 1 : wanted / guess;
    boolean counted = false;
    while (true) {
      List<List<@Nullable Object>> rows = rows(fraction, SLACK * wanted);
      if (rows.size() >= SLACK * wanted) {
        fraction *= wanted / count(fraction);
        counted = true;
      } else if (rows.size() >= wanted / SLACK || fraction == 1 || counted) {
        return new SourceSample(rows, fraction);
      } else {
        fraction = Math.min(1, fraction * wanted / (rows.size() + 1));
      }
    }
  }
}
