package io.kylinmr.rest;

import static io.kylinmr.rest.StreamCube.ALL_NEW;
import static io.kylinmr.rest.StreamCube.BY_DAY;
import static io.kylinmr.rest.StreamCube.FORCED;
import static io.kylinmr.rest.StreamCube.TOTALS;
import static io.kylinmr.rest.StreamCube.sale;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.service.security.Role;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import io.kylinmr.trial.broker.TrialTopic.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Cubes of a real broker's topics, driven by Kylin's calls and held to DuckDB. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
@ExtendWith(SharedBroker.Resolver.class)
class OffsetSegmentsIT {
  private static final Map<String, String> IN_UTC = Map.of("kylin.web.timezone", "UTC");
  private static final String JOIN =
      ", 'filter_condition': 'AMOUNT <> 13 OR AMOUNT IS NULL', 'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]";
  private static final String NAME = ", 'SHOPS.NAME'";
  private static final String OF_JOINED =
      " from %s left join shops on shop = id where (amount <> 13 or amount is null) ";
  private static final String[] QUESTIONS = {
    "select day_start, name, count(*), sum(amount), count(distinct who)"
        + OF_JOINED
        + "group by 1, 2",
    "select count(*), count(distinct who)" + OF_JOINED,
    "select count(*), sum(amount)" + OF_JOINED + "and day_start = date '2024-01-02'",
    "select count(*), sum(amount)" + OF_JOINED + "and day_start > date '2024-01-10'",
    "select count(*), sum(amount)" + OF_JOINED + "and day_start is null",
    "select count(*)" + OF_JOINED + "and (day_start is null or day_start > date '2024-01-20')"
  };

  private final Random random = new Random(21);
  private Path folder;
  private TrialBroker broker;
  private Path logs;
  private TestServer server;

  @BeforeAll
  void start(SharedBroker shared, @TempDir Path temporary) throws Exception {
    folder = temporary;
    broker = shared.broker();
    logs = shared.folder().resolve("broker/data");
    server = new TestServer(folder.resolve("data"), IN_UTC);
  }

  @AfterAll
  void stop() throws Exception {
    server.close();
  }

  private StreamCube cube(String name, int partitions, String fields) throws Exception {
    return new StreamCube(server, broker, broker.createTopic(name, partitions), BY_DAY)
        .define("", "", fields);
  }

  private String[] sales(int count, int firstDay, int days) {
    return Stream.generate(
            () ->
                sale(
                    firstDay + random.nextInt(days),
                    1 + random.nextInt(4),
                    "p" + random.nextInt(40),
                    random.nextInt(20)))
        .limit(count)
        .toArray(String[]::new);
  }

  private static Map<String, Object> sums(String type, long start, long end) {
    return Map.of("buildType", type, "sourceOffsetStart", start, "sourceOffsetEnd", end);
  }

  private static List<String> verdicts(StreamCube cube) {
    return Streams.stream(cube.call("POST /verify", Map.of()).ok())
        .map(it -> it.path("place").asText() + it.path("differences"))
        .toList();
  }

