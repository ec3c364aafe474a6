package io.kylinmr.rest;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;

/**
 * A JDBC client for a JVM of its own, in another time zone. It prints one day's row as it sees it.
 */
public final class ZonedClient {
  private ZonedClient() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(arguments[0], arguments[1], arguments[2]);
        PreparedStatement statement =
            connection.prepareStatement(
                "select d, ts, cast(ts as varchar(19)) from everything where d = ? and ts < ? group by d, ts")) {
      for (String day : new String[] {"2024-03-10", "2024-03-12"}) {
        statement.setDate(1, java.sql.Date.valueOf(day));
        statement.setTimestamp(2, Timestamp.valueOf(day + " 23:59:59.124"));
        try (ResultSet row = statement.executeQuery()) {
          while (row.next()) {
            System.out.println(
                row.getString(1) + " | " + row.getDate(1) + " | " + row.getString(3));
            System.out.println(row.getString(2) + " | " + row.getTimestamp(2));
          }
        }
      }
    }
  }
}
