package io.kylinmr.dist;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What each release stored must open, whole. The archives never change; add one for a new format.
 */
@Timeout(600)
class ReleasedDataTest {
  static final Path RELEASES = Shell.ROOT.resolve("kylin-dist/src/test/releases");

  private static final List<String> ONLY_OF_HIVE = List.of("0.1.0.tar.gz", "0.2.0.tar.gz");
  private static final String BY_COUNTRY =
      """
      select country, count(*), sum(amount), max(amount), count(distinct product_id), count(distinct order_id)
      from orders o join customers c on o.customer_id = c.customer_id group by country order by country
      """;

  @TempDir Path folder;
  private Shell shell;

  static Stream<String> releases() {
    return Stream.of(RELEASES.toFile().list()).sorted();
  }

  @AfterEach
  void stopServer() throws Exception {
    shell.run("stop");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsDataFolderAnswersAndGoesOn(String release) throws Exception {
    start(release, "data");
    assertIsWhole(release);
    assertThat(shell.json("queries", "shop").findValuesAsText("sql"))
        .contains("select count(*) from orders");
    // Up to 0.2.0 each segment had a table. The ready and the retired ones now move into one.
    Path tables = folder.resolve("data/hbase/data/data/default");
    shell.run("cleanup", "--delete");
    assertThat(tables.toFile().list()).singleElement().asString().startsWith("KYLIN_SHARED_");
    assertThat(shell.run("verify", "sales")).contains("matches the source");

    JsonNode failed = shell.json("jobs").get(0);
    assertThat(failed.path("job_status").asText()).isEqualTo("ERROR");
    shell.run("cancel", failed.path("uuid").asText());
    shell.run("rollback", "sales");
    assertThat(shell.json("segments", "sales")).hasSize(3);
    shell.run("refresh", "sales", "--start", "2024-01-01", "--end", "2024-01-02");
    assertTakesNewRows();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsBackupRestores(String release) throws Exception {
    start(release, "new");

    shell.run("restore", "backup");
    assertIsWhole(release);
    // Release 0.1.0 left imported tables out of its backups.
    shell.run("import", "orders.csv", "customers.csv", "--project", "shop", "--replace");
    assertTakesNewRows();
  }

  /** An earlier month and an undated row come, and the release's segments merge with the new. */
  private void assertTakesNewRows() throws Exception {
    String rows = "31,2023-12-30,1,1,1,7.00\n32,,2,2,1,9.00\n";
    Files.writeString(folder.resolve("orders.csv"), rows, StandardOpenOption.APPEND);
    Files.writeString(folder.resolve("more.csv"), rows);
    shell.run("import", "more.csv", "--project", "shop", "--table", "DEFAULT.ORDERS", "--append");
    shell.run("build", "sales", "--start", "2023-12-01", "--end", "2024-01-01");
    List<String> segments = shell.json("segments", "sales").findValuesAsText("uuid");

    shell.run("merge", "sales");
    assertThat(shell.json("segments", "sales").findValuesAsText("name"))
        .containsExactly("20231201000000_20240401000000", "UNDATED");
    assertAnswers();

    shell.run("rollback", "sales");
    assertThat(shell.json("segments", "sales").findValuesAsText("uuid")).isEqualTo(segments);
    assertAnswers();
  }

  private void start(String release, String data) throws Exception {
    shell = new Shell(folder.resolve(data));
    shell
        .cron("tar xzf \"$ARCHIVE\"", Map.of("ARCHIVE", RELEASES.resolve(release).toString()))
        .exits(0);
    // However long ago the release was, its jobs and retired segments are still there.
    shell.run(
        "-Dkylin.server.port=0",
        "-Dkylin.job.history-days=0",
        "-Dkylin.cube.history-days=36500",
        "start");
  }

  private void assertIsWhole(String release) throws Exception {
    assertAnswers();
    if (!ONLY_OF_HIVE.contains(release)) {
      assertHasStream();
      assertHasDatabaseCubeAndRule();
    }
    assertThat(shell.json("segments", "sales").findValuesAsText("status"))
        .filteredOn("READY"::equals)
        .hasSize(2);
    assertThat(shell.run("user", "list")).containsPattern("analyst +query in shop");
  }

  private void assertHasStream() throws Exception {
    assertThat(rows("sample_stream", "select count(*), count(distinct country) from orders"))
        .containsExactly("10000,5");
    assertThat(shell.json("segments", "sample_orders").findValuesAsText("name"))
        .containsExactly("0_10001");
    assertThat(shell.run("bad-messages", "sample_orders")).contains("no JSON");
  }

  /** The bills are numbered from 1 to 100, and every tenth has no date. */
  private void assertHasDatabaseCubeAndRule() throws Exception {
    assertThat(rows("billing", "select size, count(due), sum(id) from bills group by size"))
        .containsExactlyInAnyOrder("large,9,955", "small,81,4095");
    assertThat(rows("billing", "select due, region from bills where id = 42"))
        .containsExactly("2024-01-03,EU");
    assertThat(shell.run("group", "list")).containsPattern("europe.*analyst");
    assertThat(shell.run("rule", "list", "billing")).contains("europe", "REGION = 'EU'");
  }

  /** Up to 0.2.0 the single amounts were in RAW cells, and since then they are kept rows. */
  private void assertAnswers() throws Exception {
    assertThat(rows("shop", BY_COUNTRY)).isEqualTo(plainGroupBy());
    String amounts = "select quantity, amount from orders where amount > 0 and quantity > 0";
    assertThat(rows("shop", amounts))
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(folder.resolve("orders.csv")).stream()
                .skip(1)
                .map(line -> line.split(",", 5)[4])
                .toList());
  }

  private List<String> rows(String project, String sql) throws Exception {
    return shell.run("query", project, sql, "--format", "csv").lines().skip(1).toList();
  }

  private List<String> plainGroupBy() throws IOException {
    Map<String, String> countries =
        rowsOf("customers.csv").collect(toMap(row -> row[0], row -> row[2]));
    List<String> lines = new ArrayList<>();
    rowsOf("orders.csv")
        .collect(groupingBy(row -> countries.get(row[2]), TreeMap::new, toList()))
        .forEach(
            (country, orders) -> {
              List<BigDecimal> amounts =
                  orders.stream().map(row -> new BigDecimal(row[5])).toList();
              lines.add(
                  "%s,%d,%s,%s,%d,%2$d"
                      .formatted(
                          country,
                          orders.size(),
                          amounts.stream().reduce(BigDecimal.ZERO, BigDecimal::add),
                          Collections.max(amounts),
                          orders.stream().map(row -> row[3]).distinct().count()));
            });
    return lines;
  }

  private Stream<String[]> rowsOf(String file) throws IOException {
    return Files.readAllLines(folder.resolve(file)).stream().skip(1).map(line -> line.split(","));
  }
}
