package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** Cubes of many daily segments, whose sales follow from the day and the row's number. */
enum ManySegments {
  /** Eight dimensions, so 255 cuboids, and so few rows that only the segments cost anything. */
  START(10, 0, "", "'A', 'B', 'C', 'D', 'E', 'F', 'CUSTOMER'"),

  /** Every day has the same lookup of a million customers. */
  LOOKUP(
      1000,
      1_000_000,
      ", 'lookups': [{'table': 'DEFAULT.CUSTOMERS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['CUSTOMER']}}]",
      "'A', {'table': 'CUSTOMERS', 'derived': ['NAME', 'CITY']}");

  static final String NAME = "sales";
  static final LocalDate FIRST_DAY = LocalDate.of(2020, 1, 1);
  static final int CITIES = 50;
  private static final Table SALES =
      table(
          "SALES",
          "SOLD date",
          "A int",
          "B int",
          "C int",
          "D int",
          "E int",
          "F int",
          "CUSTOMER int",
          "AMOUNT int");
  private static final Table CUSTOMERS = table("CUSTOMERS", "ID int", "NAME string", "CITY string");

  final int rowsPerDay;
  private final int customers;
  private final String joins;
  private final String dimensions;

  ManySegments(int rowsPerDay, int customers, String joins, String dimensions) {
    this.rowsPerDay = rowsPerDay;
    this.customers = customers;
    this.joins = joins;
    this.dimensions = dimensions;
  }

  /** Takes the data folder, the cube, a scratch folder, the file to report to, and the days. */
  public static void main(String[] args) throws IOException {
    try (Kylin kylin = Kylin.open(Path.of(args[0]), Settings.DEFAULTS)) {
      if (kylin.cubes().get(NAME).segments().isEmpty()) {
        checkState(kylin.catalog().projects().isEmpty(), "%s is unfinished. Delete it.", args[0]);
        valueOf(args[1]).make(kylin, Integer.parseInt(args[4]));
      }
    }
    Files.createFile(Path.of(args[3]));
    System.exit(0);
  }

  static Table table(String name, String... columns) {
    return new Table(
        TableName.parse(name),
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
            .toList(),
        false);
  }

  long customer(int day, int row) {
    return Math.floorMod(Fingerprints.mix((long) day * rowsPerDay + row), Math.max(100, customers));
  }

  static long amount(int day, int row) {
    return 1L + (day + row) % 97;
  }

  static String city(long customer) {
    return "City " + customer % CITIES;
  }

  static String nameOf(long customer) {
    return "Customer " + Long.toHexString(Fingerprints.mix(customer));
  }

  private void make(Kylin kylin, int days) throws IOException {
    String model =
        "{'name': 'm', 'fact_table': 'DEFAULT.SALES', 'partition_desc': {'partition_date_column': 'SOLD'}%s}"
            .formatted(joins);
    String cube =
        "{'name': '%s', 'model_name': 'm', 'dimensions': ['SOLD', %s], 'measures': ['SUM(AMOUNT)']}"
            .formatted(NAME, dimensions);
    kylin
        .catalog()
        .apply(
            List.of(
                new DefinitionFile("sales.json", TableJson.write(SALES)),
                new DefinitionFile("customers.json", TableJson.write(CUSTOMERS)),
                new DefinitionFile("model.json", model.replace('\'', '"')),
                new DefinitionFile("cube.json", cube.replace('\'', '"'))),
            NAME,
            false);
    List<ColumnRef> flat = kylin.catalog().cube(NAME).definition().flatColumns();
    List<Snapshot> lookups = customers == 0 ? List.of() : List.of(customers());
    KernelSegments segments = new KernelSegments(kylin, NAME);
    for (int day = 0; day < days; day++) {
      RowBatch rows = new RowBatch(flat.stream().map(ColumnRef::type).toList());
      for (int row = 0; row < rowsPerDay; row++) {
        for (int column = 0; column < flat.size(); column++) {
          rows.column(column).set(row, value(flat.get(column).name(), day, row));
        }
      }
      rows.setSize(rowsPerDay);
      segments.add(FIRST_DAY.plusDays(day), List.of(rows), lookups);
    }
    segments.finish();
  }

  private Object value(String column, int day, int row) {
    return switch (column) {
      case "SOLD" -> FIRST_DAY.plusDays(day);
      case "CUSTOMER", "ID" -> customer(day, row);
      case "AMOUNT" -> amount(day, row);
      default -> row % (2 + column.charAt(0) - 'A');
    };
  }

  private Snapshot customers() {
    Snapshot snapshot = new Snapshot(CUSTOMERS);
    RowBatch batch = new RowBatch(CUSTOMERS.columns().stream().map(Column::type).toList());
    for (long id = 0; id < customers; id++) {
      batch.add(List.of(id, nameOf(id), city(id)));
      if (batch.isFull() || id == customers - 1) {
        snapshot.add(batch);
        batch.setSize(0);
      }
    }
    return snapshot;
  }
}
