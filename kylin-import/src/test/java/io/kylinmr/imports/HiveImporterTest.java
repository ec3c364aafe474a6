package io.kylinmr.imports;

import static io.kylinmr.imports.CsvDialectsTest.NO_OPTIONS;
import static io.kylinmr.imports.CsvTableTest.columns;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.reflect.Reflection;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.SharedHive;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.imports.Importer.Mode;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveImporterTest {
  private final Hive hive = SharedHive.get();

  @TempDir Path dir;

  @BeforeAll
  static void createDatabase() throws Exception {
    SharedHive.get().run("CREATE DATABASE csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/New_York", "Asia/Shanghai"})
  void hiveReadsBackEveryValueAsItWasWritten(String zone) throws Exception {
    String definition =
        "t varchar(2)/b boolean/i tinyint/l bigint/f float/d double/n decimal(4,2)/w decimal(38,10)/day date/at timestamp";
    List<String> times =
        List.of(
            "0001-01-01 00:00:00",
            "1582-10-10 12:00:00",
            "1899-12-31 23:59:59.5",
            "1969-12-31 23:59:58.999",
            "1969-12-31 23:59:59",
            "1969-12-31 23:59:59.000999999",
            "2024-03-10 02:30:00.123456789",
            "9999-12-31 23:59:59");
    List<String> texts = List.of("", " a,\"b\"\r\n\t\u0001\u007F ", "Łódź 李 \uD83D\uDE00", "NULL");
    Random random = new Random(1);
    List<List<String>> rows = new ArrayList<>();
    for (int i = 0; i < 2500; i++) {
      String time = times.get(i % times.size());
      List<String> row =
          Arrays.asList(
              texts.get(random.nextInt(texts.size())),
              Boolean.toString(random.nextBoolean()),
              Byte.toString((byte) i),
              Long.toString(random.nextLong()),
              Float.toString(random.nextFloat()),
              Double.toString(random.nextGaussian()),
              BigDecimal.valueOf(random.nextInt(19_999) - 9999, 2).toPlainString(),
              new BigDecimal(new BigInteger(126, random), 10).toPlainString(),
              time.substring(0, 10),
              time);
      row.set(random.nextInt(row.size()), null);
      rows.add(row);
    }
    CSVFormat format = CSVFormat.DEFAULT.builder().setNullString("\\N").get();
    String text = rows.stream().map(row -> format.format(row.toArray())).collect(joining("\n"));

    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try {
      assertThat(load("types", text, definition, Mode.REPLACE).rows()).isEqualTo(rows.size());
    } finally {
      TimeZone.setDefault(before);
    }
    List<List<String>> stored = hive.run("SELECT * FROM csv.types").rows();
    assertThat(stored).hasSameSizeAs(rows);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(stored.get(i)).isEqualTo(rows.get(i));
    }
  }

  @Test
  void anImportWhoseClientHasGoneStopsAndChangesNothing() throws Exception {
    load("left", "n\n1", "", Mode.CREATE);
    Path more = Files.writeString(dir.resolve("more.csv"), "n\n" + "2\n".repeat(100_000));
    AtomicInteger asked = new AtomicInteger();
    List<ImportFile> files =
        List.of(
            new ImportFile(
                more, "more.csv", ImportOptions.DEFAULTS, () -> asked.incrementAndGet() > 1000));
    assertThatThrownBy(
            () ->
                new HiveImporter(hive, dir)
                    .load(files, TableName.parse("csv.left"), Optional.empty(), Mode.REPLACE))
        .hasMessageContainingAll("more.csv", "client has gone");
    assertThat(asked).hasValue(1001);
    assertThat(hive.run("SELECT * FROM csv.`left`").rows()).containsExactly(List.of("1"));
  }

  @Test
  void aTableWithRowsIsAppendedToOrReplacedOnlyOnRequest() throws Exception {
    assertThat(load("modes", "code,n", "", Mode.CREATE).rows()).isZero();
    load("modes", "code,n\n01,1", "", Mode.CREATE);
    assertThatThrownBy(() -> load("modes", "code,n\n02,2", "", Mode.CREATE))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll("--append", "--replace");
    assertThatThrownBy(() -> load("modes", "02,2", "code int/n int", Mode.APPEND))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll("CODE string", "CODE int");

    load("modes", "n,code\n2,20", "", Mode.APPEND);
    assertThat(select("modes")).containsExactlyInAnyOrder("[01, 1]", "[20, 2]");

    String oldFolder = hive.describe(name("modes")).orElseThrow().location();
    Importer.Result result =
        load("modes", "Größe (cm),日期,select\n1.5,2024-01-02,x", "", Mode.REPLACE);
    assertThat(result.table().columns())
        .isEqualTo(columns("GRÖSSE_CM decimal(18,1)/日期 date/SELECT string"));
    assertThat(hive.run("SELECT `grösse_cm`, `日期` FROM csv.modes").rows())
        .containsExactly(List.of("1.5", "2024-01-02"));
    assertThat(Path.of(oldFolder.substring("file:".length()))).doesNotExist();
    assertThat(tablesLike("MODES")).containsExactly(name("modes"));
  }

  @Test
  void aFailedImportLeavesEverythingAsItWas() throws Exception {
    String bad = "2\n".repeat(3000) + "x";
    assertThatThrownBy(() -> load("kept", bad, "n int", Mode.CREATE))
        .hasMessageContaining("line 3001");
    assertThat(tablesLike("KEPT")).isEmpty();

    load("kept", "1", "n int", Mode.CREATE);
    for (Mode mode : List.of(Mode.APPEND, Mode.REPLACE)) {
      assertThatThrownBy(() -> load("kept", bad, "n int", mode)).hasMessageContaining("line 3001");
      List<ImportFile> secondIsBad = List.of(file("n\n2"), file(bad));
      assertThatThrownBy(
              () -> importWith(hive).load(secondIsBad, name("kept"), Optional.empty(), mode))
          .hasMessageContaining("line 3001");
    }
    HiveImporter failsHalfway = importWith(failingAt("ALTER TABLE `csv`.`kept_import"));
    assertThatThrownBy(
            () ->
                failsHalfway.load(
                    List.of(file("n\n2")), name("kept"), Optional.empty(), Mode.REPLACE))
        .hasMessage("The metastore is down");

    assertThat(select("kept")).containsExactly("[1]");
    assertThat(tablesLike("KEPT")).containsExactly(name("kept"));
    try (Stream<Path> files = Files.walk(SharedHive.HOME.resolve("scratch"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".orc"))).isEmpty();
    }
  }

  @ParameterizedTest(name = "killed before {0}")
  @CsvSource({
    "ALTER TABLE `csv`.`killed` , true, [1]",
    "ALTER TABLE `csv`.`killed_import, true, [1]",
    "ALTER TABLE `csv`.`killed_import, false, [1]",
    "DROP TABLE, true, [2]"
  })
  void aKilledReplacementIsPutRightByTheNextStartOrImport(
      String statement, boolean restart, String rows) throws Exception {
    load("killed", "n\n1", "", Mode.REPLACE);
    assertThatThrownBy(
            () ->
                importWith(killedAt(statement))
                    .load(List.of(file("n\n2")), name("killed"), Optional.empty(), Mode.REPLACE))
        .hasMessage("Killed");
    assertThat(tablesLike("KILLED")).hasSize(2);

    if (restart) {
      importWith(hive).recover();
    } else {
      assertThatThrownBy(() -> load("killed", "n\n3", "", Mode.CREATE))
          .hasMessageContaining("already has rows");
    }
    assertThat(tablesLike("KILLED")).containsExactly(name("killed"));
    assertThat(select("killed")).containsExactly(rows);
    assertThat(dir.resolve("unfinished")).isEmptyDirectory();
  }

  @Test
  void theOldRowsAreKeptIfAnotherTableTookTheirNameAfterAKill() throws Exception {
    load("usurped", "n\n1", "", Mode.CREATE);
    assertThatThrownBy(
            () ->
                importWith(killedAt("ALTER TABLE `csv`.`usurped_import"))
                    .load(List.of(file("n\n2")), name("usurped"), Optional.empty(), Mode.REPLACE))
        .hasMessage("Killed");
    hive.run("CREATE TABLE csv.usurped (n int)");

    importWith(hive).recover();

    assertThat(tablesLike("USURPED_")).hasSize(1);
    assertThat(select(tablesLike("USURPED_").get(0).name())).containsExactly("[1]");
  }

  @ParameterizedTest
  @CsvSource({"CREATE, false", "APPEND, false", "APPEND, true"})
  void whatAnotherServerImportsMeanwhileIsKept(Mode mode, boolean hadRows) throws Exception {
    String table = "raced_" + mode + "_" + hadRows;
    if (hadRows) {
      load(table, "n\n0", "", Mode.CREATE);
    }
    AtomicBoolean looked = new AtomicBoolean(!hadRows);
    AtomicBoolean overtaken = new AtomicBoolean();
    Hive slow =
        Reflection.newProxy(
            Hive.class,
            (proxy, method, arguments) -> {
              looked.compareAndSet(false, method.getName().equals("run"));
              // Once the table and its rows have been looked at, the files are staged.
              if (method.getName().equals("configuration")
                  && looked.get()
                  && !overtaken.getAndSet(true)) {
                load(table, "n\n1", "", Mode.REPLACE);
              }
              return method.invoke(hive, arguments);
            });

    assertThatThrownBy(
            () -> importWith(slow).load(List.of(file("n\n2")), name(table), Optional.empty(), mode))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("during this import");
    assertThat(select(table)).containsExactly("[1]");
    assertThat(tablesLike(name(table).name())).containsExactly(name(table));
  }

  @Test
  void parquetAndCsvFilesFillOneTable() throws Exception {
    SourceFile parquet =
        ParquetTableTest.written(
            dir,
            "SELECT 7::TINYINT AS n, 0.5::FLOAT AS f, 1.25 AS price, TIMESTAMP '2024-03-10 02:30:00.5' AS seen, '\\N' AS note, 'ab'::BLOB AS raw",
            "");
    importWith(hive)
        .load(
            List.of(
                new ImportFile(parquet.path(), parquet.name(), ImportOptions.DEFAULTS),
                file("8,1,2.5,2024-01-02,\\N,YQ==")),
            name("mixed"),
            Optional.empty(),
            Mode.CREATE);
    ImportFile again = new ImportFile(parquet.path(), "f", CsvDialectsTest.given("force=true"));
    importWith(hive).load(List.of(again), name("mixed"), Optional.empty(), Mode.APPEND);

    String first = "[7, 0.5, 1.25, 2024-03-10 02:30:00.5, \\N, 6162]";
    assertThat(hive.run("SELECT n, f, price, seen, note, hex(raw) FROM csv.mixed").rows())
        .map(List::toString)
        .containsExactlyInAnyOrder(first, first, "[8, 1.0, 2.50, 2024-01-02 00:00:00, null, 61]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void hivesOwnParquetGivesTheDatesThatWereWritten(boolean proleptic) throws Exception {
    hive.run("CREATE TABLE IF NOT EXISTS csv.by_hive (d date, t timestamp) STORED AS PARQUET");
    hive.run(
        "INSERT OVERWRITE TABLE csv.by_hive VALUES ('1500-01-01', '1500-01-01 12:00:00'), (NULL, '2024-07-01 23:30:00')",
        Map.of(
            "hive.parquet.date.proleptic.gregorian",
            Boolean.toString(proleptic),
            "hive.parquet.timestamp.write.legacy.conversion.enabled",
            Boolean.toString(!proleptic)));
    String folder = hive.describe(name("by_hive")).orElseThrow().location();
    Path file = Path.of(folder.substring("file:".length()), "000000_0");

    assertThat(
            CsvTableTest.rows(
                FileFormat.open(new SourceFile(file, "f", NO_OPTIONS, () -> false), List.of())))
        .isEqualTo("[1500-01-01, 1500-01-01T12:00] [null, 2024-07-01T23:30]");
  }

  @Test
  void aMissingDatabaseHasNoTablesAndIsCreated() throws Exception {
    TableName name = TableName.parse("csv_new.t");
    assertThat(hive.tables(name.database())).isEmpty();
    importWith(hive).load(List.of(file("n\n1")), name, Optional.empty(), Mode.CREATE);
    assertThat(hive.tables(name.database())).containsExactly(name);
  }

  @Test
  void onlyATaggedTableIsChanged() throws Exception {

    hive.run(
        "CREATE EXTERNAL TABLE csv.ours (n int) STORED AS ORC TBLPROPERTIES ('kylinmr.imported.v1'='CSV.OURS')");
    hive.run("CREATE TABLE csv.theirs LIKE csv.ours");
    load("ours", "1", "n int", Mode.APPEND);
    assertThat(select("ours")).containsExactly("[1]");
    for (Mode mode : List.of(Mode.CREATE, Mode.APPEND, Mode.REPLACE)) {
      assertThatThrownBy(() -> load("theirs", "1", "n int", mode))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("not created by import");
    }
    assertThat(select("theirs")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sales", "ci"})
  void kylinsFilesAreReadAsASplitOnCommasReadsThem(String project) throws Exception {
    Path root = Path.of(System.getProperty("kylin.test.root"), "../shared/kylin-files", project);
    assumeTrue(Files.isDirectory(root));
    try (Stream<Path> definitions = Files.list(root.resolve("table"))) {
      for (Path definition : definitions.toList()) {
        JsonNode json = new ObjectMapper().readTree(definition.toFile());
        String fileName =
            new TableName(json.get("database").asText(), json.get("name").asText()) + ".csv";
        List<Column> columns =
            json.get("columns")
                .valueStream()
                .map(
                    column ->
                        new Column(
                            column.get("name").asText(),
                            DataType.parse(column.get("datatype").asText())))
                .toList();
        Path data = root.resolve("data").resolve(fileName);
        TableName name = new TableName("csv_" + project, json.get("name").asText());
        importWith(hive)
            .load(
                List.of(new ImportFile(data, fileName, ImportOptions.DEFAULTS)),
                name,
                Optional.of(new Table(name, columns, false)),
                Mode.CREATE);

        assertThat(
                hive.run("SELECT * FROM " + name).rows().stream().map(row -> plain(row, columns)))
            .containsExactlyElementsOf(
                Files.readAllLines(data).stream()
                    .map(line -> plain(Arrays.asList(line.split(",", -1)), columns))
                    .toList());
      }
    }
  }

  /** One spelling for each number, and for NULL in a column that is not text. */
  private static List<String> plain(List<String> row, List<Column> columns) {
    List<String> plain = new ArrayList<>(row);
    for (int i = 0; i < row.size(); i++) {
      DataType type = columns.get(i).type();
      if (!type.isText() && (row.get(i) == null || row.get(i).isEmpty())) {
        plain.set(i, null);
      } else if (type.isNumeric()) {
        plain.set(i, new BigDecimal(row.get(i)).stripTrailingZeros().toString());
      }
    }
    return plain;
  }

  /** The real Hive, except that statements which start with {@code prefix} fail. */
  private Hive failingAt(String prefix) {
    return Reflection.newProxy(
        Hive.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("run") && arguments[0].toString().startsWith(prefix)) {
            throw new IOException("The metastore is down");
          }
          return method.invoke(hive, arguments);
        });
  }

  /** The real Hive, until a statement starts with {@code prefix}. Then nothing reaches it. */
  private Hive killedAt(String prefix) {
    AtomicBoolean killed = new AtomicBoolean();
    return Reflection.newProxy(
        Hive.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("drop")) {
            // Its statements must come through here too.
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          if (killed.get()
              || (method.getName().equals("run") && arguments[0].toString().startsWith(prefix))) {
            killed.set(true);
            throw new IllegalStateException("Killed");
          }
          return method.invoke(hive, arguments);
        });
  }

  private HiveImporter importWith(Hive reached) {
    return new HiveImporter(reached, dir.resolve("unfinished"));
  }

  private Importer.Result load(String table, String text, String definition, Mode mode)
      throws Exception {
    Optional<Table> defined =
        Optional.of(new Table(name(table), columns(definition), false))
            .filter(t -> !definition.isEmpty());
    return importWith(hive).load(List.of(file(text)), name(table), defined, mode).get(0);
  }

  private ImportFile file(String text) throws IOException {
    return new ImportFile(
        Files.writeString(Files.createTempFile(dir, "upload", null), text),
        "f.csv",
        ImportOptions.DEFAULTS);
  }

  private List<String> select(String table) throws Exception {
    return hive.run("SELECT * FROM csv." + table).rows().stream().map(List::toString).toList();
  }

  private List<TableName> tablesLike(String prefix) throws Exception {
    return hive.tables("csv").stream().filter(table -> table.name().startsWith(prefix)).toList();
  }

  private static TableName name(String table) {
    return new TableName("csv", table);
  }
}