  @Test
  void eachCommittedMessageCountsOnceThroughBuildsUpkeepAndARestore() throws Exception {
    server
        .kylin
        .hive()
        .runScript(
            "create table shops(id int, name string); insert into shops " + StreamCube.SHOPS, 0);
    server.kylin.tables().load(StreamCube.PROJECT, List.of(TableName.parse("shops")));
    StreamCube cube =
        new StreamCube(server, broker, broker.createTopic("sales", 2), BY_DAY + JOIN)
            .define(NAME, "", "");
    cube.send(0, sales(1500, 1, 3));
    cube.send(1, sales(300, 1, 3));
    cube.send(1, "{\"at\": 1", "{\"amount\": \"a lot\"}");
    assertThat(cube.build().warnings()).anyMatch(it -> it.contains("2 of 1,802 messages"));

    cube.topic.begin(List.of(sales(10, 1, 3))).abort();
    List<String> later = List.of(sales(10, 11, 1));
    TrialTopic.Transaction open = cube.topic.begin(later);
    cube.build();
    cube.agrees(QUESTIONS);
    open.commit();
    cube.counted.addAll(later);
    cube.send(0, sales(100, 11, 3));
    cube.build();

    broker.stop();
    broker.restart();
    cube.topic.growTo(3);
    cube.send(2, sale(2, 1, "late", 5), sale(0, 2, "undated", 7), "{}", "[");
    cube.send(0, sales(50, 21, 1));
    cube.build();
    cube.agrees(QUESTIONS);
    assertThat(cube.segments()).containsExactly("0_1802", "1802_1814", "1814_1926", "1926_1980");
    assertThat(cube.query("explain plan for " + QUESTIONS[2]).ok().toString())
        .contains("Segments: 2 read, 2 skipped");
    JsonNode last = cube.get("").path("segments").get(3);
    assertThat(last.path("source_offset_start").asLong()).isEqualTo(1926);
    assertThat(last.path("source_partition_offset_end").path("2").asLong()).isEqualTo(4);
    assertThat(last.path("date_range_start").asLong()).isEqualTo(1_704_153_600_000L);
    assertThat(cube.get("").path("is_streaming").asBoolean()).isTrue();
    cube.call("PUT /build2", ALL_NEW).refused(409, "no new messages");
    cube.call("PUT /build", Map.of("ifNeeded", true)).ok();

    cube.call("PUT /rollback", Map.of("operation", 3)).ok();
    cube.query(QUESTIONS[1]).refused(400, "build sales --start 1814 --end 1926");
    cube.call("PUT /rebuild2", sums("MERGE", 0, 1980)).refused(409, "offsets [1814, 1926)");
    assertThat(cube.get("/holes").findValuesAsText("name")).containsExactly("1814_1926");
    assertThat(cube.await(cube.call("PUT /holes", Map.of()).ok().get(0)).failure()).isNull();
    cube.finish("PUT /rebuild2", sums("MERGE", 1802, 1980));
    cube.define(NAME, ", 'MAX(AMOUNT)'", ", 'keep_rows': true");
    cube.finish("PUT /optimize", Map.of());
    cube.finish("PUT /build", Map.of("buildType", "MERGE"));
    cube.finish("PUT /refresh_lookup", Map.of());
    assertThat(cube.segments()).containsExactly("0_1980");
    assertThat(verdicts(cube)).containsExactly("segment[]");
    assertThat(cube.get("/segments").path("segments").get(0).path("stale").toString())
        .isEqualTo("[]");
    server.addUser("ann", StreamCube.PROJECT, Role.OPERATE);
    server.call("ann", "GET /cubes/sales/bad_messages", Map.of()).refused(403);

    server.kylin.backups().take(folder.resolve("backup"));
    server.close();
    server = new TestServer(folder.resolve("restored"), IN_UTC);
    server.kylin.backups().restore(folder.resolve("backup"));
    cube.server = server;
    cube.agrees(QUESTIONS);
    cube.agrees("select who, max(amount)" + OF_JOINED + "group by 1");
    JsonNode bad = cube.get("/bad_messages");
    assertThat(bad.path("count").asLong()).isEqualTo(3);
    assertThat(bad.findValuesAsText("offset")).containsExactly("300", "301", "3");
    assertThat(bad.findValuesAsText("excerpt")).contains("{\"amount\": \"a lot\"}");
    cube.call("PUT /build2", ALL_NEW).refused(409, "no new messages");
  }

  @Test
  void droppedMessagesAndANewTopicStopBuildsUntilTheyAreForced() throws Exception {
    StreamCube cube = cube("dropped", 1, "");
    cube.send(0, sales(10, 1, 2));
    cube.build();
    cube.topic.send(0, sales(5, 1, 2));
    cube.send(0, sales(10, 1, 2));
    cube.topic.dropBefore(0, 15);

    cube.call("PUT /build2", ALL_NEW).refused(400, "no longer has offset 10", "--force");
    cube.call("PUT /rebuild2", sums("REFRESH", 0, 10)).refused(400, "would lose rows");
    assertThat(cube.finish("PUT /build2", FORCED).warnings())
        .anyMatch(it -> it.contains("no longer has 5 of these offsets"));
    assertThat(cube.get("").findValuesAsText("lost_offsets")).containsExactly("0", "5");
    assertThat(verdicts(cube)).containsExactly("dropped[]", "segment[]");

    cube.topic.delete();
    cube.topic = broker.createTopic("dropped", 2);
    cube.send(0, sales(30, 3, 2));
    cube.call("PUT /build2", ALL_NEW).refused(400, "made anew", "--force");
    cube.finish("PUT /build2", FORCED);
    cube.topic.send(1, sales(3, 3, 2));
    cube.topic.dropBefore(1, 3);
    cube.finish("PUT /build2", FORCED);
    assertThat(cube.segments()).containsExactly("0_10", "10_25", "25_55", "55_58");
    cube.send(1, sales(2, 3, 2));
    cube.build();

    assertThat(cube.segments()).containsExactly("0_60");
    cube.agrees(TOTALS);
  }

