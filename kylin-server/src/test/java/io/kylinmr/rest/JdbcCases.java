package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.server.build.Oracle;
import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a program sees through Apache Kylin's own drivers. */
abstract class JdbcCases {
  private final TestServer server;
  private final Oracle example;

  JdbcCases(TestServer server, Oracle example) {
    this.server = server;
    this.example = example;
  }

  @ParameterizedTest
  @EnumSource
  void theExampleAnswersAsPlainSqlDoes(StockDriver driver) throws Exception {
    String sql =
        "select t1.date1, t2.regionname, productname, sum(t1.price), sum(t1.amount) from dw_sales t1"
            + " inner join dim_region t2 on t1.regionid = t2.regionid"
            + " inner join dim_product t3 on t1.productid = t3.productid"
            + " group by t1.date1, t2.regionid, t2.regionname, t3.productid, t3.productname";
    try (Connection connection = connect(driver, "ann", "sample")) {
      assertThat(sorted(rows(connection, sql))).isEqualTo(sorted(example.rows(sql)));
      assertThat(rows(connection, "explain plan for " + sql).toString())
          .contains("sample_sales")
          .doesNotContain("Hive");
    }
  }

  @ParameterizedTest
  @EnumSource
  void theTablesOfCubesAreListedWithTheirColumns(StockDriver driver) throws Exception {
    try (Connection connection = connect(driver, "tim", AllTypes.PROJECT)) {
      DatabaseMetaData meta = connection.getMetaData();
      assertThat(Oracle.rows(meta.getTables(null, null, "%", null)))
          .extracting(table -> table.subList(0, 4))
          .containsExactly(List.of("defaultCatalog", "DB", "EVERYTHING", "TABLE"));
      assertThat(rows(connection, "show tables")).containsExactly(List.of("DB", "EVERYTHING", ""));
      assertThat(Oracle.rows(connection.prepareStatement("describe everything").executeQuery()))
          .startsWith(List.of("D", "date", ""));
      assertThat(Oracle.rows(meta.getSchemas())).containsExactly(List.of("DB", "defaultCatalog"));
      List<List<String>> columns = Oracle.rows(meta.getColumns(null, "DB", "EVERYTHING", "%"));
      assertThat(columns.stream().map(column -> column.get(3) + " " + column.get(5)))
          .containsExactly(
              "D DATE",
              "TS TIMESTAMP",
              "TM VARCHAR",
              "B BOOLEAN",
              "TI TINYINT",
              "SI SMALLINT",
              "I INTEGER",
              "L BIGINT",
              "F DOUBLE",
              "DB DOUBLE",
              "DC DECIMAL",
              "WIDE DECIMAL",
              "S VARCHAR",
              "C VARCHAR",
              "BIN VARCHAR",
              "V INTEGER");
      assertThat(List.of(columns.get(10).get(6), columns.get(10).get(8)))
          .containsExactly("10", "2");
      assertThat(
              rows(
                  connection,
                  "select sum(v) from \"defaultCatalog\".\"DB\".\"EVERYTHING\" where b"))
          .containsExactly(List.of("1"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeAndItsNullIsRead(StockDriver driver) throws Exception {
    String sql = "select %s, null from everything where i < 0 or i is null order by d";
    try (Connection connection = connect(driver, "tim", AllTypes.PROJECT);
        ResultSet row =
            connection.createStatement().executeQuery(sql.formatted(AllTypes.COLUMNS))) {
      assertThat(objects(row))
          .containsExactly(
              Date.valueOf("2024-03-10"),
              Timestamp.valueOf("2024-03-10 02:30:00"),
              "03:04:05",
              true,
              Byte.MIN_VALUE,
              Short.MAX_VALUE,
              Integer.MIN_VALUE,
              Long.MAX_VALUE,
              0.1,
              1e-300,
              new BigDecimal("1.50"),
              new BigDecimal("1234567890123456789012345678.0123456789"),
              "it's \"é\" 東京 😀",
              "abc",
              "00ff",
              null);
      assertThat(row.getBigDecimal("DC")).isEqualTo("1.50");
      assertThat(objects(row).subList(1, 16)).containsOnlyNulls();
      assertThat(row.next()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeOfParameterFindsItsRow(StockDriver driver) throws Exception {
    String sql =
        "select sum(v) from everything where d = ? and ts = ? and tm = ? and b = ? and ti = ? and si = ?"
            + " and i = ? and l = ? and f = ? and db = ? and wide = ? and s = ?";
    try (Connection connection = connect(driver, "tim", AllTypes.PROJECT);
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setDate(1, Date.valueOf("2024-03-10"));
      statement.setTimestamp(2, Timestamp.valueOf("2024-03-10 02:30:00"));
      statement.setTime(3, Time.valueOf("03:04:05"));
      statement.setBoolean(4, true);
      statement.setByte(5, Byte.MIN_VALUE);
      statement.setShort(6, Short.MAX_VALUE);
      statement.setInt(7, Integer.MIN_VALUE);
      statement.setLong(8, Long.MAX_VALUE);
      statement.setFloat(9, 0.1f);
      statement.setDouble(10, 1e-300);
      statement.setBigDecimal(11, new BigDecimal("1234567890123456789012345678.0123456789"));
      statement.setString(12, "it's \"é\" 東京 😀");
      assertThat(sum(statement)).isEqualTo("1");
      statement.setString(12, "' or ''='");
      assertThat(sum(statement)).isNull();
    }
  }

  @Test
  void aPreparedStatementFollowsItsParameterAndNewSegments() throws Exception {
    String sql = "select sum(v) from everything where c = ?";
    try (Connection older = connect(StockDriver.V2, "tim", AllTypes.PROJECT);
        Connection newer = connect(StockDriver.V3, "tim", AllTypes.PROJECT)) {
      List<PreparedStatement> both =
          List.of(older.prepareStatement(sql), newer.prepareStatement(sql));
      for (PreparedStatement statement : both) {
        statement.setString(1, "abc");
        assertThat(sum(statement)).isEqualTo("1");
        statement.setString(1, "a");
        assertThat(sum(statement)).isEqualTo("4");
      }
      AllTypes.build(server, "2024-03-13", "2024-03-14");
      for (PreparedStatement statement : both) {
        assertThat(sum(statement)).isEqualTo("12");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void maxRowsAndTheClientsDialectApply(StockDriver driver) throws Exception {
    Map<String, String> settings =
        Map.of(
            "user",
            "ann",
            "password",
            TestServer.PASSWORD,
            "quoting",
            "BACK_TICK",
            "unquotedCasing",
            "UNCHANGED",
            "caseSensitive",
            "false");
    try (Connection connection = driver.connect(StockDriver.url(server, "sample"), settings);
        Statement statement = connection.createStatement()) {
      statement.setMaxRows(2);
      ResultSet days =
          statement.executeQuery(
              "select distinct `date1` as TheDay from dw_sales order by 1 limit 9");
      assertThat(days.getMetaData().getColumnLabel(1)).isEqualTo("TheDay");
      assertThat(Oracle.rows(days)).containsExactly(List.of("2024-01-01"), List.of("2024-01-02"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRefusalIsAnExceptionThatSaysWhy(StockDriver driver) throws Exception {
    assertThatThrownBy(
            () ->
                driver.connect(
                    StockDriver.url(server, "sample"), Map.of("user", "bob", "password", "wrong")))
        .isInstanceOf(SQLException.class)
        .hasStackTraceContaining("401");
    try (Connection connection = connect(driver, "ann", "sample")) {
      assertThatThrownBy(() -> rows(connection, "select prize from dw_sales"))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("PRIZE");
      assertThat(rows(connection, "select count(*) from dw_sales"))
          .containsExactly(List.of("20000"));
    }
  }

  /** The driver parses a TIMESTAMP in its JVM's zone, so it cannot hold a time that was skipped. */
  @ParameterizedTest
  @CsvSource({
    "V2, America/New_York, 03:30:00, 04:30:00",
    "V3, America/New_York, 03:30:00, 04:30:00",
    "V2, Pacific/Kiritimati, 02:30:00, 02:30:00",
    "V3, America/Phoenix, 02:30:00, 02:30:00"
  })
  void aZoneShiftsOnlyATimestampThatItsClocksSkipped(
      StockDriver driver, String zone, String asString, String asTimestamp, @TempDir Path folder)
      throws Exception {
    Path errors = folder.resolve("errors");
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
    try {
      Process client =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-Duser.timezone=" + zone,
                  "-cp",
                  driver.classPath()
                      + File.pathSeparator
                      + TestServer.ROOT.resolve("kylin-server/target/test-classes"),
                  ZonedClient.class.getName(),
                  StockDriver.url(server, AllTypes.PROJECT),
                  "tim",
                  TestServer.PASSWORD)
              .redirectError(errors.toFile())
              .start();
      String printed = new String(client.getInputStream().readAllBytes(), UTF_8);
      assertThat(client.waitFor()).as(Files.readString(errors)).isZero();
      assertThat(printed.lines())
          .containsExactly(
              "2024-03-10 | 2024-03-10 | 2024-03-10 02:30:00",
              "2024-03-10 %s | 2024-03-10 %s.0".formatted(asString, asTimestamp),
              "2024-03-12 | 2024-03-12 | 2024-03-12 23:59:59",
              "2024-03-12 23:59:59 | 2024-03-12 23:59:59.123");
    } finally {
      TimeZone.setDefault(usual);
    }
  }

  private Connection connect(StockDriver driver, String user, String project) throws Exception {
    return driver.connect(
        StockDriver.url(server, project), Map.of("user", user, "password", TestServer.PASSWORD));
  }

  private static List<List<String>> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return Oracle.rows(statement.executeQuery(sql));
    }
  }

  private static String sum(PreparedStatement statement) throws SQLException {
    return Oracle.rows(statement.executeQuery()).get(0).get(0);
  }

  private static List<Object> objects(ResultSet row) throws SQLException {
    assertThat(row.next()).isTrue();
    List<Object> values = new ArrayList<>();
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      values.add(row.getObject(column));
    }
    return values;
  }

  private static List<String> sorted(List<List<String>> rows) {
    return rows.stream().map(List::toString).sorted().toList();
  }
}
