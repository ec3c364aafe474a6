package io.kylinmr.query.testing;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** An in-memory DuckDB, set to our semantics: the source of rows, and the oracle of answers. */
public final class DuckDb implements AutoCloseable {
  private final Connection connection;

  DuckDb() throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("autoload_known_extensions", "false");
    properties.setProperty("autoinstall_known_extensions", "false");
    properties.setProperty("threads", "1");
    connection = DriverManager.getConnection("jdbc:duckdb:", properties);
    run("SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
    run("SET order_by_non_integer_literal = true");
  }

  void run(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  /** Values are boxed as a {@link io.kylinmr.metadata.type.ColumnVector} boxes them. */
  public List<List<Object>> rows(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          row.add(value(result, column));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  private static Object value(ResultSet result, int column) throws SQLException {
    Object value = result.getObject(column);
    if (value instanceof Timestamp) {
      return result.getObject(column, LocalDateTime.class);
    } else if (value instanceof Blob) {
      return ByteBuffer.wrap(result.getBytes(column));
    } else if (value instanceof LocalTime) {
      return result.getString(column);
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof BigInteger number) {
      return new BigDecimal(number);
    } else if (value instanceof Byte || value instanceof Short || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    return value;
  }

  /** The schema {@code main} stands for Hive's default database. */
  List<Table> tables() throws SQLException {
    Map<TableName, List<Column>> columns = new LinkedHashMap<>();
    for (List<Object> row :
        rows(
            """
            SELECT CASE schema_name WHEN 'main' THEN 'default' ELSE schema_name END,
              table_name, column_name, replace(data_type, 'BLOB', 'BINARY')
            FROM duckdb_columns() WHERE NOT internal ORDER BY 1, 2, column_index
            """)) {
      columns
          .computeIfAbsent(
              new TableName((String) row.get(0), (String) row.get(1)), name -> new ArrayList<>())
          .add(new Column((String) row.get(2), DataType.parse((String) row.get(3))));
    }
    return columns.entrySet().stream()
        .map(table -> new Table(table.getKey(), table.getValue(), false))
        .toList();
  }

  static String name(TableName table) {
    return "\"%s\".\"%s\""
        .formatted(table.database().equals("DEFAULT") ? "main" : table.database(), table.name());
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
