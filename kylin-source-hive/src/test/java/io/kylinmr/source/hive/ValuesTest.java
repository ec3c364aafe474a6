package io.kylinmr.source.hive;

import static io.kylinmr.metadata.model.Join.Kind.LOOKUP;
import static io.kylinmr.metadata.model.Join.Type.INNER;
import static io.kylinmr.metadata.model.Join.Type.LEFT;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.declared;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.lookupRows;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static io.kylinmr.source.hive.Fixtures.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hive.HiveSql;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values reach batches unchanged. This module's tests run in New York's time zone. */
class ValuesTest {
  private static final String COLUMNS =
      "id int, flag boolean, tiny tinyint, small smallint, big bigint, f float, d double,"
          + " money decimal(18,2), kylin decimal(19,4), wide decimal(38,10), c char(5),"
          + " v varchar(5), s string, bin binary, dt date, ts timestamp";

  private static final String LINES =
      """
      1|true|-128|-32768|-9223372036854775808|0.1|-1.5E300|-9999999999999999.99|999999999999999.9999|-9999999999999999999999999999.9999999999|ab|a b |日本|AAH/|0001-01-01|1500-02-28 01:02:03.123456789
      2|false|127|32767|9223372036854775807|-2.5|0.1|0.01|-99999999999999.9999|0.0000000001|abcde|||YQ==|9999-12-31|2024-03-10 02:30:00
      3|true|0|0|0|0|0|0|0|12345678.5|é|x|x|YQ==|1969-12-31|1969-12-31 23:59:58.5
      4|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N
      """;

  private static final List<List<Object>> EXPECTED =
      List.of(
          values(
              row(1L, true, -128L, -32768L, Long.MIN_VALUE, (double) 0.1f, -1.5e300),
              "-9999999999999999.99 999999999999999.9999 -9999999999999999999999999999.9999999999",
              row("ab", "a b ", "日本", ByteBuffer.wrap(new byte[] {0, 1, -1})),
              "0001-01-01",
              "1500-02-28T01:02:03.123456789"),
          values(
              row(2L, false, 127L, 32767L, Long.MAX_VALUE, -2.5, 0.1),
              "0.01 -99999999999999.9999 0.0000000001",
              row("abcde", "", "", UTF_8.encode("a")),
              "9999-12-31",
              "2024-03-10T02:30:00"),
          values(
              row(3L, true, 0L, 0L, 0L, 0.0, 0.0),
              "0.00 0.0000 12345678.5000000000",
              row("é", "x", "x", UTF_8.encode("a")),
              "1969-12-31",
              "1969-12-31T23:59:58.5"),
          IntStream.range(0, 16).mapToObj(i -> i == 0 ? (Object) 4L : null).toList());

  private static List<Object> values(
      List<Object> numbers, String decimals, List<Object> texts, String date, String timestamp) {
    List<Object> values = new ArrayList<>(numbers);
    List.of(decimals.split(" ")).forEach(decimal -> values.add(new BigDecimal(decimal)));
    values.addAll(texts);
    values.addAll(List.of(LocalDate.parse(date), LocalDateTime.parse(timestamp)));
    return values;
  }

  @BeforeAll
  static void createTables() throws Exception {
    HIVE.run("CREATE DATABASE vals");
    textTable("vals.in_text", COLUMNS, LINES.lines().map(List::of).toList());
    HIVE.run("CREATE TABLE vals.in_orc (%s) STORED AS ORC".formatted(COLUMNS));
    HIVE.run("CREATE TABLE vals.in_parquet (%s) STORED AS PARQUET".formatted(COLUMNS));
    // Hive writes Parquet in the JVM's zone, and New York has no 02:30 on that day in March.
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
    try {
      HIVE.run(
          "FROM vals.in_text INSERT INTO vals.in_orc SELECT * INSERT INTO vals.in_parquet SELECT *");
    } finally {
      TimeZone.setDefault(zone);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "orc", "parquet"})
  void everyTypeComesThroughBothInputsAndAsALookup(String format) throws Exception {
    Table table = described("vals.in_" + format);
    assertEveryReaderGives(table, List.of(), EXPECTED);
  }

  @Test
  void everyTypeComesThroughAJoin() throws Exception {
    Table fact = described("vals.in_orc");
    Table lookup = described("vals.in_text");
    Model model = model(fact, "", join(INNER, LOOKUP, "L", lookup, ref("F", fact, "ID")));
    FlatTable flat = flat(model, refs("L", lookup));
    SOURCE.createFlatTable(flat, new Fixtures.Report());

    assertThat(rows(flat)).containsExactlyInAnyOrderElementsOf(EXPECTED);
  }

