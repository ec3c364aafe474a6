package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.DirectRows.assertSameAsHive;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.whole;
import static io.kylinmr.source.hive.ParquetWriters.fixed;
import static java.util.stream.Collectors.joining;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_1_0;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;

/** Every encoding and type of Parquet must give Hive's values. Hive runs in New York here. */
class ParquetValuesTest {
  private static final long SEED = Long.getLong("seed", 1);

  /** A column in the file and in the table, and its values. */
  private record Kind(String stored, String hive, Function<Random, Object> value) {}

  /** What a writer says of itself in the footer. */
  private record Writer(String name, Map<String, String> metadata) {}

  private static final List<Writer> WRITERS =
      List.of(
          new Writer("parquet-mr version 1.8.1 (build 4aba4da)", Map.of()),
          new Writer(
              "parquet-mr version 1.10.0 (build 031a665)",
              Map.of("writer.time.zone", "Asia/Shanghai")),
          new Writer(
              "parquet-mr version 1.13.1 (build db41831)",
              Map.of(
                  "writer.time.zone",
                  "Europe/Berlin",
                  "writer.zone.conversion.legacy",
                  "true",
                  "writer.date.proleptic",
                  "true")),
          new Writer(
              "parquet-mr version 1.12.2 (build 77e30c8)",
              Map.of("org.apache.spark.version", "3.3.0")),
          new Writer("impala version 3.4.0-RELEASE (build 9f1c31c)", Map.of()));

  private static final List<String> TEXTS =
      List.of("", " ", "\\N", "ab  ", "abcd", "abc de", "żółć!", "日本語", "😀😀😀😀😀", "ż  ");

  private static final List<LocalDateTime> TIMES =
      Stream.of(
              "0001-01-03T00:00",
              "1000-06-15T12:00:00.5",
              "1582-10-15T03:00",
              "1883-11-18T16:59",
              "1899-12-31T23:00",
              "1969-12-31T23:59:59.5",
              "2024-03-10T06:59:59.999999999",
              "2024-03-10T07:00",
              "2024-11-03T05:30",
              "2024-11-03T06:30",
              "2100-07-01T00:00",
              "9999-12-31T00:00")
          .map(LocalDateTime::parse)
          .toList();

  private static final List<Kind> KINDS =
      List.of(
          new Kind("boolean %s", "boolean", Random::nextBoolean),
          new Kind("int32 %s (INTEGER(8,true))", "tinyint", random -> random.nextInt(-128, 128)),
          new Kind("int32 %s", "smallint", ParquetValuesTest::anyInt),
          new Kind("int32 %s", "int", ParquetValuesTest::anyInt),
          new Kind("int32 %s", "bigint", ParquetValuesTest::anyInt),
          new Kind("int32 %s (INTEGER(32,false))", "bigint", Random::nextInt),
          new Kind("int32 %s", "double", ParquetValuesTest::anyInt),
          new Kind("int32 %s", "decimal(9,2)", ParquetValuesTest::anyInt),
          new Kind("int64 %s", "bigint", ParquetValuesTest::anyLong),
          new Kind("int64 %s", "int", ParquetValuesTest::anyLong),
          new Kind("int64 %s", "float", ParquetValuesTest::anyLong),
          new Kind("int64 %s", "double", ParquetValuesTest::anyLong),
          new Kind("int64 %s (INTEGER(64,false))", "decimal(20,0)", Random::nextLong),
          new Kind("float %s", "float", random -> Float.intBitsToFloat(anyInt(random))),
          new Kind("float %s", "double", Random::nextFloat),
          new Kind("double %s", "double", random -> Double.longBitsToDouble(anyLong(random))),
          new Kind(
              "int32 %s (DECIMAL(9,2))", "decimal(7,2)", random -> digits(random, 9).intValue()),
          new Kind(
              "int64 %s (DECIMAL(18,4))",
              "decimal(22,4)", random -> digits(random, 18).longValue()),
          new Kind(
              "fixed_len_byte_array(5) %s (DECIMAL(10,2))",
              "decimal(10,2)", random -> fixed(digits(random, 10), 5)),
          new Kind(
              "fixed_len_byte_array(8) %s (DECIMAL(18,2))",
              "decimal(20,6)", random -> fixed(digits(random, 18), 8)),
          new Kind(
              "fixed_len_byte_array(16) %s (DECIMAL(38,10))",
              "decimal(36,10)", random -> fixed(digits(random, 38), 16)),
          new Kind(
              "binary %s (DECIMAL(20,4))",
              "decimal(12,1)", random -> digits(random, 20).toByteArray()),
          new Kind("binary %s (STRING)", "string", ParquetValuesTest::text),
          new Kind("binary %s", "string", ParquetValuesTest::text),
          new Kind("binary %s (ENUM)", "string", ParquetValuesTest::text),
          new Kind("binary %s (STRING)", "varchar(4)", ParquetValuesTest::text),
          new Kind("binary %s (STRING)", "char(4)", ParquetValuesTest::text),
          new Kind("binary %s", "binary", random -> digits(random, 30).toByteArray()),
          new Kind("fixed_len_byte_array(3) %s", "binary", random -> fixed(digits(random, 6), 3)),
          new Kind(
              "int32 %s (DATE)", "date", random -> (int) time(random).toLocalDate().toEpochDay()),
          new Kind("int96 %s", "timestamp", ParquetValuesTest::time),
          new Kind(
              "int64 %s (TIMESTAMP(MILLIS,true))",
              "timestamp", random -> since1970(time(random), 3)),
          new Kind(
              "int64 %s (TIMESTAMP(MICROS,true))",
              "timestamp", random -> since1970(time(random), 6)),
          new Kind(
              "int64 %s (TIMESTAMP(MICROS,false))",
              "timestamp", random -> since1970(time(random), 6)),
          new Kind("int64 %s (TIMESTAMP(NANOS,false))", "timestamp", Random::nextLong),
          new Kind("int64 %s (TIMESTAMP(MILLIS,true))", "bigint", ParquetValuesTest::anyLong));

