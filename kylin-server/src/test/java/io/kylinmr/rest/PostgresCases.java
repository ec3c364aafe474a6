package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Lists;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.server.build.Oracle;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program sees through PostgreSQL's JDBC driver. */
abstract class PostgresCases {
  private final TestServer server;
  private final Oracle example;

  PostgresCases(TestServer server, Oracle example) {
    this.server = server;
    this.example = example;
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "prepareThreshold=-1", "preferQueryMode=simple"})
  void aPreparedQueryAnswersAsPlainSqlDoes(String options) throws Exception {
    String sql =
        "select regionname, sum(price), count(*) from dw_sales s join dim_region r on s.regionid = r.regionid"
            + " where date1 >= %s and s.regionid > %s group by regionname order by regionname";
    LocalDate first =
        LocalDate.parse(example.rows("select min(date1) from dw_sales").get(0).get(0));
    try (Connection connection = server.postgres("ann", "sample", options);
        PreparedStatement statement = connection.prepareStatement(sql.formatted("?", "?"))) {
      connection.setAutoCommit(false);
      statement.setFetchSize(2);
      // From the fifth run on, the driver names the statement and asks for binary values.
      for (int run = 0; run < 7; run++) {
        statement.setDate(1, Date.valueOf(first.plusDays(run)));
        statement.setInt(2, run % 3);

        assertThat(Oracle.rows(statement.executeQuery()))
            .isEqualTo(example.rows(sql.formatted("date '" + first.plusDays(run) + "'", run % 3)));
      }
      connection.commit();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1"})
  void everyTypeAndItsNullIsReadAndCanBeAParameter(String options) throws Exception {
    List<Object> values =
        List.of(
            Date.valueOf("2024-03-10"),
            Timestamp.valueOf("2024-03-10 02:30:00"),
            "03:04:05",
            true,
            -128,
            32_767,
            Integer.MIN_VALUE,
            Long.MAX_VALUE,
            0.1f,
            1e-300,
            new BigDecimal("1.50"),
            new BigDecimal("1234567890123456789012345678.0123456789"),
            "it's \"é\" 東京 😀",
            "abc",
            "00ff");
    List<String> columns = List.of(AllTypes.COLUMNS.split(", "));
    String sql = "select %s from everything where i < ? or i is null order by d";
    try (Connection connection = server.postgres("tim", AllTypes.PROJECT, options)) {
      PreparedStatement statement = connection.prepareStatement(sql.formatted(AllTypes.COLUMNS));
      statement.setInt(1, 0);
      ResultSet rows = statement.executeQuery();
      assertThat(objects(rows)).isEqualTo(values);
      assertThat(objects(rows).subList(1, values.size())).containsOnlyNulls();

      for (int i = 0; i < columns.indexOf("BIN"); i++) {
        PreparedStatement filter =
            connection.prepareStatement(
                "select min(d) from everything where %s = %s"
                    .formatted(columns.get(i), values.get(i) instanceof Float ? "?::real" : "?"));
        filter.setObject(1, values.get(i));
        assertThat(Oracle.rows(filter.executeQuery()))
            .as(columns.get(i))
            .containsExactly(List.of("2024-03-10"));
      }
    }
  }

  @Test
  void whatAReaderMustKnowComesAsWarnings() throws Exception {
    try (Connection sample = server.postgres("ann", "sample", "");
        Connection types = server.postgres("tim", AllTypes.PROJECT, "")) {
      assertThat(
              warnings(sample, "select approx_count_distinct(customerid) as people from dw_sales"))
          .contains("Approximate: people.");
      assertThat(warnings(sample, "select count(*) from dw_sales")).doesNotContain("Approximate");
      assertThat(warnings(types, "select sum(v) from everything where d >= '2024-03-10'"))
          .contains("As of the last build", "all_types", "2024-03-11", "2024-03-13 onwards");
      assertThat(warnings(types, "select sum(v) from everything where d = '2024-03-10'")).isEmpty();
    }
    assertThat(server.kylin.queryLog().read("sample"))
        .filteredOn(logged -> logged.sql().contains("as people"))
        .extracting(LoggedQuery::user, LoggedQuery::protocol)
        .containsExactly(tuple("ann", "postgres"));
  }

  @Test
  void theMetadataHasTablesColumnsAndKeys() throws Exception {
    try (Connection connection = server.postgres("ann", "sample", "")) {
      DatabaseMetaData meta = connection.getMetaData();

      assertThat(Oracle.rows(meta.getCatalogs())).containsExactly(List.of("sample"));
      assertThat(column(meta.getSchemas(), "TABLE_SCHEM")).contains("kylin_sample");
      assertThat(column(meta.getTables(null, null, "%", new String[] {"TABLE"}), "TABLE_NAME"))
          .contains("dim_region", "dw_sales");
      assertThat(Oracle.rows(meta.getColumns(null, "kylin_sample", "dw_sales", "%")))
          .extracting(column -> column.get(3) + " " + column.get(5))
          .contains("date1 date", "price numeric", "regionid int4");
      assertThat(column(meta.getPrimaryKeys(null, null, "dim_region"), "COLUMN_NAME"))
          .containsExactly("regionid");
      assertThat(column(meta.getImportedKeys(null, null, "dw_sales"), "PKTABLE_NAME"))
          .contains("dim_region", "dim_product");
      assertThat(column(meta.getTypeInfo(), "TYPE_NAME")).contains("numeric", "timestamp");
      assertThat(connection.isValid(10)).isTrue();
      assertThat(connection.getSchema()).isEqualTo("kylin_sample");
    }
  }

  private static String warnings(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      SQLWarning first = statement.getWarnings();
      return first == null ? "" : Lists.newArrayList(first).toString();
    }
  }

  private static List<String> column(ResultSet rows, String name) throws SQLException {
    int index = rows.findColumn(name) - 1;
    return Oracle.rows(rows).stream().map(row -> row.get(index)).toList();
  }

  private static List<Object> objects(ResultSet rows) throws SQLException {
    assertThat(rows.next()).isTrue();
    List<Object> values = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      values.add(rows.getObject(i));
    }
    return values;
  }
}
