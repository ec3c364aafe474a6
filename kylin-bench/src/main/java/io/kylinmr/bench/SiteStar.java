package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.HiveSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A star as sites keep theirs: the tables of {@link BenchCube#STAR}, each in a folder under {@code
 * tables}. {@link SiteFiles} writes them.
 */
record SiteStar(Layout layout, Path tables) {
  /** These days touch 80 months. */
  static final LocalDate FIRST_DAY = LocalDate.of(1992, 1, 15);

  static final int DAYS = 2_400;
  static final String DATE = "ship_date";

  /** How the tables are stored. Only the fact table has partitions. */
  enum Layout {
    TEXT(""),
    ORC(""),
    PARQUET_BY_MONTH("ship_month"),
    PARQUET_BY_DAY(DATE);

    private final String partition;

    Layout(String partition) {
      this.partition = partition;
    }

    /** The table's partition column; empty if it has none. */
    String partitionOf(String table) {
      return table.equals(BenchCube.FACT) ? partition : "";
    }
  }

  /** The statements that give Hive one of the tables, under {@code name}. */
  List<String> createInHive(String table, String name) throws IOException {
    Path folder = tables.resolve(table);
    String partition = layout.partitionOf(table);
    String columns =
        BenchCube.columnsOf(table).stream()
            .filter(column -> !column.name().equals(partition))
            .map(column -> column.name() + " " + column.type())
            .collect(joining(", "));
    if (layout == Layout.TEXT) {
      return List.of(TextTable.createInHive(name, columns, folder));
    }
    List<String> statements = new ArrayList<>();
    statements.add(
        "CREATE EXTERNAL TABLE %s (%s) %s STORED AS %s LOCATION %s"
            .formatted(
                name,
                columns,
                partition.isEmpty()
                    ? ""
                    : "PARTITIONED BY (%s %s)"
                        .formatted(partition, partition.equals(DATE) ? "date" : "string"),
                layout == Layout.ORC ? "ORC" : "PARQUET",
                HiveSql.literal(folder.toString())));
    if (!partition.isEmpty()) {
      try (Stream<Path> parts = Files.list(folder)) {
        statements.add(
            parts
                .map(part -> part.getFileName().toString().replace("=", "='"))
                .sorted()
                .collect(
                    joining("') PARTITION (", "ALTER TABLE " + name + " ADD PARTITION (", "')")));
      }
    }
    return statements;
  }

  /** The joined rows of a Parquet layout, for DuckDB's FROM. */
  String inDuckDb() {
    return "%s JOIN %s ON ship_date = day_key JOIN %s ON customer = customer_key JOIN %s ON part = part_key"
        .formatted(read(BenchCube.FACT), read("days"), read("customers"), read("parts"));
  }

  private String read(String table) {
    return "read_parquet(%s)".formatted(TextTable.quoted(tables.resolve(table).resolve("**")));
  }
}