  @Test
  void aPartitionThatWasCutBackIsCountedOnceOrReadAgain() throws Exception {
    StreamCube cube = cube("cut", 2, "");
    cube.send(1, sales(2, 1, 2));
    cube.build();
    cube.send(0, sales(6, 1, 2));
    cube.build();
    // A broker cannot be asked to cut a log, so the cube's end moves past the log's instead.
    server.kylin.cubes().update(cube.name, OffsetSegmentsIT::havingReadFourMore);

    cube.call("PUT /build2", ALL_NEW).refused(400, "cut back", "next 4 messages");
    cube.call("PUT /build2", FORCED).refused(400, "cut back");
    cube.send(1, sales(1, 1, 2));
    assertThat(cube.finish("PUT /build2", FORCED).warnings())
        .anyMatch(it -> it.contains("cut back by 4 offsets"));
    cube.send(1, sales(1, 1, 2));
    cube.finish("PUT /build2", FORCED);
    assertThat(cube.get("").findValuesAsText("lost_offsets")).containsExactly("0", "0", "4", "0");

    List<String> past = cube.segments().subList(1, 4);
    server.kylin.admin().change(cube.name, "ADMIN", now -> now.delete(past, true));
    cube.send(0, sales(1, 1, 2));
    cube.send(1, sales(1, 1, 2));
    cube.build();
    cube.agrees(TOTALS);
  }

  @Test
  void aCutIsNoticedThoughThePartitionHasGrownAgain() throws Exception {
    StreamCube forced = cube("regrown", 3, "");
    StreamCube mended = cube("mended", 1, "");
    Map<Path, byte[]> kept = new HashMap<>();
    forced.send(0, sales(3, 1, 2));
    forced.send(1, sales(2, 1, 2));
    mended.send(0, sales(3, 1, 2));
    forced.build();
    mended.build();
    for (String partition : List.of("regrown-0", "regrown-2", "mended-0")) {
      Path log = logs.resolve(partition).resolve("00000000000000000000.log");
      kept.put(log, Files.readAllBytes(log));
    }
    forced.send(0, sales(3, 1, 2));
    forced.send(2, sales(2, 1, 2));
    forced.build();
    forced.finish("PUT /build", Map.of("buildType", "MERGE"));
    mended.topic.send(0, sales(3, 1, 2));
    mended.build();

    broker.kill();
    for (Map.Entry<Path, byte[]> log : kept.entrySet()) {
      Files.write(log.getKey(), log.getValue());
    }
    broker.restart();
    forced.topic.send(0, sales(3, 3, 2));
    forced.topic.send(2, sales(2, 3, 2));
    forced.send(0, sales(4, 3, 2));
    mended.send(0, sales(7, 3, 2));

    String cut = "partition 0 went back to offset 3, but the cube has read it up to 6";
    forced.call("PUT /build2", ALL_NEW).refused(400, cut, "--force");
    Job given = forced.run("PUT /build", Map.of("start", "10"));
    assertThat(given.failure().message()).contains(cut);
    forced.cancel(given);
    assertThat(forced.finish("PUT /build2", FORCED).warnings())
        .anyMatch(it -> it.contains("cut back by 5 offsets"));
    forced.send(2, sales(1, 3, 2));
    forced.build();
    forced.agrees(TOTALS);

    mended.call("PUT /stream", Map.of()).ok();
    LiveCube.await(() -> mended.get("/stream").toString(), status -> status.contains(cut));
    mended.call("DELETE /stream", Map.of()).ok();
    server.kylin.admin().change(mended.name, "ADMIN", now -> now.delete(List.of("3_6"), true));
    LiveCube.await(() -> mended.get("/stream").path("state").asText(), "off"::equals);
    mended.send(0, sales(1, 3, 2));
    mended.build();
    mended.agrees(TOTALS);
  }

