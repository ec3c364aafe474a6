package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.TableReader;
import io.kylinmr.source.files.parquet.ParquetRules;
import java.io.IOException;
import java.nio.ByteBuffer;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bitpacking.ByteBitPackingValuesWriter;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The Parquet reader without Hive: on other writers' files, on large pages and on damaged ones. */
class ParquetPagesTest {
  private static final Path PUBLIC_FILES =
      Path.of(System.getProperty("kylin.test.root"), "../shared/parquet-files");

  @TempDir static Path scratch;
  private static Configuration conf;

  @BeforeAll
  static void configure() {
    conf = EmbeddedHadoop.configuration(scratch);
  }

  /** {@code columns} has the Hive type of each name. */
  private static List<List<Object>> read(Path file, Map<String, String> columns)
      throws IOException {
    List<FileScan.Field> fields = new ArrayList<>();
    columns.forEach(
        (name, type) ->
            fields.add(
                new FileScan.Field(
                    name, DataType.parse(type), type, false, fields.size(), List.of())));
    FileScan scan =
        new FileScan(null, new ParquetRules(false, "UTC", true, false, true), fields, null);
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(file.toUri());
    FilePiece whole =
        FilePiece.of(path.getFileSystem(conf).getFileStatus(path), false, List.of(), null);
    List<List<Object>> rows = new ArrayList<>();
    try (TableReader reader = new TableReader(scan, List.of(whole), conf, null)) {
      while (reader.next() != null) {
        Fixtures.append(reader.batch(), rows);
      }
    }
    return rows;
  }

  @TestFactory
  Stream<DynamicTest> theParquetProjectsFilesAreReadAsDuckDbReadsThem() {
    assumeTrue(Files.isDirectory(PUBLIC_FILES));
    return Stream.of(PUBLIC_FILES.toFile().list())
        // Hive has no floats of 16 bits.
        .filter(name -> name.endsWith(".parquet") && !name.startsWith("float16"))
        .sorted()
        .map(name -> DynamicTest.dynamicTest(name, () -> compareWithDuckDb(name)));
  }

