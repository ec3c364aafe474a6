package io.kylinmr.bench;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** DuckDB on the star's raw tables, in memory and in the client's own process. */
public final class DuckDbQueries {
  /** Connections to one name share a database. */
  private static final String URL = "jdbc:duckdb:memory:star";

  private DuckDbQueries() {}

  /** Takes the tables' folder, the file to report to and how long to warm up. */
  public static void main(String[] args) throws Exception {
    List<QueryLoad.Client> clients = new ArrayList<>();
    for (int i = 0; i < QueryLoad.CLIENTS; i++) {
      Connection connection = DriverManager.getConnection(URL, DuckDbRun.settings());
      clients.add(sql -> rows(connection, sql));
    }
    load(clients.get(0), Path.of(args[0]));
    QueryLoad.measure(clients, Duration.parse(args[2])).write(Path.of(args[1]));
  }

  static void load(QueryLoad.Client client, Path folder) throws Exception {
    for (StarTable table : StarTable.values()) {
      client.rows(
          "CREATE TABLE %s (%s); COPY %s FROM '%s' (DELIMITER '|', HEADER false); SELECT 1"
              .formatted(
                  table, table.columns(), table, table.file(folder).toString().replace("'", "''")));
    }
  }

  static List<String> rows(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet results = statement.executeQuery(sql)) {
      int columns = results.getMetaData().getColumnCount();
      while (results.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int column = 1; column <= columns; column++) {
          row.add(results.getString(column));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }
}
