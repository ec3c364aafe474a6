package io.kylinmr.source.hive;

import static io.kylinmr.hive.HiveSql.identifier;
import static java.util.stream.Collectors.joining;

import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.hive.files.FileFormat;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads a build's lookups: directly, or through HCatalog after Hive has copied those that need it.
 */
final class LookupTables {
  private static final String ALIAS = "SOURCE";

  private final Hive hive;
  private final FlatTable table;
  private final WorkTables work;

  LookupTables(Hive hive, String installationId, FlatTable table) {
    this.hive = hive;
    this.table = table;
    this.work = new WorkTables(hive, installationId, table);
  }

  /**
   * Checks that the mappers may join the snapshots: each is read directly or from Hive's copy, and
   * so has the values that Hive would join.
   */
  void checkJoinable(SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    long bytes = 0;
    for (List<Join> joins : table.model().lookups().values()) {
      HiveTable real = sources.table(joins.get(0).alias());
      Table fitting = SourceTables.fitting(joins.get(0).table(), real);
      try {
        bytes += new DirectPlanner(hive, table).lookup(fitting, real).files().bytes();
      } catch (NeedsHiveException e) {
        if (!needsCopy(real)) {
          throw e;
        }
      }
    }
    DirectPlanner.checkSizeOfLookups(bytes);
  }

  /** Says whether any lookup needed a copy. */
  boolean materialize(StepContext context) throws IOException, InterruptedException {
    List<Table> lookups =
        table.model().joins().stream()
            .filter(join -> join.kind() == Join.Kind.LOOKUP)
            .map(Join::table)
            .distinct()
            .toList();
    boolean copied = false;
    for (Table lookup : lookups) {
      SourceTables source = SourceTables.describe(hive, Map.of(ALIAS, lookup));
      HiveTable real = source.table(ALIAS);
      if (needsCopy(real)) {
        Table fitting = SourceTables.fitting(lookup, real);
        try {
          new DirectPlanner(hive, table).lookup(fitting, real);
        } catch (NeedsHiveException e) {
          context.log("Hive copies %s, because %s.".formatted(lookup.name(), e.getMessage()));
          context.log(copy(fitting, source));
          copied = true;
        }
      }
    }
    return copied;
  }

  void read(Table lookup, Consumer<RowBatch> batches) throws IOException, InterruptedException {
    SourceTables source = SourceTables.describe(hive, Map.of(ALIAS, lookup));
    source.check(columns(lookup));
    try {
      DirectPlanner planner = new DirectPlanner(hive, table);
      planner.read(planner.lookup(lookup, source.table(ALIAS)), batches);
    } catch (NeedsHiveException e) {
      readThroughHive(lookup, source, batches);
    }
  }

  private void readThroughHive(Table lookup, SourceTables source, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    TableName readable = lookup.name();
    if (needsCopy(source.table(ALIAS))) {
      readable = work.copyOf(lookup);
      if (work.ifComplete(readable)
          .filter(made -> SourceTables.fitting(lookup, made).equals(lookup))
          .isEmpty()) {
        copy(lookup, source);
      }
    } else {
      checkOf(lookup).check(source.table(ALIAS));
    }
    HadoopTask.read(
        HCatalogInput.of(hive, hive.existing(readable), lookup.columns()),
        hive.configuration(),
        batch -> {
          applyNullStrings(lookup, batch);
          batches.accept(batch);
        });
  }

  /**
   * HCatalog cannot read views, transactional tables or some types. It takes a header line for a
   * row, and a NULL partition for the text that names its folder. It finds Parquet's columns by
   * name, whatever the table says. It would also pass by a HiveServer2's masks.
   */
  private boolean needsCopy(HiveTable real) throws IOException, InterruptedException {
    return hive.usesHiveServer()
        || real.view()
        || real.columns().stream()
            .anyMatch(field -> field.partition() || HiveTypes.fromHive(field.type()).isEmpty())
        || real.skipsLines()
        || real.isTransactional()
        || isParquetByPosition(TableFiles.of(hive, real));
  }

  private static boolean isParquetByPosition(TableFiles files) throws IOException {
    return files.format() == FileFormat.PARQUET && files.parquetRules().byPosition();
  }

  /** Returns the SQL that filled the copy. */
  private String copy(Table lookup, SourceTables source) throws IOException, InterruptedException {
    TableName copy = work.copyOf(lookup);
    String sql =
        "INSERT OVERWRITE TABLE %s SELECT %s FROM %s %s"
            .formatted(
                HiveSql.table(copy),
                columns(lookup).stream()
                    .map(column -> ColumnSql.stored(column, source.field(column), List.of()))
                    .collect(joining(", ")),
                HiveSql.table(lookup.name()),
                identifier(ALIAS));
    work.createDatabase();
    work.drop(copy);
    work.create(copy, lookup.columns());
    checkOf(lookup).checkInputsOf(sql, source.settings());
    hive.run(sql, source.settings());
    work.markComplete(copy);
    return sql;
  }

  private FileCheck checkOf(Table lookup) {
    return new FileCheck(
        hive, (name, column) -> !name.equals(lookup.name()) || lookup.column(column).isPresent());
  }

  private static List<ColumnRef> columns(Table lookup) {
    return lookup.columns().stream().map(c -> new ColumnRef(ALIAS, c.name(), c.type())).toList();
  }

  private void applyNullStrings(Table lookup, RowBatch batch) {
    for (int index = 0; index < batch.columnCount(); index++) {
      String name = lookup.columns().get(index).name();
      batch.column(index).nullify(table.nullStringsOf(lookup.name(), name), batch.size());
    }
  }
}
