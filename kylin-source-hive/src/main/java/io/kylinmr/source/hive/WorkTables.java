package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.files.FileInput;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/** The Hive tables that one build makes for itself. */
record WorkTables(Hive hive, String installationId, FlatTable table) {
  static final String PREFIX = "KYLIN_INTERMEDIATE_";
  private static final String OWNER = "kylinmr.owner.v1";
  private static final String COMPLETE = "kylin.complete";

  /** Small stripes let the files be split finely. */
  private static final int STRIPE_BYTES = 8 << 20;

  private static TableName flatName(String id, Settings settings) {
    return new TableName(
        settings.get(HiveSettings.FLAT_TABLE_DATABASE), PREFIX + id.replace('-', '_'));
  }

  /** The id of the build that made a table; empty for a copy, or another installation's table. */
  static Optional<String> ownerOf(HiveTable table, String installationId) {
    String before = installationId + " " + table.name() + " ";
    return Optional.ofNullable(table.properties().get(OWNER))
        .filter(tag -> tag.startsWith(before))
        .map(tag -> tag.substring(before.length()));
  }

  TableName flat() {
    return flatName(table.id(), table.settings());
  }

  TableName lost() {
    return suffixed("lost");
  }

  TableName even() {
    return suffixed("even");
  }

  TableName copyOf(Table lookup) {
    List<TableName> joined = table.model().joins().stream().map(j -> j.table().name()).toList();
    return suffixed("lookup_" + joined.indexOf(lookup.name()));
  }

  List<Column> flatColumns() {
    return columnsFor(table.columns());
  }

  /** ALIAS_COLUMN, with a number added where two columns would share a name. */
  static List<Column> columnsFor(List<ColumnRef> held) {
    List<Column> columns = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (ColumnRef column : held) {
      String name = (column.alias() + "_" + column.name()).replaceAll("\\W", "_");
      while (!taken.add(name)) {
        name += "_" + columns.size();
      }
      columns.add(new Column(name, column.type()));
    }
    return columns;
  }

  void create(TableName name, List<Column> columns) throws IOException, InterruptedException {
    Map<String, String> properties =
        Map.of(
            "orc.compress",
            "SNAPPY",
            "orc.stripe.size",
            Integer.toString(STRIPE_BYTES),
            "orc.proleptic.gregorian",
            "true",
            OWNER,
            installationId + " " + name + " " + table.id());
    hive.run(HiveSql.createOrcTable(name, columns, properties));
  }

  void createDatabase() throws IOException, InterruptedException {
    if (!flat().database().equals("DEFAULT")) {
      hive.run(HiveSql.createDatabase(flat().database()));
    }
  }

  /** Hive moves a table's files into place one by one, so a crash can leave some of them. */
  void markComplete(TableName name) throws IOException, InterruptedException {
    hive.run(
        "ALTER TABLE %s SET TBLPROPERTIES ('%s'='true')".formatted(HiveSql.table(name), COMPLETE));
  }

  Optional<HiveTable> ifComplete(TableName name) throws IOException, InterruptedException {
    return hive.describe(name).filter(found -> found.properties().containsKey(COMPLETE));
  }

  /** A missing table counts as bad input, so that a resumed job starts over and makes it again. */
  HiveTable existing(TableName name) throws IOException, InterruptedException {
    return hive.describe(name)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "The build's table %s is gone from Hive. Resume the job to make it again."
                        .formatted(name)));
  }

  OrcFolder footers(TableName name) throws IOException, InterruptedException {
    return OrcFolder.read(new Path(existing(name).location()), hive.configuration());
  }

  FileInput rowsOf(HiveTable made, List<Column> columns) throws IOException {
    return FileInput.ofOrc(new Path(made.location()), columns, hive.configuration());
  }

  void drop(TableName name) throws IOException, InterruptedException {
    hive.drop(name);
  }

  static void dropAll(Hive hive, String id, Settings settings, boolean keepFlat)
      throws IOException, InterruptedException {
    TableName flat = flatName(id, settings);
    for (TableName name : hive.tables(flat.database())) {
      if (name.name().matches(flat.name() + "(_LOST|_EVEN|_LOOKUP_\\d+)?")
          && !(keepFlat && name.equals(flat))) {
        hive.drop(name);
      }
    }
  }

  private TableName suffixed(String suffix) {
    return new TableName(flat().database(), flat().name() + "_" + suffix);
  }
}