  private static Cube havingReadFourMore(Cube cube) {
    Segment last = cube.segments().get(1);
    TopicOffsets end = last.offsets().end();
    OffsetRange more = new OffsetRange(last.offsets().start(), end.with(0, end.of(0) + 4));
    Segment longer = new Segment(last.id(), more, last.jobId(), last.createdAt(), last.contents());
    return new Cube(cube.name(), true, List.of(cube.segments().get(0), longer), cube.history());
  }

  @Test
  void aStaleSegmentIsRefreshedOnlyWhileTheTopicHasItsMessages() throws Exception {
    server
        .kylin
        .hive()
        .runScript(
            "create table areas(id int, name string); insert into areas values (1, 'old')", 0);
    server.kylin.tables().load(StreamCube.PROJECT, List.of(TableName.parse("areas")));
    StreamCube cube =
        new StreamCube(
                server,
                broker,
                broker.createTopic("stale", 1),
                BY_DAY + JOIN.replace("SHOPS", "AREAS"))
            .define(", 'AREAS.NAME'", "", "");
    cube.send(0, sale(1, 1, "ann", 1));
    cube.build();
    cube.send(0, sale(2, 1, "bob", 2), "not JSON");
    cube.finish("PUT /build2", FORCED);
    cube.topic.dropBefore(0, 1);
    server.kylin.hive().runScript("insert overwrite table areas values (1, 'new')", 0);

    JsonNode jobs = cube.call("PUT /refresh_stale", Map.of()).ok();

    assertThat(jobs).hasSize(1);
    assertThat(cube.await(jobs.get(0)).failure()).isNull();
    String byName =
        "select name, sum(amount)" + OF_JOINED.replace("shops", "areas") + "group by 1 order by 2";
    assertThat(cube.query(byName).ok().path("results").toString())
        .isEqualTo("[[\"old\",\"1\"],[\"new\",\"2\"]]");
    assertThat(cube.get("/segments").path("segments").get(0).path("stale").toString())
        .contains("no longer has all its messages");
    assertThat(cube.call("PUT /refresh_stale", Map.of()).ok()).isEmpty();
  }

  @Test
  void repeatedKeysAllCountAndARebuildAfterCompactionIsRefused() throws Exception {
    TrialTopic topic =
        broker.createTopic(
            "compacted", 1, Map.of("min.cleanable.dirty.ratio", "0", "segment.ms", "1"));
    // This model has no partition column.
    StreamCube cube = new StreamCube(server, broker, topic, "").define("", "", "");
    cube.counted.addAll(List.of(sales(20, 1, 2)));
    topic.sendMessages(cube.counted.stream().map(it -> new Message(0, "same", it)).toList());
    cube.build();
    compact(cube);

    Job refresh = cube.run("PUT /rebuild2", sums("REFRESH", 0, 20));

    assertThat(refresh.failure().message()).contains("1 of their 20 messages", "--force");
    cube.cancel(refresh);
    cube.agrees(TOTALS);
    cube.finish(
        "PUT /rebuild2", Map.of("buildType", "REFRESH", "sourceOffsetEnd", 20, "force", true));
    cube.counted.subList(0, 19).clear();
    cube.agrees(TOTALS);
  }

