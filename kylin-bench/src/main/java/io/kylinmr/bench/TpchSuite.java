package io.kylinmr.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchColumnType;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** TPC-H's eight tables and 22 queries, as the generator's jar has them. */
final class TpchSuite {
  static final int QUERIES = 22;

  private TpchSuite() {}

  /** One query makes a view first, which becomes a WITH. */
  static String query(int number) throws IOException {
    String file = "queries/q" + number + ".sql";
    return Resources.toString(Resources.getResource(TpchTable.class, file), UTF_8)
        .replaceAll("(?m)^--.*", "")
        .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
        .replace(";", "")
        .strip();
  }

  static Path file(TpchTable<?> table, Path folder) {
    return folder.resolve(table.getTableName() + ".csv");
  }

  /** Writes a CSV file for each table, and returns the statements that load them into DuckDB. */
  static String write(double scale, Path folder) throws IOException {
    StringBuilder load = new StringBuilder();
    for (TpchTable<?> table : TpchTable.getTables()) {
      Path file = file(table, folder);
      try (Writer out = Files.newBufferedWriter(file)) {
        out.write(
            table.getColumns().stream()
                .map(TpchColumn::getColumnName)
                .collect(joining(",", "", "\n")));
        for (TpchEntity row : table.createGenerator(scale, 1, 1)) {
          // Every value ends in a bar, and none has a quote.
          String line = row.toLine();
          out.write('"' + line.substring(0, line.length() - 1).replace("|", "\",\"") + "\"\n");
        }
      }
      load.append(
          "CREATE TABLE %s (%s); COPY %1$s FROM '%s' (HEADER);\n"
              .formatted(
                  table.getTableName(),
                  table.getColumns().stream()
                      .map(column -> column.getColumnName() + " " + sqlOf(column.getType()))
                      .collect(joining(", ")),
                  file.toString().replace("'", "''")));
    }
    return load.toString();
  }

  private static String sqlOf(TpchColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER -> "BIGINT";
      case DOUBLE -> "DECIMAL(15, 2)";
      default -> type.getBase().name();
    };
  }
}