  private static int anyInt(Random random) {
    return random.nextInt() >> random.nextInt(Integer.SIZE);
  }

  private static long anyLong(Random random) {
    return random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private static BigInteger digits(Random random, int most) {
    BigInteger limit = BigInteger.TEN.pow(random.nextInt(most + 1));
    BigInteger size =
        random.nextInt(5) == 0
            ? limit.subtract(BigInteger.ONE)
            : new BigInteger(140, random).mod(limit);
    return random.nextBoolean() ? size : size.negate();
  }

  private static String text(Random random) {
    return TEXTS.get(random.nextInt(TEXTS.size()))
        + (random.nextBoolean() ? "" : random.nextInt(999));
  }

  private static LocalDateTime time(Random random) {
    return random.nextInt(4) == 0
        ? TIMES.get(random.nextInt(TIMES.size()))
        : LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000))
            .atStartOfDay()
            .plusNanos(random.nextLong(86_400_000_000_000L));
  }

  private static long since1970(LocalDateTime time, int scale) {
    long units = (long) Math.pow(10, scale);
    return time.toEpochSecond(ZoneOffset.UTC) * units + time.getNano() / (1_000_000_000 / units);
  }

  @Test
  void everyTypeInEveryLayoutAndByEveryWriterIsReadAsHiveReadsIt() throws Exception {
    HIVE.run(
        IntStream.range(0, KINDS.size())
            .mapToObj(i -> "c%d %s".formatted(i, KINDS.get(i).hive()))
            .collect(
                joining(
                    ", ",
                    "CREATE TABLE parquet_values (id int, added date, ",
                    ") STORED AS PARQUET")));
    Table table = described("parquet_values");
    Random random = new Random(SEED);
    Set<Encoding> encodings = EnumSet.noneOf(Encoding.class);
    for (int number = 0; number < 12; number++) {
      Path file = folder(table.name()).resolve("part-" + number);
      write(file, number, random);
      Writer writer = WRITERS.get(number % WRITERS.size());
      ParquetWriters.editFooter(
          file,
          footer -> {
            footer.setCreated_by(writer.name());
            footer.row_groups.forEach(
                group ->
                    group.columns.forEach(chunk -> encodings.addAll(chunk.meta_data.encodings)));
          });
    }
    assertThat(encodings)
        .containsAll(
            EnumSet.allOf(Encoding.class).stream()
                .filter(any -> any != Encoding.DELTA_LENGTH_BYTE_ARRAY)
                .toList());
    assertSameAsHive(whole(table), 100_000);
  }

  private static void write(Path file, int number, Random random) throws IOException {
    List<Integer> order = new ArrayList<>(IntStream.range(0, KINDS.size()).boxed().toList());
    Collections.shuffle(order, random);
    // Nested fields have several chunks each, which the others' must be counted past.
    StringBuilder fields =
        new StringBuilder(
            "required int32 Id; optional group nest { repeated int32 c0; optional group deep { required int64 c1; required binary c2; } }");
    List<List<Object>> rows = new ArrayList<>();
    for (int id = 0; id < (number < 2 ? 2300 : 150); id++) {
      rows.add(new ArrayList<>(row(number * 10_000 + id, row(id, row(1L, "x")))));
    }
    for (int index : order) {
      int nullsInTen = List.of(0, 0, 1, 5, 9, 10).get(random.nextInt(6));
      fields
          .append(nullsInTen == 0 && random.nextBoolean() ? " required " : " optional ")
          .append(KINDS.get(index).stored().formatted((random.nextBoolean() ? "c" : "C") + index))
          .append(';');
      // Runs of a few values come first, so that a dictionary is begun and later given up.
      List<Object> few =
          Stream.generate(() -> KINDS.get(index).value().apply(random)).limit(5).toList();
      int varied = random.nextBoolean() ? rows.size() : rows.size() / 2;
      for (int id = 0; id < rows.size(); id++) {
        Object value =
            id >= varied
                ? KINDS.get(index).value().apply(random)
                : few.get(id % 50 < 25 ? 0 : random.nextInt(5));
        rows.get(id).add(random.nextInt(10) < nullsInTen ? null : value);
      }
    }
    ParquetWriters.write(file, fields.toString(), rows, builder -> layout(builder, number));
  }

  private static ExampleParquetWriter.Builder layout(
      ExampleParquetWriter.Builder builder, int number) {
    List<String> codecs =
        List.of("SNAPPY", "ZSTD", "GZIP", "UNCOMPRESSED", "LZ4_RAW", "LZ4", "SNAPPY");
    for (int i = 0; number >= 10 && i < KINDS.size(); i++) {
      builder.withByteStreamSplitEncoding("c" + i, true).withByteStreamSplitEncoding("C" + i, true);
    }
    return builder
        .withWriterVersion(number % 2 == 0 ? PARQUET_1_0 : PARQUET_2_0)
        .withDictionaryEncoding(number < 6)
        .withDictionaryPageSize(number < 2 ? 2000 : 200)
        .withPageRowCountLimit(number < 2 ? 700 : 40)
        .withMinRowCountForPageSizeCheck(10)
        .withRowGroupRowCountLimit(number < 2 ? 2100 : 120)
        .withCompressionCodec(CompressionCodecName.valueOf(codecs.get(number % codecs.size())))
        .withExtraMetaData(WRITERS.get(number % WRITERS.size()).metadata());
  }

  @Test
  void soAreDuckDbsFiles() throws Exception {
    HIVE.run(
        "CREATE TABLE parquet_duck (id bigint, few smallint, name string, tag string, small decimal(4,1), price decimal(12,2), huge decimal(30,3),"
            + " ratio double, flag boolean, day date, clock timestamp, instant timestamp, fine timestamp, list array<int>) STORED AS PARQUET");
    Table table = described("parquet_duck");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement copy = duck.createStatement()) {
      for (String options : List.of("V1, COMPRESSION snappy", "V2, COMPRESSION zstd")) {
        copy.execute(
            """
            COPY (SELECT [i::INT, 2] AS list, i AS id, nullif(i %% 7, 3)::SMALLINT AS few,
              CASE WHEN i %% 9 > 0 THEN md5(i::VARCHAR)[1:i %% 20] END AS name, 'é' || i %% 5 AS tag,
              (i %% 999 / 10)::DECIMAL(4,1) AS small, (i * 1.37 - 900)::DECIMAL(12,2) AS price,
              (i - 1000)::DECIMAL(30,3) * 10000000000000000 AS huge, i / 7 AS ratio, i %% 3 = 0 AS flag,
              DATE '1500-01-01' + (i * 99)::INT AS day, make_timestamp((i - 900) * 987654321987) AS clock,
              to_timestamp(i * 987654) AS instant, make_timestamp_ns(i * 123456789123456) AS fine
              FROM range(2600) t(i))
            TO '%s' (FORMAT parquet, ROW_GROUP_SIZE 2048, PARQUET_VERSION %s)
            """
                .formatted(folder(table.name()).resolve(options.substring(0, 2)), options));
      }
    }
    assertSameAsHive(whole(table), 50_000);
  }
}
