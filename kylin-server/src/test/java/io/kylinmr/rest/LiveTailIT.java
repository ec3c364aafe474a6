package io.kylinmr.rest;

import static io.kylinmr.rest.LiveCube.await;
import static io.kylinmr.rest.LiveCube.sale;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.tail.TailSegment;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.stream.StreamStatus;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Live tails of a real broker's topics, held to DuckDB over the same messages. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(400)
@ExtendWith(SharedBroker.Resolver.class)
class LiveTailIT {
  /** On a busy machine, a tail that is being read again may take longer than a user would wait. */
  static final Map<String, String> PATIENT =
      Map.of("kylin.web.timezone", "UTC", "kylin.stream.query-wait-seconds", "100");

  static final String MODEL =
      """
      , 'filter_condition': 'AMOUNT <> 13', 'computed_columns': [{'columnName': 'BAND', 'expression': 'MOD(AMOUNT, 3)'}],
      'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]""";
  static final String DIMENSIONS =
      ", 'BAND', 'SHOPS.REGION', {'table': 'SHOPS', 'derived': ['NAME']}";
  static final String MEASURES =
      ", 'PERCENTILE_APPROX(AMOUNT)', 'STDDEV_SUM(AMOUNT)', 'TOP_N(AMOUNT, WHO)', 'APPROX_COUNT_DISTINCT(AMOUNT)'";
  private static final String FROM = " from %s join shops on shop = id where amount <> 13 ";
  static final String[] QUESTIONS = {
    "select day_start, name, count(*), sum(amount), count(distinct who)" + FROM + "group by 1, 2",
    "select count(*), max(amount), count(distinct who)" + FROM,
    "select region, mod(amount, 3), sum(amount)" + FROM + "and name like '%th' group by 1, 2",
    "select count(*), sum(amount)" + FROM + "and day_start = date '2024-01-02'",
    "select count(*), sum(amount)" + FROM + "and day_start > date '2024-01-10'",
    "select count(*), count(region)" + FROM + "and day_start is null",
    "select shop, percentile_approx(amount, 0.5)" + FROM + "group by 1",
    "select who, sum(amount)" + FROM + "group by 1",
    "select day_start, name, amount" + FROM + "and who = 'p7'"
  };
  static final String TOTALS =
      "select shop, count(*), sum(amount), max(amount), count(distinct who) from %s group by 1";

  private final Random random = new Random(21);
  private Path folder;
  private TrialBroker broker;
  private TestServer server;

  @BeforeAll
  void start(SharedBroker shared, @TempDir Path temporary) throws Exception {
    folder = temporary;
    broker = shared.broker();
    server = new TestServer(folder.resolve("data"), PATIENT);
  }

  @AfterAll
  void stop() throws Exception {
    server.close();
  }

  private LiveCube plain(String name, int partitions, String fields) throws Exception {
    return new LiveCube(server, broker, broker.createTopic(name, partitions), "")
        .define("", "", fields);
  }

  /** The lookup lacks the fourth shop. */
  private List<String> sales(int count, int firstDay, int days) {
    return sales(random, count, firstDay, days);
  }

  static List<String> sales(Random random, int count, int firstDay, int days) {
    return Stream.generate(
            () ->
                sale(
                    firstDay + random.nextInt(days),
                    1 + random.nextInt(4),
                    "p" + random.nextInt(40 + firstDay),
                    random.nextInt(20)))
        .limit(count)
        .toList();
  }

  static long count(LiveCube cube, Operation.Kind kind) throws IOException {
    return cube.server.kylin.cubes().get(cube.name).history().operations().stream()
        .filter(past -> past.kind() == kind)
        .count();
  }

