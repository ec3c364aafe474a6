package io.kylinmr.hive.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.SharedHive;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFAbs;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class EmbeddedHiveTest {
  private static final Hive HIVE = SharedHive.get();

  @BeforeAll
  static void createTable() throws Exception {
    HIVE.run("CREATE DATABASE emb");
    HIVE.run("CREATE TABLE emb.numbers (n int)");
    Files.write(folder("numbers").resolve("rows"), List.of("1", "2", "3"));
  }

  private static Path folder(String table) {
    return SharedHive.HOME.resolve("warehouse/emb.db").resolve(table);
  }

  @Test
  void useAndSetHoldForTheScriptAndNoLonger() throws Exception {
    List<TextResult> results =
        HIVE.runScript(
            """
            \uFEFF-- a comment; with 'a quote
            USE emb;;\r
            SET hive.execution.engine=tez; /* not here; */ SET hivevar:least=2;
            SELECT sum(n) AS `a;b`, ';--\\'' AS s, 'NULL' AS word, NULL AS nothing, 1.50 AS d
            FROM numbers WHERE n >= ${least} -- the end; no semicolon
            """,
            10);

    assertThat(results).hasSize(4);
    assertThat(results.get(3).columns()).containsExactly("a;b", "s", "word", "nothing", "d");
    assertThat(results.get(3).rows())
        .containsExactly(Arrays.asList("5", ";--'", "NULL", null, "1.5"));
    assertThat(HIVE.runScript("SELECT current_database()", 1).get(0).rows())
        .containsExactly(List.of("default"));
  }

  /** Fails as a task's write does. Hive loads it by name. */
  public static final class FullDiskWrite extends GenericUDFAbs {
    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      throw new HiveException(new IOException("No space left on device"));
    }
  }

  @Test
  void aFullDiskInATaskIsNotTheStatementsFault() {
    String script =
        "CREATE TEMPORARY FUNCTION written AS '%s'; SELECT MAX(written(n)) FROM emb.numbers"
            .formatted(FullDiskWrite.class.getName());
    assertThatThrownBy(() -> HIVE.runScript(script, 1))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("The disk is full");
  }

  @Test
  void aNameNodeThatHangsUpIsNotTheStatementsFault() throws Exception {
    try (ServerSocket nameNode = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      new Thread(() -> hangUpUntilClosed(nameNode)).start();
      String sql =
          "CREATE TABLE emb.far (n int) LOCATION 'hdfs://localhost:%d/far'"
              .formatted(nameNode.getLocalPort());

      assertThatThrownBy(() -> HIVE.run(sql))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cannot reach")
          .satisfies(
              failure ->
                  assertThat(Throwables.getCausalChain(failure))
                      .noneMatch(UserException.class::isInstance));
    }
  }

  private static void hangUpUntilClosed(ServerSocket server) {
    try {
      while (true) {
        server.accept().close();
      }
    } catch (IOException closed) {
      assertThat(server.isClosed()).isTrue();
    }
  }

  @Test
  void theRowLimitSaysWhenItCuts() throws Exception {
    assertThat(HIVE.runScript("SELECT n FROM emb.numbers", 2))
        .containsExactly(new TextResult(List.of("n"), List.of(List.of("1"), List.of("2")), true));
    assertThat(HIVE.runScript("SELECT n FROM emb.numbers", 3).get(0).truncated()).isFalse();
  }

  @Test
  void aScriptStopsAtItsFirstErrorAndNamesTheLine() throws Exception {
    String script = "USE emb;\n\nSELECT * FROM absent;\nCREATE TABLE never (n int)";

    assertThatThrownBy(() -> HIVE.runScript(script, 1))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("line 3", "Table not found 'absent'")
        .hasMessageNotContaining("Exception");
    assertThat(HIVE.describe(TableName.parse("emb.never"))).isEmpty();
  }

  @Test
  void errorsOfThePlannerAndTheMetastoreKeepTheirWords() {
    assertThatThrownBy(() -> HIVE.runScript("SELECT CAST(n AS binary) FROM emb.numbers", 1))
        .hasMessageContaining("can be cast into binary");
    assertThatThrownBy(() -> HIVE.runScript("CREATE TABLE emb.numbers (n int)", 1))
        .hasMessage("Hive says: Table hive.emb.numbers already exists");
  }

  @Test
  void explainGivesItsLines() throws Exception {
    assertThat(HIVE.runScript("EXPLAIN SELECT n FROM emb.numbers", 100).get(0).rows())
        .contains(List.of("STAGE PLANS:"));
  }

  @Test
  void anOpenQuoteIsRefusedBeforeAnythingRuns() {
    assertThatThrownBy(() -> HIVE.runScript("USE emb;\nSELECT 'a;\nSELECT 1", 1))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("' on line 2 is never closed");
  }

  @Test
  void aCommentEndsAtALoneCarriageReturn() throws Exception {
    assertThat(HIVE.runScript("-- sum\rSELECT 1 -- and\r+ 2", 1).get(0).rows())
        .containsExactly(List.of("3"));
  }

  @Test
  void aFailedTaskGivesItsOwnReason() {
    assertThatThrownBy(() -> HIVE.run("SELECT count(assert_true(n < 3)) FROM emb.numbers"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("assertion failed");
  }

  @Test
  void aLiteralComesBackAsItWasEvenInAScript() throws Exception {
    String text = "it's \\ \\n \\u0041 \\% \"; -- ${env:HOME} \0\t\n1 é😀\\";

    assertThat(HIVE.runScript("SELECT " + HiveSql.literal(text), 1).get(0).rows())
        .containsExactly(List.of(text));
  }

  @Test
  void insertsAddUpAndDropFreesTheFiles() throws Exception {
    HIVE.run("CREATE TABLE emb.twice (n int)");
    HIVE.run("INSERT INTO emb.twice VALUES (1)");
    HIVE.run("INSERT INTO emb.twice VALUES (2)");
    assertThat(HIVE.run("SELECT n FROM emb.twice").rows())
        .containsExactlyInAnyOrder(List.of("1"), List.of("2"));
    assertThat(folder("twice")).isNotEmptyDirectory();

    HIVE.run("DROP TABLE emb.twice");
    assertThat(folder("twice")).doesNotExist();
  }

  @Test
  void anInterruptEndsARunningJobAndLeavesHiveUsable() throws Exception {
    HIVE.run("CREATE TABLE emb.slow (n bigint)");
    Files.write(folder("slow").resolve("rows"), Collections.nCopies(1_000_000, "1"));
    String endless =
        "INSERT INTO emb.numbers SELECT length(reflect('java.lang.Thread', 'sleep', n)) FROM emb.slow";
    FutureTask<TextResult> statement = new FutureTask<>(() -> HIVE.run(endless));
    Thread caller = new Thread(statement);
    caller.start();
    while (!statement.isDone() && !aTaskIsRunning()) {
      Thread.sleep(20);
    }
    assertThat(HIVE.tables("emb")).as("lists meanwhile").contains(TableName.parse("emb.slow"));

    caller.interrupt();

    assertThatThrownBy(statement::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(aTaskIsRunning()).isFalse();
    assertThat(HIVE.run("SELECT count(*) FROM emb.numbers").rows()).containsExactly(List.of("3"));
  }

  private static boolean aTaskIsRunning() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(
            frame ->
                frame.getClassName().endsWith("GenericUDFReflect")
                    && frame.getMethodName().equals("evaluate"));
  }

  @Test
  void aTableIsDescribedWithPartitionColumnsLastAndNoComplexOnes() throws Exception {
    HIVE.run(
        "CREATE TABLE emb.mixed (id int, tags array<string>, price decimal(7,2), code char(3),"
            + " zoned timestamp with local time zone, note string) PARTITIONED BY (ds date)");

    assertThat(HIVE.existing(TableName.parse("emb.mixed")).definition().columns())
        .extracting(column -> column.name() + " " + column.type())
        .containsExactly(
            "ID integer", "PRICE decimal(7,2)", "CODE char(3)", "NOTE varchar(256)", "DS date");
    assertThat(HIVE.databases()).contains("DEFAULT", "EMB");
    assertThat(HIVE.tablesOfExisting("Emb")).contains(TableName.parse("emb.mixed"));
    assertThatThrownBy(() -> HIVE.tablesOfExisting("absent")).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> HIVE.existing(TableName.parse("emb.absent")))
        .isInstanceOf(NotFoundException.class);
  }
}
