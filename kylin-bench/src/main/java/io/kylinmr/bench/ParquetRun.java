package io.kylinmr.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** DuckDB writes some columns of a workload's rows as Parquet with zstd, in the source's order. */
public final class ParquetRun {
  private ParquetRun() {}

  /** Takes the rows' file, the columns, a scratch folder, the file to report to and a workload. */
  public static void main(String[] args) throws IOException, SQLException {
    Workload workload = Workload.valueOf(args[4]);
    Path files = Path.of(args[0]);
    String rows =
        workload.isSite()
            ? workload.siteIn(files).inDuckDb()
            : TextTable.inDuckDb(files, workload.shape().columns());
    Path file = Path.of(args[2], "rows.parquet");
    Properties settings = DuckDbRun.settings();
    settings.setProperty("preserve_insertion_order", "true");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        Statement sql = connection.createStatement()) {
      sql.execute(
          "COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd)"
              .formatted(args[1], rows, TextTable.quoted(file)));
      try (ResultSet totals =
          sql.executeQuery(
              "SELECT count(*) || ' ' || (100 * sum(price))::bigint FROM "
                  + TextTable.quoted(file))) {
        totals.next();
        new Run(
                new Totals.Adder(0).totals(),
                Files.size(file),
                List.of(),
                Map.of(Run.KEPT_TOTALS, totals.getString(1)))
            .write(Path.of(args[3]));
      }
    }
  }
}