  @Test
  void theSegmentsAndTheTailAnswerAsDuckDbDoes() throws Exception {
    TrialTopic topic = broker.createTopic("live_sales", 2);
    server
        .kylin
        .hive()
        .runScript(
            "create table shops(id int, name string, region string); insert into shops values (1, 'north', 'a'), (2, 'south', 'a'), (3, 'west', null)",
            0);
    server.kylin.tables().load(LiveCube.PROJECT, List.of(TableName.parse("shops")));
    LiveCube cube =
        new LiveCube(server, broker, topic, MODEL)
            .define(DIMENSIONS, MEASURES, ", 'keep_rows': true");
    assertThat(cube.call("PUT /stream").path("state").asText()).isEqualTo("starting");
    cube.send(sales(500, 1, 3));
    cube.awaitState("live");

    cube.send(sales(3000, 11, 3));
    cube.agrees(QUESTIONS);
    cube.send(
        List.of(
            sale(2, 1, "late", 5),
            sale(0, 3, "undated", 7),
            "{\"at\": 1",
            "{\"amount\": \"a lot\"}"));
    topic.begin(sales(10, 1, 3)).abort();
    List<String> later = sales(10, 21, 1);
    TrialTopic.Transaction open = topic.begin(later);
    List<String> sameKey = sales(3, 1, 1);
    cube.agrees(QUESTIONS);
    open.commit();
    topic.growTo(3);
    topic.sendMessages(sameKey.stream().map(it -> new TrialTopic.Message(2, "key", it)).toList());
    cube.counted.addAll(later);
    cube.counted.addAll(sameKey);
    long reused = server.kylin.queries().get().plansReused();
    cube.agrees(QUESTIONS);
    assertThat(server.kylin.queries().get().plansReused() - reused).isEqualTo(QUESTIONS.length);
    assertThat(cube.rows("select approx_count_distinct(amount)" + FROM))
        .containsExactly(List.of("19"));
    assertThat(cube.query("explain plan for " + QUESTIONS[0]).ok().toString())
        .contains("Live tail");
    cube.query("select count(*) from %s where amount <> 13 and who <> ''").refused(400, "dropped");
    assertThat(count(cube, Operation.Kind.BUILD)).isEqualTo(1);
    showsItsBadMessagesAndLag(cube);
    cachedPlansLetGoOfTheTail(cube);

    server.kylin.hive().runScript("insert into shops values (4, 'east', 'b')", 0);
    cube.shops += ", (4, 'east', 'b')";
    cube.finish("PUT /build", Map.of("buildType", "REFRESH", "start", "0", "end", "1"));
    await(() -> cube.rows(QUESTIONS[1]), cube.expected(QUESTIONS[1]).get(0)::equals);
    broker.restart();
    cube.send(sales(100, 1, 20));
    cube.agrees(QUESTIONS);

    server.kylin.backups().take(folder.resolve("backup"));
    server.close();
    server = new TestServer(folder.resolve("restored"), PATIENT);
    server.kylin.backups().restore(folder.resolve("backup"));
    cube.server = server;
    assertThat(cube.rows(QUESTIONS[1])).isEqualTo(cube.expected(QUESTIONS[1]).get(0));
    cube.call("DELETE /stream?force=true");
  }

  private void showsItsBadMessagesAndLag(LiveCube cube) throws Exception {
    JsonNode status = cube.call("GET /stream");
    assertThat(status.path("bad_messages").asLong()).isEqualTo(2);
    // The first build may have begun before the first 500 were all sent.
    long built = server.kylin.cubes().get(cube.name).readySegments().get(0).contents().factRows();
    assertThat(built + status.path("tail_messages").asLong()).isEqualTo(3517);
    assertThat(status.path("lag_offsets").asLong()).isZero();
    assertThat(status.findValuesAsText("excerpt")).contains("{\"amount\": \"a lot\"}");
    server.addUser("ann", LiveCube.PROJECT, Role.OPERATE);
    JsonNode hers = server.call("ann", "GET /cubes/live_sales/stream", Map.of()).ok();
    assertThat(hers.path("last_bad")).isEmpty();
    assertThat(server.as("ann").send("GET /metrics").body())
        .contains("kylin_streams{state=\"live\"} 1.0", "kylin_stream_bad_messages 2.0")
        .contains("kylin_stream_lag_seconds 0.0");
  }

  private void cachedPlansLetGoOfTheTail(LiveCube cube) throws Exception {
    WeakReference<TailSegment> seen = new WeakReference<>(lastOfTail(cube));
    Stream.of(QUESTIONS).forEach(sql -> cube.rows(sql + " limit 1000"));
    await(
        () -> {
          cube.send(sales(300, 1, 1));
          cube.awaitRead();
          cube.rows(QUESTIONS[1]);
          System.gc();
          return seen.get();
        },
        held -> held == null);
  }

  private TailSegment lastOfTail(LiveCube cube) throws IOException {
    try (Lease lease = server.kylin.cubes().lease()) {
      List<TailSegment> tail = server.kylin.streams().read(cube.name, lease).tail();
      return tail.get(tail.size() - 1);
    }
  }

  /**
   * A shop's amounts count up from 1 in one partition, so any gap or repeat shows in its totals.
   */
  private static int watch(Callable<List<List<String>>> totals, AtomicBoolean over)
      throws Exception {
    Map<String, Long> earlier = new HashMap<>();
    int answers = 0;
    for (; !over.get(); answers++) {
      List<List<String>> rows = totals.call();
      assertThat(rows.size()).isGreaterThanOrEqualTo(earlier.size());
      for (List<String> row : rows) {
        long last = Long.parseLong(row.get(3));
        assertThat(row.subList(1, 5))
            .containsExactly("" + last, "" + last * (last + 1) / 2, "" + last, "" + last);
        assertThat(last).isGreaterThanOrEqualTo(earlier.getOrDefault(row.get(0), 0L));
        earlier.put(row.get(0), last);
      }
      Thread.sleep(20);
    }
    return answers;
  }