  /** The broker cleans a log in its own time, and only behind the file that it is writing. */
  private void compact(StreamCube cube) throws Exception {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, cube.name);
    AlterConfigOp compact =
        new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET);
    broker.admin().incrementalAlterConfigs(Map.of(resource, List.of(compact))).all().get();
    cube.topic.sendMessages(List.of(new Message(0, "other", null)));
    Table table = server.kylin.catalog().cube(cube.name).definition().model().fact();
    while (server.kylin.sourceCatalog().firstRows(table, 2).rows().size() > 1) {
      Thread.sleep(100);
    }
  }

  @Test
  void tooManyBadMessagesFailTheBuildAndOffsetsCanBeGivenOrSaved() throws Exception {
    StreamCube cube = cube("given", 2, "");
    cube.topic.send(0, sales(4, 1, 2));
    assertThat(cube.call("PUT /init_start_offsets", Map.of()).ok().toString())
        .isEqualTo("{\"result\":\"success\",\"offsets\":\"{0=4, 1=0}\"}");
    cube.send(0, sales(6, 1, 2));
    cube.send(1, "not JSON", sale(1, 1, "ann", 1));
    String[] later = sales(3, 1, 2);
    cube.topic.send(1, later);
    Map<String, Integer> ends = Map.of("0", 10, "1", 2);

    cube.call("PUT /build2", sums("BUILD", 0, 12)).refused(400, "each partition's offset");
    cube.call("PUT /build2", Map.of("sourceOffsetEnd", 11, "sourcePartitionOffsetEnd", ends))
        .refused(400, "give 12");
    cube.call(
            "PUT /build2",
            Map.of("sourceOffsetEnd", 99, "sourcePartitionOffsetEnd", Map.of("0", 99)))
        .refused(400, "not in the topic");
    cube.call("PUT /build", Map.of("endTime", 1_704_153_600_000L)).refused(400, "build2");
    cube.call("PUT /build", Map.of("end", "today")).refused(400, "is no offset");
    Job failed =
        cube.run("PUT /build2", Map.of("sourceOffsetEnd", 12, "sourcePartitionOffsetEnd", ends));
    assertThat(failed.failure().message())
        .contains("1 of 8 messages", "offset 0 of partition 1", "max-bad-percent");
    cube.call("PUT /build", Map.of("ifNeeded", true)).refused(409, failed.id());

    cube.define(
        "", "", ", 'override_kylin_properties': {'kylin.source.stream.max-bad-percent': 20}");
    assertThat(
            cube.await(server.call("ADMIN", "PUT /jobs/" + failed.id() + "/resume", Map.of()).ok())
                .failure())
        .isNull();
    assertThat(cube.segments()).containsExactly("4_12");
    cube.agrees(TOTALS);
    cube.call("PUT /build", Map.of("start", "4")).refused(409, "refresh given --start 4 --end 12");
    assertThat(cube.get("/segs/4_12/sql").path("sql").asText()).isNotBlank();
  }

  @Test
  void aFirstSegmentThatIsRolledBackOrDeletedIsNotMissedInSilence() throws Exception {
    StreamCube cube = cube("first", 2, "");
    cube.topic.send(0, sales(2, 1, 1));
    cube.call("PUT /init_start_offsets", Map.of()).ok();
    cube.send(1, sales(3, 1, 1));
    cube.build();
    cube.send(0, sales(4, 5, 1));
    cube.build();

    cube.call("PUT /rollback", Map.of("operation", 1)).ok();
    cube.query(TOTALS).refused(400, "build first --start 2 --end 5");
    cube.finish("PUT /build", Map.of("start", "2", "end", "5"));
    cube.agrees(TOTALS);
    assertThat(cube.query(TOTALS).ok().path("unbuilt")).isEmpty();

    server.kylin.admin().change(cube.name, "ADMIN", now -> now.delete("2_5", true));
    cube.counted.subList(0, 3).clear();
    cube.agrees(TOTALS);
    assertThat(cube.query(TOTALS).ok().path("unbuilt")).hasSize(1);
    String since = "select count(*) from %s where day_start >= date '2024-01-02'";
    assertThat(cube.query(since).ok().path("unbuilt")).isEmpty();
    cube.query(since.replace(">=", "<")).refused(400, "2024-01-01", "deleted");
  }

  @Test
  void whatRetentionHasTakenIsNotReadAgainAndNotAnsweredShort() throws Exception {
    StreamCube cube = cube("retained", 1, ", 'retention_range': " + Duration.ofDays(10).toMillis());
    cube.send(0, sale(2, 1, "late", 1), sale(20, 1, "ann", 2));
    cube.build();
    cube.topic.send(0, sales(4, 1, 3));
    cube.topic.send(0, sale(-5000, 1, "ancient", 1));
    cube.build();
    assertThat(cube.segments()).containsExactly("0_2");

    cube.send(0, sales(5, 21, 2));
    cube.build();

    assertThat(cube.segments()).containsExactly("0_2", "7_12");
    assertThat(cube.get("/holes")).isEmpty();
    cube.agrees(TOTALS, "select count(*) from %s where day_start >= date '2024-01-20'");
    cube.query("select count(*) from %s where day_start = date '2024-01-02'")
        .refused(400, "retention_range");
    cube.query("select count(*) from %s where day_start < date '2011-01-01'")
        .refused(400, "retention_range");
  }
}
