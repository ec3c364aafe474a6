package io.kylinmr.server.build;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveCheck;
import io.kylinmr.hive.embedded.LocalJobsHive;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.source.TextResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PrimaryKeysRequest;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What must work on each old metastore. DuckDB gives the answers, from the same rows. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OldMetastoreCases {
  private static final String TEXT = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";
  private static final String BY_DAY =
      ", 'partition_desc': {'partition_date_column': 'DS', 'partition_date_format': 'yyyy-MM-dd'}";
  private static final String JOIN =
      ", 'lookups': [{'table': 'SHOP.%s', 'alias': 'L', 'join': {'type': 'inner', 'primary_key': ['L.ID'], 'foreign_key': ['SALES.SHOP']}}]";

  private final String version;
  private final String reported;
  private Path folder;
  private Path warehouse;
  private MetastoreProcess metastore;
  private Installation site;
  private Hive hive;
  private Oracle oracle;

  OldMetastoreCases(String version, String reported) {
    this.version = version;
    this.reported = reported;
  }

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    this.folder = folder;
    warehouse = folder.resolve("warehouse");
    metastore = new MetastoreProcess(version, warehouse, folder);
    hive =
        new LocalJobsHive(
            folder.resolve("scratch"),
            Map.of(
                "hive.metastore.uris", metastore.uri(),
                "hive.metastore.warehouse.dir", warehouse.toString(),
                // As vendors set them.
                "hive.txn.manager", "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
                "hive.support.concurrency", "true",
                "hive.metastore.dml.events", "true"));
    site =
        new Installation(
            Kylin.open(
                folder.resolve("data"),
                Settings.of(Map.of("kylin.query.pushdown-enabled", "true")),
                Clock.systemUTC(),
                own -> new Platform(hive, own.hbase(), own.engine(), own.workspace(), own.home())));
    createTables();
  }

  private void createTables() throws Exception {
    Random random = new Random(1);
    List<String> all = new ArrayList<>();
    for (int day = 1; day <= 6; day++) {
      String ds = "2024-01-0" + day;
      List<String> rows =
          IntStream.range(0, 200)
              .mapToObj(row -> random.nextInt(5) + "," + random.nextInt(1000))
              .toList();
      write("sales/ds=" + ds, rows);
      rows.forEach(row -> all.add(row + "," + ds));
    }
    Path shops = write("shops", List.of("0,Oslo", "1,Lima", "2,Oslo", "3,Pune"));
    site.hive(
        """
        CREATE DATABASE shop;
        USE shop;
        CREATE EXTERNAL TABLE sales (shop int, qty int) PARTITIONED BY (ds string) %1$s LOCATION '%2$s/sales';
        MSCK REPAIR TABLE sales;
        CREATE EXTERNAL TABLE shops (id int, city string) %1$s LOCATION '%2$s/shops';
        CREATE VIEW cities AS SELECT id, max(city) AS city FROM shops GROUP BY id;
        """
            .formatted(TEXT, folder));
    createViewAsHive2Does();
    oracle = new Oracle();
    oracle.load(
        hive.existing(TableName.parse("shop.sales")).definition(), write("all", all), false);
    oracle.load(hive.existing(TableName.parse("shop.shops")).definition(), shops, false);
  }

  /** With its own names for the columns, which Hive 2 keeps under an alias that has a dot. */
  private void createViewAsHive2Does() throws Exception {
    Table view = stored("shop", "cities");
    view.setTableName("joined");
    view.setParameters(new HashMap<>());
    view.getSd().setSerdeInfo(new SerDeInfo());
    view.getSd()
        .setCols(
            List.of(
                new FieldSchema("town", "string", null),
                new FieldSchema("units", "int", null),
                new FieldSchema("ds", "string", null)));
    view.setViewOriginalText(
        "select h.city, s.qty, s.ds from sales s join shops h on s.shop = h.id");
    view.setViewExpandedText(
        "SELECT `city` AS `town`, `qty` AS `units`, `ds` AS `ds` FROM (select `h`.`city`, `s`.`qty`, `s`.`ds` from `shop`.`sales` `s` join `shop`.`shops` `h` on `s`.`shop` = `h`.`id`) `shop.joined`");
    metastore.thrift().create_table(view);
  }

  @AfterAll
  void stop() throws Exception {
    try (AutoCloseable last = metastore;
        AutoCloseable second = oracle;
        AutoCloseable first = site) {
      assertThat(metastore.thrift().get_all_tables("default")).as("flat tables").isEmpty();
      assertThat(warehouse).isDirectoryNotContaining("glob:**/kylin_*");
    }
  }

  private Path write(String table, List<String> rows) throws Exception {
    return Files.write(Files.createDirectories(folder.resolve(table)).resolve("rows"), rows);
  }

  private Table stored(String database, String table) throws Exception {
    return metastore.thrift().get_table_req(new GetTableRequest(database, table)).getTable();
  }

  private void build(String cube, String input) throws Exception {
    Job job =
        site.build(
            new BuildRequest(
                cube,
                "2024-01-02",
                "2024-01-06",
                false,
                Map.of("kylin.source.hive.input", input),
                "ADMIN"));
    assertThat(job.failure()).isNull();
  }

  private QueryResult query(String sql) throws Exception {
    return site.kylin().queries().execute(QueryRequest.of("test", sql));
  }

  private void assertCubeGives(String sql, String asDuckDbHasIt) throws Exception {
    QueryResult result = query(sql);
    assertThat(result.pushedDown()).isFalse();
    assertThat(result.rows()).isEqualTo(oracle.rows(asDuckDbHasIt));
  }

  private void assertCubeOfSalesIsRight(String cube, String lookup) throws Exception {
    String sql =
        "SELECT L.CITY, SUM(QTY), COUNT(*) FROM %sSALES JOIN %s L ON SALES.SHOP = L.ID WHERE DS >= '2024-01-02' AND DS < '2024-01-06' GROUP BY L.CITY ORDER BY 1";
    assertCubeGives(sql.formatted("SHOP.", lookup), sql.formatted("", "SHOPS"));
    assertThat(site.kylin().inspections().verify(cube))
        .extracting(finding -> finding.found().differences())
        .containsOnly(List.of());
  }

  private List<String> lines(String script) throws Exception {
    List<TextResult> results = hive.runScript(script, 100);
    return results.get(results.size() - 1).rows().stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
        .toList();
  }

  @Test
  void doctorNamesTheVersion() throws Exception {
    assertThat(HiveCheck.run(hive, Settings.DEFAULTS, "kylin_probe"))
        .startsWith("Metastore " + reported + ",");
  }

  @Test
  void listsAreWhole() throws Exception {
    assertThat(hive.databases()).contains("DEFAULT", "SHOP");
    assertThat(hive.tables("SHOP"))
        .extracting(TableName::name)
        .containsExactly("CITIES", "JOINED", "SALES", "SHOPS");
    assertThat(hive.tables("ABSENT")).isEmpty();
    assertThat(hive.describe(TableName.parse("shop.absent"))).isEmpty();
    assertThat(lines("SHOW DATABASES")).contains("default", "shop");
    assertThat(lines("SHOW DATABASES LIKE 'sh%'")).containsExactly("shop");
    assertThat(lines("SHOW TABLES IN shop")).containsExactly("cities", "joined", "sales", "shops");
    assertThat(lines("SHOW TABLES IN shop LIKE 's%'")).containsExactly("sales", "shops");
    assertThat(lines("SHOW VIEWS IN shop")).containsExactly("cities", "joined");
    assertThat(lines("SHOW PARTITIONS shop.sales")).hasSize(6);
    assertThat(lines("SHOW PARTITIONS shop.sales WHERE ds > '2024-01-04'"))
        .containsExactly("ds=2024-01-05", "ds=2024-01-06");
    assertThat(lines("DESCRIBE DATABASE shop")).singleElement().asString().contains("shop.db");
  }

  @Test
  void theFullDescriptionOfATableIsGiven() throws Exception {
    assertThat(lines("DESCRIBE FORMATTED shop.sales")).anyMatch(line -> line.contains("EXTERNAL"));
  }

  @Test
  void aPartitionedTableIsReadDirectlyAndItsChangesAreSeen() throws Exception {
    site.define(
        "direct",
        JOIN.formatted("SHOPS") + BY_DAY,
        "'dimensions': ['DS', 'L.CITY'], 'measures': ['COUNT(*)', 'SUM(QTY)']",
        "shop.sales",
        "shop.shops");
    build("direct", "direct");
    assertCubeOfSalesIsRight("direct", "SHOP.SHOPS");

    assertThat(changesOf("direct")).isEmpty();
    Path late = Files.writeString(folder.resolve("sales/ds=2024-01-03/late"), "1,1\n");
    try {
      assertThat(changesOf("direct")).isNotEmpty();
    } finally {
      Files.delete(late);
    }
  }

  private List<String> changesOf(String cube) throws Exception {
    Kylin kylin = site.kylin();
    return kylin
        .staleness()
        .report(kylin.catalog().cube(cube), kylin.cubes().get(cube))
        .changes()
        .values()
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  @Test
  void aFlatTableAndTheCopyOfALookupViewAreReadThroughHCatalog() throws Exception {
    site.define(
        "flat",
        JOIN.formatted("CITIES") + BY_DAY,
        "'dimensions': ['DS', 'L.CITY'], 'measures': ['COUNT(*)', 'SUM(QTY)']",
        "shop.sales",
        "shop.cities");
    build("flat", "hcatalog");
    assertCubeOfSalesIsRight("flat", "SHOP.CITIES");
  }

  @Test
  void aViewOfHive2WithAJoinIsBuiltAndPushedDown() throws Exception {
    site.define(
        "viewed",
        BY_DAY,
        "'dimensions': ['DS', 'TOWN'], 'measures': ['SUM(UNITS)']",
        "shop.joined");
    build("viewed", "direct");

    String rest = "WHERE DS >= '2024-01-02' AND DS < '2024-01-06' GROUP BY %s, DS ORDER BY 1, 2";
    String ours = "SELECT TOWN, DS, %s(UNITS) FROM SHOP.JOINED " + rest.formatted("TOWN");
    String plain =
        "SELECT CITY, DS, %s(QTY) FROM SALES JOIN SHOPS ON SHOP = ID " + rest.formatted("CITY");
    assertCubeGives(ours.formatted("SUM"), plain.formatted("SUM"));
    QueryResult pushed = query(ours.formatted("MAX"));
    assertThat(pushed.pushedDown()).isTrue();
    assertThat(pushed.rows()).isEqualTo(oracle.rows(plain.formatted("MAX")));
  }

  @Test
  void anImportReplacesItsTableAndLeavesNoFiles() throws Exception {
    Path csv = folder.resolve("LOADED.NUMBERS.csv");
    List<ImportFile> files =
        List.of(new ImportFile(csv, "LOADED.NUMBERS.csv", ImportOptions.DEFAULTS));
    Files.writeString(csv, "n\n1\n2\n");
    site.kylin().tables().importFiles("test", files, null, Importer.Mode.CREATE);
    Files.writeString(csv, "n\n3\n");
    site.kylin().tables().importFiles("test", files, null, Importer.Mode.REPLACE);
    Files.writeString(csv, "n\n4\n");
    site.kylin().tables().importFiles("test", files, null, Importer.Mode.APPEND);

    assertThat(lines("SELECT n FROM loaded.numbers")).containsExactlyInAnyOrder("3", "4");
    assertThat(metastore.thrift().get_all_tables("loaded")).containsExactly("numbers");
    assertThat(warehouse.resolve("loaded.db").toFile().list()).hasSize(1);
  }

  @Test
  void aScriptChangesTablesAndPartitions() throws Exception {
    site.hive(
        """
        CREATE DATABASE own;
        USE own;
        CREATE TABLE keyed (id int, PRIMARY KEY (id) DISABLE NOVALIDATE);
        CREATE TABLE days (qty int) PARTITIONED BY (ds string);
        INSERT INTO days PARTITION (ds) SELECT qty, ds FROM shop.sales WHERE ds < '2024-01-05';
        INSERT OVERWRITE TABLE days PARTITION (ds='2024-01-01') VALUES (-1);
        ALTER TABLE days DROP PARTITION (ds > '2024-01-02');
        ALTER TABLE days DROP IF EXISTS PARTITION (ds = 'absent');
        ALTER TABLE days ADD PARTITION (ds='empty');
        ALTER TABLE days PARTITION (ds='empty') RENAME TO PARTITION (ds='none');
        ALTER TABLE days ADD COLUMNS (note string) CASCADE;
        CREATE TABLE copied STORED AS ORC AS SELECT * FROM days;
        ALTER TABLE copied RENAME TO kept;
        """);

    assertThat(metastore.thrift().get_partition_names("own", "days", (short) -1))
        .containsExactly("ds=2024-01-01", "ds=2024-01-02", "ds=none");
    // Hive 2.3 can read keys only by the direct SQL that is off here.
    if (version.startsWith("3")) {
      assertThat(
              metastore
                  .thrift()
                  .get_primary_keys(new PrimaryKeysRequest("own", "keyed"))
                  .getPrimaryKeys())
          .hasSize(1);
    }
    assertThat(lines("SELECT sum(qty) + 1 FROM own.kept"))
        .isEqualTo(oracle.rows("SELECT SUM(QTY) FROM SALES WHERE DS = '2024-01-02'").get(0));
    FileUtils.deleteDirectory(warehouse.resolve("own.db/days/ds=2024-01-01").toFile());
    site.hive("MSCK REPAIR TABLE own.days SYNC PARTITIONS");
    assertThat(metastore.thrift().get_partition_names("own", "days", (short) -1))
        .containsExactly("ds=2024-01-02", "ds=none");
    assertThatThrownBy(() -> hive.run("ANALYZE TABLE own.kept COMPUTE STATISTICS FOR COLUMNS"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(
            "set_aggr_stats_for cannot be made to a metastore of Hive " + reported);
    hive.run("DROP TABLE own.days PURGE");
    assertThat(metastore.thrift().get_all_tables("own")).containsExactly("kept", "keyed");
  }

  @Test
  void morePartitionsThanOneCallTakesAreListed() throws Exception {
    site.hive(
        "CREATE DATABASE many; CREATE EXTERNAL TABLE many.hours (n int) PARTITIONED BY (at_ string)");
    Table table = stored("many", "hours");
    List<Partition> added = new ArrayList<>();
    Path shared = Files.createDirectories(folder.resolve("hours"));
    for (int hour = 0; hour < 1001; hour++) {
      Partition partition =
          new Partition(
              List.of(hour + ":00"), "many", "hours", 0, 0, table.getSd().deepCopy(), Map.of());
      partition.getSd().setLocation(Files.createDirectory(shared.resolve("h" + hour)).toString());
      partition.setCatName(table.getCatName());
      added.add(partition);
    }
    metastore.thrift().add_partitions(added);

    Map<String, Partition> found = hive.partitions(table, hive.partitionNames(table));
    assertThat(found).hasSize(1001);
    assertThat(found.get("at_=1000%3A00").getSd().getLocation()).endsWith("/hours/h1000");
  }

  @Test
  void aTransactionalTableIsRefusedAndNeverReadShort() throws Exception {
    site.hive(
        "CREATE DATABASE acid; CREATE TABLE acid.model (n int) CLUSTERED BY (n) INTO 2 BUCKETS STORED AS ORC");
    Table table = stored("acid", "model");
    table.setTableName("rows_");
    table.getSd().unsetLocation();
    table.putToParameters("transactional", "true");
    if (version.startsWith("3")) {
      table.putToParameters("transactional_properties", "insert_only");
    }
    metastore.thrift().create_table(table);
    site.define("acid", "", "'dimensions': ['N'], 'measures': ['COUNT(*)']", "acid.rows_");

    Job job = site.build("acid", Map.of());
    site.kylin().jobs().cancel(job.id());
    site.kylin().cleanup().deleteAll();
    assertThat(String.valueOf(job.failure())).contains("acid.rows_", "HiveServer2");
    assertThatThrownBy(() -> hive.run("SELECT * FROM acid.rows_"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("HiveServer2");
  }
}