  private static void compareWithDuckDb(String name) throws Exception {
    // DuckDB lacks the old LZ4 and most split streams, but those have twins.
    String from =
        " FROM read_parquet('%s')"
            .formatted(PUBLIC_FILES.resolve(name.replaceFirst(".*hadoop_lz4", "lz4_raw")));
    Map<String, String> columns = new LinkedHashMap<>();
    List<List<Object>> expected = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement query = duck.createStatement()) {
      try (ResultSet found = query.executeQuery("DESCRIBE SELECT *" + from)) {
        while (found.next()) {
          String type = found.getString("column_type").toLowerCase(Locale.ROOT);
          if (!type.matches("(struct|map|geometry).*|.*\\[]")
              && !found.getString(1).startsWith("float16")) {
            columns.put(
                found.getString(1),
                Map.of("blob", "binary", "varchar", "string", "ubigint", "bigint")
                    .getOrDefault(type, type));
          }
        }
      }
      String list =
          '"'
              + String.join("\", \"", columns.keySet()).replace("_byte_stream_split", "_plain")
              + '"';
      try (ResultSet found = query.executeQuery("SELECT " + list + from)) {
        while (found.next()) {
          List<Object> row = new ArrayList<>();
          for (String type : columns.values()) {
            row.add(valueOf(found, row.size() + 1, DataType.parse(type)));
          }
          expected.add(row);
        }
      }
    }
    assertThat(read(PUBLIC_FILES.resolve(name), columns)).isNotEmpty().isEqualTo(expected);
  }

  private static Object valueOf(ResultSet row, int column, DataType type) throws SQLException {
    if (row.getObject(column) == null) {
      return null;
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> row.getLong(column);
      case FLOAT -> (double) row.getFloat(column);
      case BINARY -> ByteBuffer.wrap(row.getBytes(column));
      case DATE -> row.getObject(column, LocalDate.class);
      case TIMESTAMP -> row.getObject(column, LocalDateTime.class);
      default -> row.getObject(column);
    };
  }

  @Test
  void aChunkMayBeFarLargerThanWhatIsReadAtOnce() throws Exception {
    Random random = new Random(1);
    List<List<Object>> rows =
        IntStream.range(0, 300)
            .mapToObj(i -> row((long) i, ("" + random.nextLong()).repeat(i == 99 ? 70_000 : 600)))
            .toList();
    for (WriterVersion version : WriterVersion.values()) {
      Path file = scratch.resolve("large" + version);
      ParquetWriters.write(
          file,
          "required int64 id; optional binary text;",
          rows,
          layout ->
              layout
                  .withWriterVersion(version)
                  .withPageRowCountLimit(30)
                  .withMinRowCountForPageSizeCheck(10));
      assertThat(read(file, ImmutableMap.of("id", "bigint", "text", "string")).equals(rows))
          .as(version.name())
          .isTrue();
    }
  }

  /** The library still has this encoder, but no longer chooses it. */
  @Test
  @SuppressWarnings("deprecation")
  void nullsMayBeBitPackedAsEarlyWritersHadThem() throws Exception {
    Random random = new Random(1);
    Path file = scratch.resolve("bit-packed");
    MessageType schema = MessageTypeParser.parseMessageType("message m { optional int32 v; }");
    List<Integer> pages = List.of(1, 8, 13, 2500, 7);
    int all = pages.stream().mapToInt(rows -> rows).sum();
    List<List<Object>> expected = new ArrayList<>();
    try (ParquetFileWriter writer =
        new ParquetFileWriter(
            new LocalOutputFile(file), schema, ParquetFileWriter.Mode.CREATE, 1 << 20, 0)) {
      writer.start();
      writer.startBlock(all);
      writer.startColumn(schema.getColumns().get(0), all, CompressionCodecName.UNCOMPRESSED);
      for (int rows : pages) {
        ValuesWriter levels = new ByteBitPackingValuesWriter(1, Packer.BIG_ENDIAN);
        List<BytesInput> values = new ArrayList<>();
        for (int i = 0; i < rows; i++) {
          Long value = random.nextInt(3) == 0 ? null : Long.valueOf(random.nextInt());
          expected.add(row(value));
          levels.writeInteger(value == null ? 0 : 1);
          values.add(value == null ? BytesInput.empty() : BytesInput.fromInt(value.intValue()));
        }
        BytesInput page = BytesInput.concat(levels.getBytes(), BytesInput.concat(values));
        writer.writeDataPage(
            rows,
            (int) page.size(),
            page,
            Statistics.createStats(schema.getType(0)),
            rows,
            Encoding.BIT_PACKED,
            levels.getEncoding(),
            Encoding.PLAIN);
      }
      writer.endColumn();
      writer.endBlock();
      writer.end(Map.of());
    }
    assertThat(read(file, Map.of("v", "int"))).isEqualTo(expected);
  }

  /** Without checksums not all damage shows, but none may fail in another way. */
  @Test
  void damageAnywhereIsReportedAsThatOfTheFile() throws Exception {
    Random random = new Random(1);
    List<List<Object>> rows =
        IntStream.range(0, 90)
            .mapToObj(i -> row(i * 37L, i % 7 == 0 ? null : "v" + i % 5, "text " + i))
            .toList();
    for (WriterVersion version : WriterVersion.values()) {
      Path file = scratch.resolve("damaged" + version);
      ParquetWriters.write(
          file,
          "required int64 a; optional binary b; optional binary c;",
          rows,
          layout -> layout.withWriterVersion(version).withPageWriteChecksumEnabled(false));
      byte[] whole = Files.readAllBytes(file);
      int refused = 0;
      for (int at = 0; at < whole.length; at++) {
        byte[] bytes = whole.clone();
        bytes[at] ^= (byte) random.nextInt(1, 256);
        Files.write(file, bytes);
        try {
          read(file, Map.of("a", "bigint", "b", "string", "c", "string"));
        } catch (InvalidInputException e) {
          assertThat(e).hasMessageContaining(file + " cannot be read as Parquet");
          refused++;
        }
      }
      assertThat(refused).isGreaterThan(whole.length / 10);
    }
  }
}
