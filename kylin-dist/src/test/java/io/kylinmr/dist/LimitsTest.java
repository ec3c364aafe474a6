package io.kylinmr.dist;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Goes past the limits of docs/dev/rules/limits.md, on one server that must answer rightly after
 * each.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class LimitsTest {
  private static final Orders ORDERS = new Orders("LIMITS_TEST", 1);
  private static final String JOINED = " from orders join shops on orders.shop = shops.shop ";
  private static final String HUNDRED =
      "with t(n) as (values " + each(100, ",", i -> "(" + i + ")") + ") ";

  private Path folder;
  private CappedServer server;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    server =
        new CappedServer(
            folder.resolve("data"),
            Shell.QUICK_JVM + " -Xmx400m",
            "kylin.query.max-concurrent-queries=1");
    ORDERS.install(server.shell(), Map.of());
    long end = Orders.FIRST_DAY.plusDays(Orders.DAYS).toEpochDay() * 86_400_000;
    assertThat(
            server
                .build(Orders.CUBE, Map.of("buildType", "BUILD", "endTime", end))
                .path("job_status")
                .asText())
        .isEqualTo("FINISHED");
  }

  @AfterEach
  void theServerStillAnswers() throws IOException {
    assertThat(server.query(Orders.TOTALS).rows()).isEqualTo(ORDERS.totals(Orders.DAYS));
  }

  @AfterAll
  void stop() {
    server.close();
  }

  static Stream<Arguments> queries() {
    String count = "select count(*)" + JOINED + "where ";
    return Stream.of(
        refused("the limit is 1000000", "select 1" + " ".repeat(1_000_000)),
        refused("500 levels of parentheses", "select " + "(".repeat(501) + "1" + ")".repeat(501)),
        refused("10000 operators in a row", count + each(5001, " or ", i -> "city = 'c'")),
        refused("600 operators in a row", count + each(301, " or ", i -> "city like 'c%'")),
        refused("1000 digits", "select " + "9".repeat(1001)),
        refused("more than 500 operators", "select " + each(502, " + ", i -> i)),
        refused("more than 500 operators", each(502, " union all ", i -> "select " + i)),
        refused(
            "more than 500 operators",
            "select " + "case when true then ".repeat(501) + 1 + " end".repeat(501)),
        refused(
            "nested COALESCE",
            "select " + "coalesce(".repeat(11) + "city" + ", 'c')".repeat(11) + JOINED),
        refused(
            "1000 SELECTs",
            "with t0 as (select 1 a)"
                + each(
                    39,
                    "",
                    i ->
                        ", t%d as (select * from t%d union all select * from t%d)"
                            .formatted(i + 1, i, i))
                + " select * from t39"),
        refused(
            "4096 grouping sets",
            "select count(*)"
                + JOINED
                + "group by cube("
                + each(13, ",", i -> "city || '" + i + "'")
                + ")"),
        refused("64 joins", "select 1 from " + each(66, ",", i -> "(values (1), (2)) t" + i)),
        // These two limits are on generated code, which VALUES calls for.
        refused(
            "more than 300 times",
            "values ('c') union all " + each(301, " union all ", i -> "select city from shops")),
        refused(
            "2000 operations",
            "select "
                + each(2001, ",", i -> "shop + " + (i + 1))
                + " from (values (1), (2)) t(shop)"),
        refused(
            "500 branches",
            "select case "
                + each(501, " ", i -> "when length(city) + shop > " + (600 - i) + " then " + i)
                + " end from shops"),
        refused(
            "5000 values",
            "select sum(n) from (values " + each(5001, ",", i -> "(" + i + ")") + ") t(n)"),
        refused(
            "16000000 characters",
            "select " + "replace(".repeat(9) + "'a'" + ", 'a', 'aaaaaaaaaa')".repeat(9)),
        refused(
            "more memory",
            HUNDRED + "select a.n || '" + "x".repeat(10_000) + "' from t a, t b, t c order by 1"));
  }

  private static Arguments refused(String words, String sql) {
    return Arguments.of(words, sql);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("queries")
  void aQueryPastALimitIsRefused(String words, String sql) throws IOException {
    assertRefused(server.query(sql), 400, words);
  }

  @Test
  void anAnswerOfTooManyRowsIsBrokenOff() throws Exception {
    String sql = HUNDRED + "select a.n from t a, t b, t c, t d";
    Shell.Call query = server.shell().start("query", Orders.PROJECT, sql);

    assertThat(query.process().waitFor()).isEqualTo(2);
    assertThat(query.err()).contains("more than 1000000 rows");
    assertThat(query.out()).isEmpty();
  }

  @Test
  void aListOfTensOfThousandsIsAnswered() throws IOException {
    String all =
        "where lower(city) not in (" + each(20_000, ",", i -> "'city " + i + "'") + ") group by";
    assertThat(server.query(Orders.TOTALS.replace("group by", all)).rows())
        .isEqualTo(ORDERS.totals(Orders.DAYS));
  }

  @Test
  void aQueryPastThoseThatMayWaitIsRefused() throws Exception {
    String endless =
        CappedServer.JSON.writeValueAsString(
            Map.of(
                "project",
                Orders.PROJECT,
                "queryId",
                "endless",
                "sql",
                HUNDRED + "select count(*) from t a, t b, t c, t d, t e, t f, t g"));
    List<CompletableFuture<HttpResponse<String>>> sent =
        Stream.generate(() -> server.send("POST", "/query", endless)).limit(200).toList();
    while (server.ask("GET", "/query/running", "").size() < sent.size()) {
      assertThat(sent).noneMatch(CompletableFuture::isDone);
      Thread.sleep(100);
    }

    assertRefused(server.query(Orders.TOTALS), 429, "200 queries are running or waiting");
    server.ask("PUT", "/query/endless/stop", "");
    assertThat(sent).allMatch(answer -> answer.join().statusCode() == 409);
  }

  @Test
  void aRequestPastALimitIsRefused() throws IOException {
    assertRefused(server.call("POST", "/query", " ".repeat((4 << 20) + 1)), 413, "4 MB");
    assertRefused(server.call("POST", "/definitions", " ".repeat((32 << 20) + 1)), 413, "32 MB");
    assertRefused(server.call("POST", "/query", "[".repeat(201)), 400, "200 levels");
    assertRefused(
        server.call("POST", "/definitions", "{\"files\": [" + "{},".repeat(2_000_000) + "{}]}"),
        400,
        "1000000 tokens");
  }

  @Test
  void aDefinitionPastALimitIsRefused() throws IOException {
    assertRefused(server.apply("{" + " ".repeat(16 << 20) + "}"), 400, "16 MiB");
    assertRefused(
        server.apply(
            "{'name': 'DB.WIDE', 'columns': ["
                + each(16, ",", i -> "{'name': 'C" + i + "', 'datatype': 'int'}")
                + "]}",
            "{'name': 'wide', 'fact_table': 'DB.WIDE'}",
            "{'name': 'wide', 'model_name': 'wide', 'measures': [], 'dimensions': ["
                + each(16, ",", i -> "'C" + i + "'")
                + "]}"),
        400,
        "kylin.cube.aggrgroup.max-combination");
  }

  @Test
  void aBuildPastALimitFails() throws Exception {
    Path texts = Files.createDirectory(folder.resolve("texts")).resolve("rows");
    Path keys =
        Files.writeString(Files.createDirectory(folder.resolve("keys")).resolve("rows"), "1\n");
    Files.writeString(texts, "1\1" + "x".repeat((1 << 20) + 1));
    server.hive(
        "create external table texts(id int, note string) location '%s'; create external table facts(k int) location '%s'"
            .formatted(texts.getParent(), keys.getParent()));
    server.ask("POST", "/tables/DEFAULT.TEXTS,DEFAULT.FACTS/" + Orders.PROJECT, Map.of());
    CappedServer.Answer applied =
        server.apply(
            "{'name': 'fact', 'fact_table': 'DEFAULT.TEXTS'}",
            "{'name': 'fact', 'model_name': 'fact', 'dimensions': ['NOTE'], 'measures': []}",
            "{'name': 'lookup', 'fact_table': 'DEFAULT.FACTS', 'lookups': [{'table': 'DEFAULT.TEXTS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['K']}}]}",
            "{'name': 'lookup', 'model_name': 'lookup', 'dimensions': ['K'], 'measures': []}");
    assertThat(applied.status()).as("%s", applied).isEqualTo(200);
    assertBuildFails("fact", "TEXTS.NOTE has a value of 1048577 bytes");
    assertBuildFails("lookup", "TEXTS.NOTE has a value of 1048577 bytes");

    String padding = "x".repeat(4000);
    Files.write(texts, IntStream.range(0, 15_000).mapToObj(i -> i + "\1" + i + padding).toList());
    assertBuildFails("fact", "TEXTS.NOTE has too many distinct values");
    assertBuildFails("lookup", "the limit for a snapshot");

    // One line of zeros that is longer than the heap, and takes no room on disk.
    try (RandomAccessFile file = new RandomAccessFile(texts.toFile(), "rw")) {
      file.setLength(0);
      file.setLength(500 << 20);
    }
    assertBuildFails("fact", "a vast field or line");
  }

  private void assertBuildFails(String cube, String words) throws Exception {
    JsonNode job = server.build(cube, Map.of("buildType", "BUILD"));
    assertThat(job.path("job_status").asText()).isEqualTo("ERROR");
    assertThat(job.path("error").asText()).contains(words).doesNotContain("\tat ");
    server.ask("PUT", "/jobs/" + job.path("uuid").asText() + "/cancel", "");
    theServerStillAnswers();
  }

  private static void assertRefused(CappedServer.Answer answer, int status, String words) {
    assertThat(answer.body().path("msg").asText())
        .contains(words)
        .doesNotContain("Exception", "\tat ")
        .hasSizeLessThan(1000);
    assertThat(answer.status()).isEqualTo(status);
  }

  private static String each(int count, String separator, IntFunction<Object> term) {
    return IntStream.range(0, count)
        .mapToObj(term)
        .map(String::valueOf)
        .collect(joining(separator));
  }
}
