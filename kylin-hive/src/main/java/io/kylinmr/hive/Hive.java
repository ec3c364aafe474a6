package io.kylinmr.hive;

import com.google.common.collect.Lists;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.Warehouse;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.thrift.TException;
import org.slf4j.LoggerFactory;

/**
 * A Hive warehouse. Several threads may call it at once, and an interrupt stops a statement. What
 * Hive refuses or fails to run is an {@code InvalidInputException}.
 */
public interface Hive {
  /** Starts Hive now, so that the first statement need not wait. */
  void warmUp() throws IOException, InterruptedException;

  /** Runs one statement as written, without substituting variables, and returns all its rows. */
  default TextResult run(String statement) throws IOException, InterruptedException {
    return run(statement, Map.of());
  }

  /** The same, under Hive settings that hold for this statement alone. */
  TextResult run(String statement, Map<String, String> settings)
      throws IOException, InterruptedException;

  /** Runs a query of any complexity as written, and keeps at most {@code maxRows} of its rows. */
  TextResult select(String query, int maxRows) throws IOException, InterruptedException;

  /**
   * What a statement would read, behind views too: each table as {@code db@table}, and each
   * partition that it cannot skip as {@code db@table@ds=1}. The statement does not run.
   */
  Set<String> inputsOf(String statement, Map<String, String> settings)
      throws IOException, InterruptedException;

  /**
   * Runs a user's script up to its first failure. USE and SET hold until its end.
   *
   * @param maxRows the most rows to keep of each statement
   * @return a result for each statement
   */
  List<TextResult> runScript(String script, int maxRows) throws IOException, InterruptedException;

  /**
   * This Hive, for one step of a job. On a cluster its jobs get the cube's overrides and show in
   * the step, and any that an earlier server left running for the same owner are killed.
   *
   * @param owner the id of the job's work folder
   */
  Hive forStep(String owner, Settings settings, StepContext context) throws IOException;

  /** Empty if the table or its database does not exist. */
  default Optional<HiveTable> describe(TableName name) throws IOException, InterruptedException {
    return table(name).map(table -> HiveTable.of(name, table));
  }

  /** The same with all that the metastore has of it. */
  default Optional<org.apache.hadoop.hive.ql.metadata.Table> table(TableName name)
      throws IOException, InterruptedException {
    return askMetastore(
        metastore ->
            Optional.ofNullable(
                metastore.getTable(lower(name.database()), lower(name.name()), false)));
  }

  /** Like {@link #describe}, but a missing table is a {@link NotFoundException}. */
  default HiveTable existing(TableName name) throws IOException, InterruptedException {
    return describe(name)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Hive has no table %s. Check the name, or create the table with the import or hive command."
                        .formatted(name)));
  }

  /** The names of the databases, in upper case and sorted. */
  default List<String> databases() throws IOException, InterruptedException {
    return askMetastore(metastore -> metastore.getAllDatabases()).stream()
        .map(name -> name.toUpperCase(Locale.ROOT))
        .sorted()
        .toList();
  }

  /** The tables and views of a database, sorted; none if it does not exist. */
  default List<TableName> tables(String database) throws IOException, InterruptedException {
    String name = lower(database);
    List<String> all =
        askMetastore(
            metastore -> metastore.databaseExists(name) ? metastore.getAllTables(name) : List.of());
    // Hive also allows names with punctuation, which no definition can use.
    return all.stream()
        .filter(table -> table.matches("\\w+"))
        .sorted()
        .map(table -> new TableName(database, table))
        .toList();
  }

  /** Like {@link #tables}, but a missing database is a {@link NotFoundException}. */
  default List<TableName> tablesOfExisting(String database)
      throws IOException, InterruptedException {
    List<String> databases = databases();
    if (!databases.contains(database.toUpperCase(Locale.ROOT))) {
      throw new NotFoundException(
          "Hive has no database %s. It has %s.".formatted(database, String.join(", ", databases)));
    }
    return tables(database);
  }

  /** The names of all of a table's partitions, such as {@code ds=2024-01-02/hr=5}. */
  default List<String> partitionNames(Table table) throws IOException, InterruptedException {
    return askMetastore(
        metastore ->
            metastore
                .getMSC()
                .listPartitionNames(table.getDbName(), table.getTableName(), (short) -1));
  }

  /**
   * Those of the named partitions that exist, by name. A thousand cost one call. Only their
   * folders, input formats, SerDes and columns need be filled in.
   */
  default Map<String, Partition> partitions(Table table, List<String> names)
      throws IOException, InterruptedException {
    return askMetastore(
        metastore -> {
          Map<String, Partition> found = new LinkedHashMap<>();
          for (List<String> some : Lists.partition(names, 1000)) {
            GetPartitionsByNamesRequest request =
                new GetPartitionsByNamesRequest(table.getDbName(), table.getTableName());
            request.setNames(some);
            for (Partition each :
                metastore.getMSC().getPartitionsByNames(request).getPartitions()) {
              found.put(Warehouse.makePartName(table.getPartitionKeys(), each.getValues()), each);
            }
          }
          return found;
        });
  }

  /** Drops a table that {@link HiveSql#createOrcTable} has made, with its files, if it exists. */
  default void drop(TableName name) throws IOException, InterruptedException {
    // Before Hive 4 a metastore may keep any external table's files.
    if (metastoreVersion().matches("[23]\\..*")
        && describe(name)
            .filter(table -> Boolean.parseBoolean(table.properties().get("external.table.purge")))
            .isPresent()) {
      try {
        run("ALTER TABLE %s SET TBLPROPERTIES ('EXTERNAL'='FALSE')".formatted(HiveSql.table(name)));
      } catch (InvalidInputException e) {
        // The vendors whose managed tables must be transactional do delete the files.
        LoggerFactory.getLogger(Hive.class).info("{} stays external: {}", name, e.getMessage());
      }
    }
    run(HiveSql.dropTable(name));
  }

  /** Such as 4.0.1. Older metastores do not tell theirs, and give only 2.3 or 3.x. */
  default String metastoreVersion() throws IOException, InterruptedException {
    return askMetastore(metastore -> metastore.getMSC().getServerVersion());
  }

  /** Whether statements go to a HiveServer2, which may give other rows than the files hold. */
  default boolean usesHiveServer() {
    return false;
  }

  /** Whether rows may be taken from a table's files, past any masks and row filters. */
  default boolean allowsDirectReading() {
    return true;
  }

  /** A name as the metastore keeps it. */
  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** A call to Hive's own client of the metastore. */
  @FunctionalInterface
  interface MetastoreCall<T> {
    T apply(org.apache.hadoop.hive.ql.metadata.Hive metastore)
        throws HiveException, TException, IOException;
  }

  <T> T askMetastore(MetastoreCall<T> call) throws IOException, InterruptedException;

  /** The zone of functions such as from_unixtime. */
  ZoneId timeZone() throws IOException, InterruptedException;

  /** The zone of Hive's JVMs, in which it shows Parquet's instants whatever its settings say. */
  ZoneId jvmZone() throws IOException, InterruptedException;

  /** A new copy of the configuration that reaches the tables' files and the metastore. */
  Configuration configuration();
}
