package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceSample;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the share of rows that gives a sample of the wanted size. */
final class Sampling {
  /**
   * A sample may have this many times the wanted rows, or that part of them, before it is drawn
   * again.
   */
  private static final int SLACK = 3;

  /** A way to draw rows. Each draw reads the whole fact table. */
  interface Draw {
    double roughRows() throws IOException, InterruptedException;

    /** It may stop once it has {@code most}. */
    List<List<@Nullable Object>> rows(double fraction, int most)
        throws IOException, InterruptedException;

    /** How many rows that draw has, however many they are. */
    double count(double fraction) throws IOException, InterruptedException;
  }

  private Sampling() {}

  static SourceSample of(Hive hive, FlatTable table, int wanted, FilterWriter writer)
      throws IOException, InterruptedException {
    SourceTables sources = SourceTables.describe(hive, table.model());
    sources.check(FlatTable.columnsRead(table.model(), table.columns()));
    List<Condition> filter =
        FilterSql.of(table.model(), table.extent(), table.nullStrings(), sources, writer);
    try {
      return of(new FileSampler(hive, table, sources), wanted);
    } catch (NeedsHiveException e) {
      return of(new SqlSampler(hive, table, sources, filter), wanted);
    }
  }

  private static SourceSample of(Draw draw, int wanted) throws IOException, InterruptedException {
    double guess = draw.roughRows();
    double fraction = guess < 2.0 * wanted ? 1 : wanted / guess;
    boolean counted = false;
    while (true) {
      List<List<@Nullable Object>> rows = draw.rows(fraction, SLACK * wanted);
      if (rows.size() >= SLACK * wanted) {
        fraction *= wanted / draw.count(fraction);
        counted = true;
      } else if (rows.size() >= wanted / SLACK || fraction == 1 || counted) {
        return new SourceSample(rows, fraction);
      } else {
        fraction = Math.min(1, fraction * wanted / (rows.size() + 1));
      }
    }
  }
}
