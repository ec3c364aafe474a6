package io.kylinmr.imports;

import static io.kylinmr.imports.CsvDialectsTest.NO_OPTIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kylinmr.metadata.table.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The Parquet project's test files, by many writers, against DuckDB. */
class PublicParquetFilesTest {
  private static final Path FILES =
      Path.of(System.getProperty("kylin.test.root"), "../shared/parquet-files");

  @TestFactory
  Stream<DynamicTest> everyColumnThatATableCanHoldIsAsDuckDbReadsIt() {
    assumeTrue(Files.isDirectory(FILES));
    return Stream.of(FILES.toFile().list())
        .filter(name -> name.endsWith(".parquet"))
        .sorted()
        .map(name -> DynamicTest.dynamicTest(name, () -> compare(name)));
  }

  private static void compare(String name) throws Exception {
    FileTable table =
        FileFormat.open(
            new SourceFile(FILES.resolve(name), name, NO_OPTIONS, () -> false), List.of());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    table.copyTo(
        row ->
            rows.add(
                row.stream()
                    .map(
                        value ->
                            value instanceof byte[] raw ? HexFormat.of().formatHex(raw) : value)
                    .toList()));
    // DuckDB lacks the old LZ4, but those files have the rows of this one.
    String twin = name.replaceFirst(".*hadoop_lz4", "lz4_raw");
    assertThat(rows).isEqualTo(duckDbsRows(FILES.resolve(twin), table.columns()));
  }

  private static List<List<@Nullable Object>> duckDbsRows(Path file, List<Column> columns)
      throws Exception {
    String from = " FROM read_parquet('%s')".formatted(file);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement query = duck.createStatement()) {
      Map<String, String> flat = new LinkedHashMap<>();
      try (ResultSet found = query.executeQuery("DESCRIBE SELECT *" + from)) {
        while (found.next()) {
          String type = found.getString("column_type");
          String name = found.getString("column_name");
          if (!type.matches("(STRUCT|MAP|GEOMETRY).*|.*\\[]")) {
            // DuckDB reads few types in that encoding, but each such column has a plain twin.
            String twin = name.replace("_byte_stream_split", "_plain");
            flat.put(
                Identifiers.of(name),
                (type.equals("BLOB") ? "lower(hex(\"%s\"))" : "\"%s\"::VARCHAR").formatted(twin));
          }
        }
      }
      assertThat(columns).map(Column::name).containsExactlyElementsOf(flat.keySet());
      List<List<@Nullable Object>> rows = new ArrayList<>();
      try (ResultSet found =
          query.executeQuery("SELECT " + String.join(", ", flat.values()) + from)) {
        while (found.next()) {
          List<@Nullable Object> row = new ArrayList<>();
          for (Column column : columns) {
            String text = found.getString(row.size() + 1);
            row.add(text == null ? null : ParquetTableTest.valueOf(text, column.type()));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }
}