  @Test
  void timesThatOrcOrOldCalendarsLoseAreKept() throws Exception {
    Table table =
        textTable(
            "vals.edges",
            "id int, dt date, ts timestamp",
            List.of(
                row(1, "1582-10-10", "1969-12-31 23:59:59.5"),
                row(2, "1582-10-04", "1969-12-31 23:59:59.000000001"),
                row(3, "1970-01-01", "1970-01-01 00:00:00.5")));

    assertEveryReaderGives(
        table,
        List.of(),
        List.of(
            row(1L, LocalDate.of(1582, 10, 10), LocalDateTime.parse("1969-12-31T23:59:59.5")),
            row(2L, LocalDate.of(1582, 10, 4), LocalDateTime.of(1969, 12, 31, 23, 59, 59, 1)),
            row(3L, LocalDate.EPOCH, LocalDateTime.parse("1970-01-01T00:00:00.5"))));
  }

  @Test
  void separatorsAndTheNullMarkerAreOrdinaryTextInATypedSource() throws Exception {
    List<String> texts =
        List.of("", "\\N", "NULL", "a,b", "a\tb", "a\nb\r", "'\"`;", "\u0001", "\u007f", "${x}\\");
    List<List<Object>> expected = new ArrayList<>(List.of(row(-1L, null, "next")));
    texts.forEach(text -> expected.add(row((long) texts.indexOf(text), text, "next")));
    HIVE.run("CREATE TABLE vals.odd (id int, s string, neighbour string) STORED AS ORC");
    HIVE.run(
        texts.stream()
            .map(text -> "(%d, %s, 'next')".formatted(texts.indexOf(text), HiveSql.literal(text)))
            .collect(joining(", ", "INSERT INTO vals.odd VALUES ", ", (-1, NULL, 'next')")));

    assertEveryReaderGives(described("vals.odd"), List.of(), expected);
  }

  @Test
  void aNullPartitionValueIsNull() throws Exception {
    HIVE.runScript(
        """
        CREATE TABLE vals.parted (id int) PARTITIONED BY (s string, dt date);
        INSERT INTO vals.parted VALUES (1, NULL, NULL), (2, 'a/b', '1969-12-31')
        """,
        0);

    assertEveryReaderGives(
        described("vals.parted"),
        List.of(),
        List.of(row(1L, null, null), row(2L, "a/b", LocalDate.of(1969, 12, 31))));
  }

  @Test
  void nullStringsAreNullAndStayTextInTheSql() throws Exception {
    String hostile = "x'), 1, 2) --\\";
    Table table =
        textTable(
            "vals.markers",
            "id int, s string, c char(4)",
            List.of(row(1, "NA", "NA"), row(2, "na", null), row(3, hostile, "1")));

    assertEveryReaderGives(
        table,
        List.of("NA", hostile),
        List.of(row(1L, null, null), row(2L, "na", null), row(3L, null, "1")));
  }

  @Test
  void columnsAreMatchedByNameAndWidenedToTheirDeclaredTypes() throws Exception {
    textTable(
        "vals.narrow",
        "extra int, s string, dt date, f float, n int, m decimal(5,1), code int, id smallint",
        List.of(row(0, "longer than declared", "2024-03-10", 0.1, 7, "-1234.5", 42, 1)));
    Table table =
        declared(
            "vals.narrow",
            "ID bigint",
            "CODE string",
            "M decimal(19,4)",
            "N decimal(12,2)",
            "F double",
            "DT timestamp",
            "S varchar(3)");

    assertEveryReaderGives(
        table,
        List.of(),
        List.of(
            row(
                1L,
                "42",
                new BigDecimal("-1234.5000"),
                new BigDecimal("7.00"),
                (double) 0.1f,
                LocalDateTime.parse("2024-03-10T00:00"),
                "longer than declared")));
  }

  private static void assertEveryReaderGives(
      Table table, List<String> nullStrings, List<List<Object>> expected) throws Exception {
    FlatTable flat = flat(model(table, ""), refs("F", table), Untimed.WHOLE, nullStrings);
    SOURCE.createFlatTable(flat, new Fixtures.Report());
    Model asLookup = model(table, "", join(LEFT, LOOKUP, "L", table, ref("F", table, "ID")));

    assertThat(rows(flat)).as("ORC").containsExactlyInAnyOrderElementsOf(expected);
    assertThat(rows(with(flat, "kylin.source.hive.input", "hcatalog")))
        .as("HCatalog")
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(lookupRows(flat(asLookup, flat.columns(), Untimed.WHOLE, nullStrings), table))
        .as("lookup")
        .containsExactlyInAnyOrderElementsOf(expected);
  }
}
