package io.kylinmr.imports;

import static io.kylinmr.imports.CsvDialectsTest.NO_OPTIONS;
import static io.kylinmr.imports.CsvTableTest.columns;
import static io.kylinmr.imports.CsvTableTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB writes the files, and says what they hold. */
class ParquetTableTest {
  private static final String MANY_TYPES =
      """
      SELECT i,
        nullif(hash(i, 1), hash(i - i % 7, 1)) AS big,
        (hash(i, 2) % 4294967296)::UINTEGER AS unsigned,
        CASE WHEN i % 3 > 0 THEN i % 2 = 0 END AS truth,
        (i - 2500) / 7 AS ratio,
        ((i - 2500) * 0.01)::DECIMAL(9,2) AS small,
        ((i - 2500) * 123456789012345678901.123)::DECIMAL(38,3) AS wide,
        CASE WHEN i % 5 > 0 THEN 'Łódź 李 ' || i % 9 END AS few,
        md5(i::VARCHAR) AS many,
        DATE '1500-01-01' + (i * 97)::INTEGER AS day,
        TIMESTAMP '1960-01-01' + to_microseconds(i * 987654321987) AS seen
      FROM range(5000) t(i)
      """;

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {"snappy", "gzip", "zstd", "lz4_raw", "uncompressed", "zstd, PARQUET_VERSION V2"})
  void everyRowIsAsDuckDbReadsIt(String compression) throws Exception {
    SourceFile file = written(dir, MANY_TYPES, ", ROW_GROUP_SIZE 2048, COMPRESSION " + compression);
    FileTable table = FileFormat.open(file, List.of());
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement query = duck.createStatement();
        ResultSet expected =
            query.executeQuery(
                "SELECT COLUMNS(*)::VARCHAR FROM read_parquet('%s')".formatted(file.path()))) {
      List<List<@Nullable Object>> rows = new ArrayList<>();
      assertThat(table.copyTo(row -> rows.add(new ArrayList<>(row)))).isEqualTo(5000);
      for (List<@Nullable Object> row : rows) {
        assertThat(expected.next()).isTrue();
        List<@Nullable Object> wanted = new ArrayList<>();
        for (Column column : table.columns()) {
          String text = expected.getString(wanted.size() + 1);
          wanted.add(text == null ? null : valueOf(text, column.type()));
        }
        assertThat(row).isEqualTo(wanted);
      }
    }
  }

  static Object valueOf(String text, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.valueOf(text);
      case FLOAT -> (double) Float.parseFloat(text.replace("nan", "NaN"));
      case DOUBLE -> Double.valueOf(text.replace("nan", "NaN"));
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      default -> text;
    };
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          (-128)::TINYINT                                | tinyint       | -128
          255::UTINYINT                                  | smallint      | 255
          65535::USMALLINT                               | integer       | 65535
          4294967295::UINTEGER                           | bigint        | 4294967295
          18446744073709551615::UBIGINT                  | decimal(20,0) | 18446744073709551615
          -1.5::DECIMAL(18,4)                            | decimal(18,4) | -1.5000
          'nan'::FLOAT                                   | float         | NaN
          DATE '0001-01-01'                              | date          | 0001-01-01
          TIMESTAMP_MS '1969-12-31 23:59:58.999'         | timestamp     | 1969-12-31T23:59:58.999
          TIMESTAMP_NS '2024-03-10 02:30:00.123456789'   | timestamp     | 2024-03-10T02:30:00.123456789
          TIMESTAMPTZ '2024-01-01 00:30:00+02'           | timestamp     | 2023-12-31T22:30
          TIME '13:05:00.25'                             | time          | 13:05:00.25
          UUID 'f47ac10b-58cc-4372-a567-0e02b2c3d479'    | string        | f47ac10b-58cc-4372-a567-0e02b2c3d479
          'b'::ENUM('a', 'b')                            | string        | b
          '007'                                          | string        | 007
          NULL::DATE                                     | date          | null
          """)
  void aColumnKeepsItsOwnType(String sql, String type, String value) throws Exception {
    FileTable table = table("SELECT " + sql + " AS v", "");
    assertThat(table.columns()).isEqualTo(columns("v " + type));
    assertThat(rows(table)).isEqualTo("[" + value + "]");
  }

  /** Spark 2 counted days as {@code java.sql.Date} does, in the Julian calendar until 1582. */
  @ParameterizedTest
  @CsvSource({
    "version: '2.4.8', 1500-01-10, 1500-01-01",
    "sql.parquet.row.metadata: '{}', 0999-12-31, 0999-12-26",
    "version: '3.5.1'; legacyDateTime: '', 1582-10-14, 1582-10-04",
    "version: '3.5.1'; legacyDateTime: '', 1582-10-15, 1582-10-15",
    "version: '3.5.1'; legacyINT96: '', 1500-01-10, 1500-01-10",
    "version: '3.5.1', 1500-01-10, 1500-01-10"
  })
  void sparksOldCalendarGivesTheDatesThatWereWritten(String marks, String stored, String written)
      throws Exception {
    FileTable table =
        bySpark(
            "SELECT DATE '%1$s' AS d, TIMESTAMPTZ '%1$s 10:00:00.5+00' AS t, TIMESTAMP '%1$s' AS local"
                .formatted(stored),
            marks);
    assertThat(rows(table))
        .isEqualTo("[%1$s, %1$sT10:00:00.500, %2$sT00:00]".formatted(written, stored));
  }

  @Test
  void aDayThatOnlyTheJulianCalendarHasIsRefused() {
    assertThatThrownBy(() -> rows(bySpark("SELECT DATE '1500-03-10' AS d", "version: '2.4.8'")))
        .hasMessageContaining("row 1, column D: '1500-02-29' is not of type date");
  }

  private FileTable bySpark(String select, String marks) throws Exception {
    String footer = marks.replaceAll("([\\w.]+):", "'org.apache.spark.$1':").replace(';', ',');
    return FileFormat.open(written(dir, select, ", KV_METADATA {" + footer + "}"), List.of());
  }

  @Test
  void statedTypesAndNullsApplyToo() throws Exception {
    Path path = written(dir, "SELECT 45293 AS d, 'NA' AS c, '007' AS n", "").path();
    FileOptions options = CsvDialectsTest.options("type=d=date,n=int&null=NA");
    assertThat(
            rows(
                FileFormat.open(
                    new SourceFile(path, "f.parquet", options, () -> false), List.of())))
        .isEqualTo("[2024-01-02, null, 7]");
  }

  /** DuckDB reads these forms, but does not write them. */
  @Test
  void olderWritersTimestampsAndTextAreRead() throws Exception {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int96 seen; required binary name; }");
    Path path = dir.resolve("old");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(path.toUri()))
            .withType(schema)
            .build()) {
      writer.write(
          new SimpleGroup(schema)
              .append("seen", new NanoTime(2_451_545, 43_200_000_000_001L))
              .append("name", "Zoë"));
    }
    FileTable table =
        FileFormat.open(
            new SourceFile(path, "f.parquet", NO_OPTIONS, () -> false),
            columns("name string/seen timestamp"));
    assertThat(rows(table)).isEqualTo("[Zoë, 2000-01-01T12:00:00.000000001]");
    assertThat(table.notes()).containsExactly("f.parquet: the times in SEEN are those in UTC.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          5::BIGINT                       | tinyint      | 5
          5.0::DOUBLE                     | bigint       | 5
          1.234::DOUBLE                   | decimal(9,4) | 1.2340
          1.234                           | double       | 1.234
          '1.234'                         | double       | 1.234
          20240131                        | date         | 2024-01-31
          '31 Jan 2024'                   | date         | 2024-01-31
          TIMESTAMP '2024-01-31'          | date         | 2024-01-31
          DATE '2024-01-31'               | timestamp    | 2024-01-31T00:00
          TIMESTAMP '2024-01-31 13:05:00' | string       | 2024-01-31 13:05:00
          0.00000001                      | string       | 0.00000001
          """)
  void aDefinitionConvertsWhatFitsExactly(String sql, String type, String value) throws Exception {
    assertThat(rows(table("SELECT " + sql + " AS v", "v " + type))).isEqualTo("[" + value + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          128                               | tinyint      | '128' does not fit
          0.1::DOUBLE + 0.2::DOUBLE         | decimal(9,2) | '0.30000000000000004' does not fit
          TIMESTAMP '2024-01-31 13:05:00'   | date         | does not fit
          TIMESTAMP '1969-12-31 23:59:59.5' | timestamp    | last second of 1969
          'infinity'::DATE                  | date         | years 1 to 9999
          'infinity'::TIMESTAMP             | timestamp    | years 1 to 9999
          '03/04/2024'                      | date         | --date-order
          from_hex('FF')                    | string       | is not UTF-8
          repeat('x', 4000001)              | string       | limit of 4000000 bytes
          """)
  void aValueThatItsColumnCannotHoldIsRefused(String sql, String type, String cause) {
    assertThatThrownBy(
            () -> rows(table("SELECT unnest([NULL, %s]) AS v".formatted(sql), "v " + type)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("f.parquet, row 2, column V: ")
        .hasMessageContaining(cause);
  }

  @Test
  void columnsAreMatchedByNameAndNestedOnesLeftOut() throws Exception {
    String select = "SELECT [1, 2] AS tags, 1 AS \"Order id\", {'a': 1} AS more, 'x' AS 名称";
    FileTable all = table(select, "");
    assertThat(all.columns()).isEqualTo(columns("order_id int/名称 string"));
    assertThat(rows(all)).isEqualTo("[1, x]");
    assertThat(all.notes()).singleElement().asString().contains("left out TAGS, MORE, since");

    FileTable defined = table(select, "名称 string/order_id bigint");
    assertThat(rows(defined)).isEqualTo("[x, 1]");
    assertThat(defined.notes()).singleElement().asString().contains("left out TAGS, MORE, which");

    assertThatThrownBy(() -> table(select, "tags string")).hasMessageContainingAll("list", "TAGS");
    assertThatThrownBy(() -> table(select, "price int"))
        .hasMessageContaining("lacks the table's PRICE");
    assertThatThrownBy(() -> table("SELECT 1 AS \"a b\", 2 AS a_b", ""))
        .hasMessageContaining("two columns");
    assertThat(rows(table("SELECT 1 AS a WHERE false", ""))).isEmpty();
  }

  @Test
  void aMissingCodecIsNamed() throws Exception {
    SourceFile file = written(dir, "SELECT 1 AS a", ", COMPRESSION brotli");
    assertThatThrownBy(() -> rows(FileFormat.open(file, List.of())))
        .hasMessageContainingAll("BROTLI", "snappy");
  }

  /** Without checksums, which DuckDB does not write, a changed value cannot be noticed. */
  @Test
  void aDamagedFileGivesItsRowsOrAnErrorThatNamesIt() throws Exception {
    SourceFile file = written(dir, MANY_TYPES + " LIMIT 20", "");
    byte[] whole = Files.readAllBytes(file.path());
    Files.write(file.path(), Arrays.copyOf(whole, whole.length - 1));
    assertThatThrownBy(() -> FileFormat.open(file, List.of())).hasMessageContaining("cut short");

    Random random = new Random(1);
    for (int run = 0; run < 200; run++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length)] = (byte) random.nextInt();
      Files.write(file.path(), damaged);
      try {
        assertThat(FileFormat.open(file, List.of()).copyTo(row -> {}))
            .as("run %d", run)
            .isEqualTo(20);
      } catch (InvalidInputException e) {
        assertThat(e).as("run %d", run).hasMessageStartingWith("f.parquet");
      }
    }
  }

  private FileTable table(String select, String definition) throws IOException, SQLException {
    return FileFormat.open(written(dir, select, ""), columns(definition));
  }

  static SourceFile written(Path folder, String select, String options)
      throws IOException, SQLException {
    Path path = Files.createTempFile(folder, "at 12:00", null);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement copy = duck.createStatement()) {
      copy.execute("COPY (%s) TO '%s' (FORMAT parquet%s)".formatted(select, path, options));
    }
    return new SourceFile(path, "f.parquet", NO_OPTIONS, () -> false);
  }
}
