package io.kylinmr.server.database;

import static io.kylinmr.server.database.Databases.all;
import static io.kylinmr.server.database.Databases.described;
import static io.kylinmr.server.database.Databases.holding;
import static io.kylinmr.server.database.Databases.source;
import static io.kylinmr.server.database.Databases.values;
import static io.kylinmr.trial.database.TrialDatabase.Kind.MARIADB;
import static io.kylinmr.trial.database.TrialDatabase.Kind.POSTGRES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.kylinmr.build.source.Sources;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.LocalFolder;
import io.kylinmr.build.testing.SourceContract;
import io.kylinmr.build.testing.Tasks;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.source.jdbc.JdbcSource;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The source alone, on real servers. */
@Timeout(120)
class JdbcSourceIT {
  @TempDir Path temporary;

  @ParameterizedTest
  @EnumSource
  void namesStayTextAndAreFoundInAnyCase(TrialDatabase.Kind kind) throws Exception {
    UnaryOperator<String> sql =
        text ->
            kind == POSTGRES ? text : text.replace("\"\"", "~").replace('"', '`').replace('~', '"');
    Databases.of(kind)
        .execute(
            sql.apply(
                "CREATE TABLE \"Odd\" (\"a\"\"'; -- {fn x} ?%s\" int, \"Select\" int, \"a.b\" int, place point)"),
            sql.apply("INSERT INTO \"Odd\" VALUES (1, 2, 3, NULL)"),
            sql.apply("CREATE TABLE \"Twin\" (a int)"),
            "CREATE TABLE twin (a int)");
    SourceBrowser browser = source(kind).browser().orElseThrow();

    SourceBrowser.Description odd = browser.describe(TableName.parse("SHOP.odd"), null);

    assertThat(odd.table().columns())
        .map(Column::name)
        .containsExactly("A\"'; -- {FN X} ?%S", "SELECT");
    assertThat(odd.notes())
        .hasSize(2)
        .last()
        .asString()
        .contains("PLACE of SHOP.ODD is left out, as it is point");
    assertThat(values(source(kind), all(odd.table()))).containsExactly("1");
    assertThat(browser.databases())
        .contains("SHOP")
        .doesNotContain("INFORMATION_SCHEMA", "PG_CATALOG", "MYSQL");
    assertThat(browser.tables("shop")).contains(TableName.parse("SHOP.ODD"));
    assertThatThrownBy(() -> browser.tables("sh_p")).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> described(kind, "twin"))
        .hasMessageContainingAll("shop.Twin", "shop.twin");
    assertThatThrownBy(() -> described(kind, "none")).hasMessageContaining("no table SHOP.NONE");
  }

  @ParameterizedTest
  @EnumSource
  void frozenTablesKeepOneState(TrialDatabase.Kind kind) throws Exception {
    Table one = holding(kind, "int", "1");
    Table other = holding(kind, "int", "1");
    JdbcSource source = source(kind);

    try (Closeable ignored = source.freeze(List.of(one, other))) {
      Databases.of(kind)
          .execute(
              "UPDATE %s SET v = 2".formatted(other.name().toString().toLowerCase(Locale.ROOT)));
      assertThat(values(source, all(one))).isEqualTo(values(source, all(other)));
    }
    assertThat(values(source, all(other))).containsExactly("2");
  }

  @Test
  void aViewCannotWrite() throws Exception {
    Databases.of(POSTGRES)
        .execute(
            "CREATE SEQUENCE counter",
            "GRANT ALL ON counter TO reader",
            "CREATE VIEW counting AS SELECT nextval('counter') v");

    assertThatThrownBy(() -> values(source(POSTGRES), all(described(POSTGRES, "counting"))))
        .hasMessageContaining("read-only transaction");
  }

  @Test
  void tasksShareTheSnapshotWithinTheLimitAndFailWhenTheirConnectionOrItIsLost() throws Exception {
    TrialDatabase database = Databases.of(POSTGRES);
    database.execute(
        "CREATE TABLE parts (v int) PARTITION BY RANGE (v)",
        "CREATE TABLE parts_a PARTITION OF parts FOR VALUES FROM (0) TO (20000)",
        "CREATE TABLE parts_b PARTITION OF parts FOR VALUES FROM (20000) TO (100000)",
        "INSERT INTO parts SELECT generate_series(1, 60000)",
        "CREATE TABLE parts_c AS SELECT 100000 v");
    TableScan scan = all(described(POSTGRES, "parts"));
    JdbcSource source = source(POSTGRES, "max-connections", "4");
    String drop =
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'reader'";

    try (Closeable ignored = source.freeze(List.of(scan.table()))) {
      assertThat(source.planFacts(scan, folder("work"), StepContext.unwatched())).isPresent();
      TaskInput<RowBatch> input = source.facts(scan, folder("work"));
      database.execute(
          "UPDATE parts SET v = v + 1 WHERE v % 3 = 0",
          "ALTER TABLE parts ATTACH PARTITION parts_c FOR VALUES FROM (100000) TO (200000)",
          "VACUUM parts");

      assertThat(input.splits(1)).hasSize(3);
      assertThat(
              Tasks.rows(input, 1, Tasks::plain).stream()
                  .mapToLong(row -> (Long) row.get(0))
                  .sorted()
                  .toArray())
          .isEqualTo(LongStream.rangeClosed(1, 60000).toArray());
      assertThat(
              input.settings().values().stream()
                      .filter(it -> it.length() > 9)
                      .map(it -> new String(Base64.getDecoder().decode(it), UTF_8))
                      .collect(joining())
                  + input.splits(1)
                  + input)
          .contains("PARTS")
          .doesNotContain(database.password(), database.url());
      assertThatThrownBy(
              () -> Tasks.read(input, Long.MAX_VALUE, Tasks::plain, once(database, drop)))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("Cannot read SHOP.PARTS");
      assertThatThrownBy(() -> Tasks.rows(input, 1, Tasks::plain))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no longer has the build's snapshot");
    }
    assertThat(values(source, scan.limitedTo(5))).hasSize(5);
  }

  @Test
  void tasksShareARecentRangeEvenly() throws Exception {
    Databases.of(POSTGRES)
        .execute(
            "CREATE TABLE appended AS SELECT DATE '1970-01-01' + i / 1000 v FROM generate_series(0, 299999) i",
            "ANALYZE appended");
    Table table = described(POSTGRES, "appended");
    Partitioning byDay =
        new Partitioning(
            List.of(new ColumnRef("F", "V", table.columns().get(0).type())),
            "yyyy-MM-dd",
            null,
            "");
    TimeRange last = new TimeRange(TimeUnit.DAYS.toMillis(240), TimeUnit.DAYS.toMillis(300));
    TableScan scan = new TableScan("id", table, byDay, last, Long.MAX_VALUE, Settings.DEFAULTS);
    JdbcSource source = source(POSTGRES);
    List<Long> rows = new ArrayList<>();
    try (Closeable ignored = source.freeze(List.of(table))) {
      assertThat(source.planFacts(scan, folder("work"), StepContext.unwatched())).isPresent();
      Tasks.read(
          source.facts(scan, folder("work")),
          1,
          settings -> {
            rows.add(0, 0L);
            return Tasks.plain(settings);
          },
          batch -> rows.set(0, rows.get(0) + batch.size()));
    }

    assertThat(rows).hasSize(4).allMatch(each -> each > 10_000);
    assertThat(rows.stream().mapToLong(each -> each).sum()).isEqualTo(60_000);
  }

  @Test
  void aConnectionThatMariaDbDropsIsNoEndOfTheRows() throws Exception {
    TrialDatabase database = Databases.of(MARIADB);
    database.execute("CREATE VIEW endless AS SELECT seq FROM seq_1_to_50000000");

    assertThatThrownBy(
            () ->
                source(MARIADB)
                    .read(all(described(MARIADB, "endless")), once(database, "KILL USER reader")))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("Cannot read SHOP.ENDLESS");
  }

  private static Consumer<RowBatch> once(TrialDatabase database, String sql) {
    AtomicBoolean done = new AtomicBoolean();
    return batch -> {
      if (!done.getAndSet(true)) {
        assertThatCode(() -> database.execute(sql)).doesNotThrowAnyException();
      }
    };
  }

  @Test
  void anInterruptEndsAQueryThatGivesNoRows() throws Exception {
    Databases.of(POSTGRES).execute("CREATE VIEW slow AS SELECT 1 v FROM pg_sleep(600)");
    TableScan scan = all(described(POSTGRES, "slow"));
    JdbcSource source = source(POSTGRES);
    CompletableFuture.runAsync(
        Thread.currentThread()::interrupt, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));

    assertThatThrownBy(() -> values(source, scan)).isInstanceOf(InterruptedException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aPasswordIsInNoError(TrialDatabase.Kind kind) throws Exception {
    TrialDatabase database = Databases.of(kind);
    List<String> logged = new ArrayList<>();
    java.util.logging.Handler log =
        new java.util.logging.StreamHandler() {
          @Override
          public synchronized void publish(java.util.logging.LogRecord line) {
            logged.add(line.getMessage() + Arrays.toString(line.getParameters()));
          }
        };
    java.util.logging.Logger.getLogger("").addHandler(log);
    try {
      for (String url :
          List.of(
              database.url() + "?password=hunter2",
              database.url() + "/x/y?password=hunter2",
              database.url().replace("//", "//reader:hunter2@"),
              database.url().replaceFirst(":\\d+", ":port") + "?password=hunter2",
              "jdbc:none:shop?password=hunter2")) {
        assertThatThrownBy(source(kind, "connection-url", url, "password-file", "")::check)
            .satisfies(
                thrown ->
                    assertThat(Throwables.getStackTraceAsString(thrown)).doesNotContain("hunter2"))
            .hasMessageContaining("kylin.source.jdbc.");
      }
    } finally {
      java.util.logging.Logger.getLogger("").removeHandler(log);
    }
    assertThat(logged.toString()).doesNotContain("hunter2");
    assertThatThrownBy(source(kind, "pass", "hunter2", "password-file", "")::check)
        .hasMessageContaining("kylin.source.jdbc.password-file")
        .hasMessageNotContaining("hunter2");
    assertThat(
            source(
                    kind,
                    "connection-url",
                    database.url() + "?password=" + database.password(),
                    "password-file",
                    "")
                .check())
        .contains("lets this user in", "seems to hold a password")
        .doesNotContain(database.password());
  }

  private SharedFolder folder(String name) {
    return new LocalFolder(temporary.resolve(name));
  }

  abstract class Contract extends SourceContract {
    abstract TrialDatabase.Kind kind();

    @Override
    protected SourceType sourceType() {
      return SourceType.JDBC;
    }

    @Override
    protected Source fill(TestCube cube) throws Exception {
      String rows = cube.rows().stream().map(Values::show).collect(joining(", "));
      Databases.of(kind())
          .execute(
              "CREATE SCHEMA IF NOT EXISTS test",
              "DROP TABLE IF EXISTS test.f",
              "CREATE TABLE test.f (k int, name varchar(20), v bigint)",
              kind() == POSTGRES ? "SELECT 1" : "GRANT SELECT ON test.* TO reader@'127.0.0.1'",
              rows.isEmpty() ? "SELECT 1" : "INSERT INTO test.f VALUES " + rows);
      return new Sources(
          new ListSource(cube, 1),
          Map.of(SourceType.JDBC, source(kind())),
          new FilterFormulas(),
          JdbcSourceIT.this::folder);
    }

    @Override
    protected SharedFolder newFolder() {
      return folder("work");
    }

    @Override
    protected TaskContext task(Map<String, String> settings) {
      return Tasks.plain(settings);
    }
  }

  @Nested
  class PostgresContract extends Contract {
    @Override
    TrialDatabase.Kind kind() {
      return POSTGRES;
    }
  }

  @Nested
  class MariaDbContract extends Contract {
    @Override
    TrialDatabase.Kind kind() {
      return MARIADB;
    }
  }
}
