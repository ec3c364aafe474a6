package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.HiveSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

  static String inDuckDb(Path file, List<Shape.Column> columns) {
    return "read_csv(%s, delim='|', header=false, auto_detect=false, nullstr='%s', columns={%s})"
        .formatted(
            quoted(file),
            Shape.NULL,
            columns.stream()
                .map(column -> "'%s': '%s'".formatted(column.name(), column.type()))
                .collect(joining(", ")));
  }

  /** A path as DuckDB takes it. */
  static String quoted(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }
}