  private static List<String> feed(LiveCube cube, AtomicBoolean over) throws InterruptedException {
    List<String> sent = new ArrayList<>();
    try (Producer<byte[], byte[]> producer = cube.topic.producer(Map.of())) {
      for (int number = 1; !over.get(); number++) {
        for (int shop = 0; shop < 3; shop++) {
          sent.add(sale(1 + number % 5, shop, "p" + number, number));
          byte[] text = sent.get(sent.size() - 1).getBytes(UTF_8);
          producer.send(new ProducerRecord<>(cube.name, shop, null, text));
        }
        Thread.sleep(10);
      }
    }
    return sent;
  }

  /** A hand-over may hold the cube at any moment. */
  private static void insist(LiveCube cube, String call, Map<String, ?> body) throws Exception {
    await(() -> cube.call(call, body), answer -> answer.status() == 200);
  }

  @Test
  void twoServersSeeEachMessageOnceWhileTheCubesEndMoves() throws Exception {
    LiveCube cube =
        plain(
            "live_ticks",
            3,
            ", 'override_kylin_properties': {'kylin.stream.hand-over-messages': '1500'}");
    AtomicBoolean over = new AtomicBoolean();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (LiveCube.OtherServer other = cube.new OtherServer(PATIENT)) {
      other.streams.followAll();
      Future<List<String>> sent = threads.submit(() -> feed(cube, over));
      cube.call("PUT /stream");
      cube.awaitState("live");
      List<Future<Integer>> watches =
          List.of(
              threads.submit(() -> watch(() -> cube.rows(TOTALS), over)),
              threads.submit(() -> watch(() -> other.rows(TOTALS), over)));

      await(() -> count(cube, Operation.Kind.BUILD), builds -> builds >= 3);
      insist(cube, "PUT /build", Map.of());
      await(() -> count(cube, Operation.Kind.BUILD), builds -> builds >= 4);
      insist(cube, "PUT /rollback", Map.of());
      cube.define("", ", 'MIN(AMOUNT)'", "");
      insist(cube, "PUT /build", Map.of("buildType", "MERGE"));
      await(() -> count(cube, Operation.Kind.MERGE), merges -> merges > 0);
      assertThat(cube.call("DELETE /stream").path("state").asText()).isEqualTo("stopping");
      cube.awaitState("off");
      Thread.sleep(500);
      over.set(true);

      for (Future<Integer> watch : watches) {
        assertThat(watch.get()).isGreaterThan(20);
      }
      cube.counted.addAll(sent.get());
      cube.call("PUT /stream");
      cube.agrees(TOTALS);
      List<List<String>> expected = cube.expected(TOTALS + " order by 1").get(0);
      await(() -> other.rows(TOTALS + " order by 1"), expected::equals);
      assertThat(server.kylin.jobs().list()).allMatch(job -> job.failure() == null);
      cube.call("DELETE /stream?force=true");
    } finally {
      over.set(true);
      threads.shutdown();
    }
  }

  @Test
  void aFullTailWaitsForItsHandOver() throws Exception {
    LiveCube cube = plain("live_wide", 1, "");
    cube.send(sales(5, 1, 1));
    cube.finish("PUT /build", Map.of());
    cube.send(sales(5, 1, 1));
    String held = cube.call("PUT /build").path("uuid").asText();
    server.kylin.jobs().pause(held);
    try (LiveCube.OtherServer small = cube.new OtherServer(Map.of("kylin.stream.memory-mb", "1"))) {
      small.streams.start(cube.name);
      await(() -> small.streams.status(cube.name), it -> it.state() == StreamStatus.State.LIVE);
      cube.send(IntStream.range(0, 25_000).mapToObj(n -> sale(1, n, "w" + n, n)).toList());

      await(
          () -> small.streams.status(cube.name),
          it -> it.state() == StreamStatus.State.SLOWED && it.lagOffsets() > 0);
      Thread.sleep(1000);
      StreamStatus full = small.streams.status(cube.name);
      assertThat(full.tailBytes()).isBetween(1L << 19, 1L << 20);
      assertThat(full.tailMessages() + full.lagOffsets()).isEqualTo(25_005);
      assertThat(full.lag()).isPositive();
      assertThat(full.problem()).contains(held, "paused");

      server.kylin.jobs().resume(held);
      String all = "select count(*), sum(amount), count(distinct who) from %s";
      await(() -> small.streams.status(cube.name), it -> it.lagOffsets() == 0);
      assertThat(small.rows(all)).isEqualTo(cube.expected(all).get(0));
      small.streams.stop(cube.name, true);
    }
  }

