package io.kylinmr.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.bench.SiteStar.Layout;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/**
 * Writes a {@link SiteStar}, in a process that has DuckDB. Each value is a hash of its row's
 * number, so every layout has the same rows. They go by day, and have as many values as TPC-H's.
 */
public final class SiteFiles {
  static final int ROWS = 6_000_000;

  private static final int CUSTOMERS = 150_000;
  private static final int PARTS = 200_000;

  private static final String MACROS =
      """
      CREATE MACRO below(bound, i, salt) AS (hash(i * 16 + salt) % bound::ubigint)::int;
      CREATE MACRO pick(words, i, salt) AS words[1 + below(len(words), i, salt)]
      """;

  private SiteFiles() {}

  /** Takes a layout, the scale of the fact table, that of the lookups, and a folder. */
  public static void main(String[] args) throws IOException, SQLException {
    write(
        new SiteStar(Layout.valueOf(args[0]), Path.of(args[3])),
        Double.parseDouble(args[1]),
        Double.parseDouble(args[2]));
  }

  static void write(SiteStar star, double factScale, double lookupScale)
      throws IOException, SQLException {
    ImmutableMap<String, String> queries =
        queries(
            (long) (ROWS * factScale),
            (int) (CUSTOMERS * lookupScale),
            (int) (PARTS * lookupScale));
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = connection.createStatement()) {
      // With one thread, a partition is one file.
      sql.execute("SET threads = 1; " + MACROS);
      for (String table : queries.keySet()) {
        Path text = TextTable.newFile(table, star.tables());
        sql.execute(copy(star.layout(), table, queries.get(table), text));
        if (star.layout() == Layout.ORC) {
          writeOrc(text, BenchCube.columnsOf(table));
          Files.delete(text);
        }
      }
    }
  }

  private static ImmutableMap<String, String> queries(long rows, int customers, int parts) {
    return ImmutableMap.of(
        BenchCube.FACT,
        """
        SELECT DATE '%s' + (i * %d // %d)::int AS ship_date,
          1 + below(%d, i, 0) AS customer, 1 + below(%d, i, 1) AS part,
          pick(['A', 'N', 'R'], i, 2) AS return_flag, pick(['F', 'O'], i, 3) AS line_status,
          pick(['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK'], i, 4) AS ship_mode,
          pick(['URGENT', 'HIGH', 'MEDIUM', 'NOT SPECIFIED', 'LOW'], i, 5) AS priority,
          ((90000 + below(10000000, i, 6)) * 0.01)::decimal(15,2) AS price,
          (below(11, i, 7) * 0.01)::decimal(15,2) AS discount, 1 + below(50, i, 8) AS quantity
        FROM range(%d) t(i)
        """
            .formatted(SiteStar.FIRST_DAY, SiteStar.DAYS, rows, customers, parts, rows),
        "days",
        """
        SELECT DATE '%s' + i::int AS day_key, strftime(day_key, '%%Y-%%m') AS shipped,
          year(day_key)::int AS ship_year
        FROM range(%d) t(i)
        """
            .formatted(SiteStar.FIRST_DAY, SiteStar.DAYS),
        "customers",
        """
        SELECT 1 + i::int AS customer_key, 'Customer#' || (100000000 + i) AS customer_name,
          pick(['AUTOMOBILE', 'BUILDING', 'FURNITURE', 'HOUSEHOLD', 'MACHINERY'], i, 9) AS segment,
          'Nation#' || below(25, i, 10) AS place
        FROM range(%d) t(i)
        """
            .formatted(customers),
        "parts",
        """
        SELECT 1 + i::int AS part_key, 'Part#' || (100000000 + i) AS part_name,
          'Brand#' || below(25, i, 11) AS maker
        FROM range(%d) t(i)
        """
            .formatted(parts));
  }

  private static String copy(Layout layout, String table, String query, Path text) {
    String partition = layout.partitionOf(table);
    if (layout == Layout.TEXT || layout == Layout.ORC) {
      return "COPY (%s) TO %s (FORMAT csv, DELIMITER '|', HEADER false)"
          .formatted(query, TextTable.quoted(text));
    } else if (partition.isEmpty()) {
      return "COPY (%s) TO %s"
          .formatted(query, TextTable.quoted(text.resolveSibling("rows.parquet")));
    }
    return "COPY (%s) TO %s (FORMAT parquet, PARTITION_BY %s)"
        .formatted(
            layout == Layout.PARQUET_BY_MONTH
                ? "SELECT *, left(ship_date::text, 7) AS %s FROM (%s)".formatted(partition, query)
                : query,
            TextTable.quoted(text.resolveSibling("")),
            partition);
  }

  /** With ORC's defaults, as Hive would write it. */
  private static void writeOrc(Path text, List<Shape.Column> columns) throws IOException {
    TypeDescription schema =
        TypeDescription.fromString(
            columns.stream()
                .map(column -> column.name() + ":" + column.type())
                .collect(joining(",", "struct<", ">")));
    Configuration conf = new Configuration();
    VectorizedRowBatch batch = schema.createRowBatchV2();
    try (BufferedReader lines = Files.newBufferedReader(text);
        Writer orc =
            OrcFile.createWriter(
                new org.apache.hadoop.fs.Path(text.resolveSibling("rows.orc").toString()),
                OrcFile.writerOptions(conf)
                    .setSchema(schema)
                    .fileSystem(FileSystem.getLocal(conf).getRaw()))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] values = line.split("\\|", -1);
        for (int column = 0; column < values.length; column++) {
          set(batch.cols[column], batch.size, schema.getChildren().get(column), values[column]);
        }
        if (++batch.size == batch.getMaxSize()) {
          orc.addRowBatch(batch);
          batch.reset();
        }
      }
      orc.addRowBatch(batch);
    }
  }

  private static void set(ColumnVector vector, int row, TypeDescription type, String value) {
    if (vector instanceof BytesColumnVector texts) {
      texts.setVal(row, value.getBytes(UTF_8));
    } else {
      ((LongColumnVector) vector).vector[row] =
          type.getCategory() == TypeDescription.Category.DATE
              ? LocalDate.parse(value).toEpochDay()
              : Long.parseLong(value.replace(".", ""));
    }
  }
}
