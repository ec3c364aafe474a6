package io.kylinmr.hive.embedded;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** The folder that holds the metastore and the warehouse. */
final class HiveHome {
  private static final String DERBY_HAS_SHUT_DOWN = "08006";

  /** Derby and Hadoop read these in a path as separators or wildcards. */
  private static final CharMatcher SYNTAX = CharMatcher.anyOf(",;:*?[]{}\\");

  private record LocationColumn(String table, String column) {}

  private static final List<LocationColumn> LOCATIONS =
      List.of(
          new LocationColumn("CTLGS", "LOCATION_URI"),
          new LocationColumn("DBS", "DB_LOCATION_URI"),
          new LocationColumn("DBS", "DB_MANAGED_LOCATION_URI"),
          new LocationColumn("SDS", "LOCATION"));

  private final Path folder;
  private final Path metastore;
  private final Path incompleteMark;

  HiveHome(Path folder) {
    this.folder = folder.toAbsolutePath().normalize();
    this.metastore = this.folder.resolve("metastore");
    this.incompleteMark = this.folder.resolve("metastore.incomplete");
  }

  Path scratch() {
    return folder.resolve("scratch");
  }

  /** As the metastore spells locations: with a scheme, and nothing escaped. */
  String warehouse() {
    return "file:" + folder.resolve("warehouse");
  }

  String jdbcUrl() {
    return "jdbc:derby:" + metastore;
  }

  /** Clears up after a crash or a move. Call it before the metastore starts. */
  void prepare() throws IOException {
    if (SYNTAX.matchesAnyOf(folder.toString())) {
      throw new InvalidInputException(
          "Hive cannot keep its data in %s, because the path has one of , ; : * ? [ ] { } \\ in it. Choose another folder."
              .formatted(folder));
    }
    Files.createDirectories(folder);
    // Derby has no other way to be told, and would write into the working directory.
    System.setProperty("derby.stream.error.file", folder.resolve("derby.log").toString());
    if (Files.exists(incompleteMark) || !Files.exists(metastore)) {
      Files.write(incompleteMark, new byte[0]);
      FileUtils.deleteDirectory(metastore.toFile());
    } else {
      mendLocations();
    }
    FileUtils.deleteDirectory(scratch().toFile());
    Files.createDirectories(scratch());
  }

  /** From here on the metastore may hold users' tables, and is never started afresh. */
  void markComplete() throws IOException {
    Files.deleteIfExists(incompleteMark);
  }

  /** Lets go of the database's files and lock. */
  void closeDatabase() throws IOException {
    try {
      DriverManager.getConnection(jdbcUrl() + ";shutdown=true").close();
    } catch (SQLException e) {
      if (!DERBY_HAS_SHUT_DOWN.equals(e.getSQLState())) {
        throw new IOException("Cannot close Hive's metastore in " + metastore, e);
      }
    }
  }

  /**
   * Locations are absolute. The catalog's own says where this folder was when they were written.
   */
  private void mendLocations() throws IOException {
    try (Connection derby = DriverManager.getConnection(jdbcUrl())) {
      String oldWarehouse = catalogLocation(derby);
      if (!oldWarehouse.equals(warehouse())) {
        derby.setAutoCommit(false);
        for (LocationColumn location : LOCATIONS) {
          replacePrefix(derby, location, parentOf(oldWarehouse), parentOf(warehouse()));
        }
        derby.commit();
      }
    } catch (SQLException e) {
      SQLException cause = e.getNextException() == null ? e : e.getNextException();
      throw new IOException(
          "Cannot open Hive's metastore in %s (%s). Stop any other process that uses it, or restore it from a backup."
              .formatted(metastore, cause.getMessage()),
          e);
    }
  }

  private static String parentOf(String location) {
    return location.substring(0, location.lastIndexOf('/') + 1);
  }

  private static String catalogLocation(Connection derby) throws SQLException {
    try (Statement query = derby.createStatement();
        ResultSet row = query.executeQuery("SELECT LOCATION_URI FROM CTLGS WHERE NAME = 'hive'")) {
      row.next();
      return row.getString(1);
    }
  }

  private static void replacePrefix(
      Connection derby, LocationColumn location, String from, String to) throws SQLException {
    try (ResultSet table = derby.getMetaData().getTables(null, null, location.table(), null)) {
      if (!table.next()) {
        return;
      }
    }
    String sql =
        "UPDATE %1$s SET %2$s = CAST(? AS VARCHAR(4000)) || SUBSTR(%2$s, ?) WHERE LOCATE(?, %2$s) = 1"
            .formatted(location.table(), location.column());
    try (PreparedStatement update = derby.prepareStatement(sql)) {
      update.setString(1, to);
      update.setInt(2, from.length() + 1);
      update.setString(3, from);
      update.executeUpdate();
    }
  }
}