  @Test
  void aMessageThatFailsAFormulaIsBadInTheTailAndInBuildsAlike() throws Exception {
    String filter = "60 / (shop - 9) < 0 and shop <> 8";
    String model =
        ", 'filter_condition': '%s', 'computed_columns': [{'columnName': 'PART', 'expression': '100 / AMOUNT'}]";
    LiveCube cube =
        new LiveCube(server, broker, broker.createTopic("live_zero", 1), model.formatted(filter))
            .define(", 'PART'", "", "");
    String totals = TOTALS.replace("group by", "where " + filter + " group by");
    cube.send(List.of(sale(1, 1, "ann", 5)));
    cube.call("PUT /stream");
    cube.awaitState("live");

    String good = sale(1, 2, "dee", 7);
    String zero = sale(1, 1, "cy", 0);
    cube.topic.send(List.of("[", sale(1, 8, "filtered", 0), sale(1, 9, "bob", 1), zero, good));
    cube.counted.add(good);
    cube.agrees(totals);
    JsonNode status = cube.call("GET /stream");
    assertThat(status.path("state").asText()).isEqualTo("live");
    assertThat(status.path("tail_messages").asLong()).isEqualTo(5);
    assertThat(status.findValuesAsText("offset")).containsExactly("1", "3", "4");
    assertThat(status.findValuesAsText("excerpt")).endsWith(zero);
    List<String> reasons = status.findValuesAsText("reason");
    assertThat(reasons.get(1)).contains("filter fails");
    assertThat(reasons.get(2)).contains("PART fails");

    String job = cube.call("PUT /build").path("uuid").asText();
    assertThat(server.kylin.jobs().await(job).failure().message())
        .contains("3 of 5 messages", "max-bad-percent");
    server.kylin.jobs().cancel(job);
    cube.call("DELETE /stream");
    cube.awaitState("off");
    cube.agrees(totals);
    JsonNode stored = cube.call("GET /bad_messages");
    assertThat(stored.findValuesAsText("offset")).containsExactly("1", "3", "4");
    assertThat(stored.findValuesAsText("reason")).isEqualTo(reasons);
    assertThat(cube.call("POST /verify").findValuesAsText("difference_count"))
        .containsExactly("0", "0");
  }

  @Test
  void withoutItsMessagesAStreamRefusesRatherThanGoBackInTime() throws Exception {
    LiveCube cube = plain("live_faults", 1, "");
    cube.send(sales(20, 1, 1));
    cube.call("PUT /stream");
    cube.awaitState("live");
    cube.send(sales(20, 2, 1));
    cube.agrees(TOTALS);

    broker.kill();
    try (LiveCube.OtherServer restarted = cube.new OtherServer(PATIENT)) {
      assertThatThrownBy(() -> restarted.rows(TOTALS))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("stream stop live_faults --force");
      assertThat(cube.awaitState("halted").path("problem").asText()).contains("brokers");
      cube.call("DELETE /stream");
      await(() -> cube.call("GET /stream"), it -> it.path("lag_millis").asLong() > 0);
      assertThat(cube.rows(TOTALS))
          .containsExactlyInAnyOrderElementsOf(cube.expected(TOTALS).get(0));
    } finally {
      broker.restart();
    }
    cube.awaitState("off");
    cube.agrees(TOTALS);

    cube.call("PUT /stream");
    cube.awaitState("live");
    cube.call("PUT /disable");
    cube.awaitState("paused");
    cube.call("PUT /stream", Map.of()).refused(409, "Enable it first");
    await(() -> cube.call("GET /stream"), it -> it.path("tail_bytes").asLong() == 0);
    Thread.sleep(1000);
    cube.topic.send(sales(10, 3, 1));
    cube.topic.dropBefore(0, 50);
    cube.call("PUT /enable");
    assertThat(cube.awaitState("halted").path("problem").asText()).contains("dropped messages");
    cube.send(sales(5, 4, 1));
    cube.finish("PUT /build", Map.of("force", true));
    cube.send(sales(5, 5, 1));
    cube.agrees(TOTALS);

    List<String> inSegments = List.copyOf(cube.counted.subList(0, 45));
    cube.topic.delete();
    cube.topic = broker.createTopic(cube.name, 1);
    await(() -> cube.call("GET /stream"), it -> it.path("problem").asText().contains("made anew"));
    assertThat(cube.rows(TOTALS)).containsExactlyInAnyOrderElementsOf(cube.expected(TOTALS).get(0));
    cube.counted.clear();
    cube.counted.addAll(inSegments);
    cube.send(sales(3, 6, 1));
    cube.finish("PUT /build", Map.of("force", true));
    cube.send(sales(4, 7, 1));
    cube.agrees(TOTALS);

    cube.call("PUT /disable");
    insist(cube, "PUT /purge", Map.of());
    assertThat(cube.call("GET /stream").path("state").asText()).isEqualTo("off");
  }
}
