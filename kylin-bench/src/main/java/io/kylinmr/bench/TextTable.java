package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.HiveSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A table as a folder with one text file, which has {@code |} between its values. */
final class TextTable {
  private TextTable() {}

  static String line(Object... values) {
    return Stream.of(values).map(Object::toString).collect(joining("|", "", "\n"));
  }

  /** Alone in its folder, as Hive wants it. */
  static Path file(String table, Path tables) {
    return tables.resolve(table).resolve("rows.txt");
  }

  /** The same, after making its folder. */
  static Path newFile(String table, Path tables) throws IOException {
    Files.createDirectories(tables.resolve(table));
    return file(table, tables);
  }

  static String createInHive(String table, String columns, Path folder) {
    return "CREATE EXTERNAL TABLE IF NOT EXISTS %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION %s"
        .formatted(table, columns, HiveSql.literal(folder.toString()));
  }
}
