package io.kylinmr.rest;

import static io.kylinmr.rest.LiveCube.await;
import static io.kylinmr.rest.LiveCube.sale;
import static io.kylinmr.rest.LiveTailIT.DIMENSIONS;
import static io.kylinmr.rest.LiveTailIT.MEASURES;
import static io.kylinmr.rest.LiveTailIT.MODEL;
import static io.kylinmr.rest.LiveTailIT.PATIENT;
import static io.kylinmr.rest.LiveTailIT.QUESTIONS;
import static io.kylinmr.rest.LiveTailIT.TOTALS;
import static io.kylinmr.rest.LiveTailIT.count;
import static io.kylinmr.rest.LiveTailIT.sales;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.StreamBuilds;
import io.kylinmr.service.stream.StreamStatus;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Live tails whose messages Kafka compacts or drops after queries have seen them. */
@Timeout(400)
@ExtendWith(SharedBroker.Resolver.class)
class CompactedTailIT {
  private final Random random = new Random(21);
  private Path data;
  private TrialBroker broker;
  private TestServer server;

  @BeforeEach
  void start(SharedBroker shared, @TempDir Path folder) throws Exception {
    broker = shared.broker();
    data = folder.resolve("data");
    server = new TestServer(data, PATIENT);
  }

  @AfterEach
  void stop() throws Exception {
    server.close();
  }

  private TrialTopic compacted(String name) throws Exception {
    return broker.createTopic(
        name,
        1,
        Map.of(
            "cleanup.policy",
            "compact,delete",
            "min.cleanable.dirty.ratio",
            "0",
            "segment.ms",
            "1"));
  }

  /** Each has its place among the counted ones as its key. */
  private static void sendKeyed(LiveCube cube, List<String> texts) throws Exception {
    int first = cube.counted.size();
    cube.counted.addAll(texts);
    cube.topic.sendMessages(
        IntStream.range(first, cube.counted.size())
            .mapToObj(n -> new TrialTopic.Message(0, "key" + n, cube.counted.get(n)))
            .toList());
  }

  /** Has Kafka remove all but the first {@code kept} messages. */
  private void compact(LiveCube cube, int kept) throws Exception {
    cube.topic.sendMessages(
        IntStream.range(kept, cube.counted.size())
            .mapToObj(n -> new TrialTopic.Message(0, "key" + n, null))
            .toList());
    Table table = server.kylin.catalog().cube(cube.name).definition().model().fact();
    await(
        () -> {
          cube.topic.sendMessages(List.of(new TrialTopic.Message(0, "other", null)));
          return server.kylin.sourceCatalog().firstRows(table, kept + 1).rows().size();
        },
        left -> left == kept);
  }

  @Test
  void whatTheTailHasShownIsPublishedThoughKafkaHasLostIt() throws Exception {
    String stalls = "(1, 'north', 'a'), (2, 'south', 'a'), (3, 'west', null)";
    server
        .kylin
        .hive()
        .runScript(
            "create table stalls(id int, name string, region string); insert into stalls values "
                + stalls,
            0);
    server.kylin.tables().load(LiveCube.PROJECT, List.of(TableName.parse("stalls")));
    LiveCube cube =
        new LiveCube(server, broker, compacted("live_keys"), MODEL.replace("SHOPS", "STALLS"))
            .define(DIMENSIONS.replace("SHOPS", "STALLS"), MEASURES, ", 'keep_rows': true");
    String[] questions =
        Stream.of(QUESTIONS).map(sql -> sql.replace("shops", "stalls")).toArray(String[]::new);
    sendKeyed(cube, sales(random, 20, 1, 3));
    cube.call("PUT /stream");
    cube.awaitState("live");
    sendKeyed(cube, List.of(sale(0, 3, "undated", 7), sale(2, 1, "p7", 5), "{\"at\": 1"));
    cube.awaitRead();
    sendKeyed(cube, sales(random, 300, 11, 3));
    cube.agrees(questions);

    compact(cube, 20);
    cube.awaitRead();
    String renamed = stalls.replace("north", "upper");
    server
        .kylin
        .hive()
        .runScript("insert overwrite table stalls values " + renamed + ", (4, 'east', 'b')", 0);
    cube.call("DELETE /stream");
    cube.awaitState("off");
    // The new snapshot gives the names, and the cells are as they were shown: without the fourth.
    cube.shops = renamed;
    cube.agrees(questions);
    Cube state = server.kylin.cubes().get(cube.name);
    Segment taken = state.readySegments().get(1);
    assertThat(taken.messages().bad()).isEqualTo(1);
    assertThat(server.kylin.workspace().files(taken.id()).badMessages()).hasSize(1);
    assertThat(server.kylin.jobs().await(taken.jobId()).failure()).isNull();
    assertThat(server.kylin.workspace().workFolder(taken.id()).list("")).isEmpty();
    assertThat(
            server
                .kylin
                .staleness()
                .report(server.kylin.catalog().cube(cube.name), state)
                .changes()
                .get(taken.id()))
        .anyMatch(change -> change.contains("STALLS.ID"));

    // The tail is another server's than the job's, and this time the topic drops it.
    try (LiveCube.OtherServer other = cube.new OtherServer(PATIENT)) {
      server.kylin.streams().close();
      other.streams.start(cube.name);
      await(() -> other.streams.status(cube.name), it -> it.state() == StreamStatus.State.LIVE);
      sendKeyed(cube, List.of(sale(2, 1, "p7", 9), sale(12, 2, "new", 11)));
      await(() -> other.streams.status(cube.name), it -> it.tailMessages() == 2);
      cube.topic.dropBefore(0, cube.topic.endOffsets().get(0));
      await(() -> count(cube, Operation.Kind.BUILD), builds -> builds == 3);
      await(() -> other.streams.status(cube.name), it -> it.state() == StreamStatus.State.LIVE);
      assertThat(other.streams.status(cube.name).problem()).isNull();
      other.streams.stop(cube.name, true);
    }
    cube.agrees(questions);
    cube.finish("PUT /build", Map.of("buildType", "MERGE"));
    cube.agrees(questions);
  }

  /** A segment of one message, and a tail of two, of which Kafka has lost the second. */
  private LiveCube shownThenCompacted(String name) throws Exception {
    LiveCube cube = new LiveCube(server, broker, compacted(name), "").define("", "", "");
    sendKeyed(cube, sales(random, 1, 1, 1));
    cube.call("PUT /stream");
    cube.awaitState("live");
    sendKeyed(cube, sales(random, 2, 1, 1));
    cube.agrees(TOTALS);
    compact(cube, 2);
    cube.awaitRead();
    return cube;
  }

  @Test
  void aServerWithoutATailDoesNotBuildItAtAStop() throws Exception {
    LiveCube cube = shownThenCompacted("live_apart");

    // The server that is asked learns of the stop first.
    try (LiveCube.OtherServer jobs = cube.new OtherServer(Map.of("kylin.server.mode", "job"))) {
      jobs.streams.stop(cube.name, false);
      cube.awaitState("off");
    }

    cube.agrees(TOTALS);
  }

  @Test
  void aUsersBuildTakesTheTailAndItsRollbackHaltsTheStream() throws Exception {
    LiveCube cube = shownThenCompacted("live_built");

    cube.call("PUT /build", Map.of("start", "1")).refused(409, "live tail");
    cube.finish("PUT /build", Map.of());
    cube.agrees(TOTALS);

    // A rollback that came sooner would find the messages still in memory.
    await(() -> cube.call("GET /stream"), it -> it.path("tail_bytes").asLong() == 0);
    cube.call("PUT /rollback");
    awaitProblem(cube, "no longer has 1 of the messages");
    cube.query(TOTALS).refused(409, "less than an earlier one");
    cube.call("PUT /rollback", Map.of("operation", 3)).ok();
    cube.agrees(TOTALS);
  }

  @Test
  void aCleanStopKeepsTheTailAndAfterACrashItsLossIsTold() throws Exception {
    LiveCube cube = shownThenCompacted("live_stopped");

    server.close();
    server = new TestServer(data, PATIENT);
    cube.server = server;
    assertThat(cube.rows(TOTALS)).containsExactlyInAnyOrderElementsOf(cube.expected(TOTALS).get(0));
    SharedFolder saved = server.kylin.workspace().tailFolder(cube.name);
    await(() -> saved.list(""), List::isEmpty);

    sendKeyed(cube, sales(random, 2, 1, 1));
    cube.agrees(TOTALS);
    server.kylin.streams().close();
    saved.delete();
    compact(cube, 2);
    // New messages must not make up for the lost ones.
    sendKeyed(cube, sales(random, 5, 1, 1));
    try (LiveCube.OtherServer restarted = cube.new OtherServer(PATIENT)) {
      assertThatThrownBy(() -> restarted.rows(TOTALS)).isInstanceOf(ConflictException.class);
      assertThat(restarted.streams.status(cube.name).problem())
          .contains("no longer has 2 of the messages", "--force");

      // The last hand-over fails, and once it is cancelled it leaves room for a forced build.
      restarted.streams.stop(cube.name, false);
      Callable<StreamStatus> status = () -> restarted.streams.status(cube.name);
      String job = await(status, it -> String.valueOf(it.problem()).contains("has failed")).job();
      server.kylin.jobs().cancel(job);
      StreamStatus next =
          await(status, it -> !job.equals(it.job()) && (it.job() != null || it.problem() != null));
      assertThat(next.job()).isNull();
      await(status, it -> String.valueOf(it.problem()).contains("was cancelled"));
      String forced = cube.call("PUT /build", Map.of("force", true)).ok().path("uuid").asText();
      server.kylin.jobs().cancel(forced);
    }
  }

  @Test
  void aDisabledCubeKeepsItsTailAndAPurgedOneNothing() throws Exception {
    LiveCube cube = shownThenCompacted("live_paused");
    SharedFolder saved = server.kylin.workspace().tailFolder(cube.name);
    Callable<StreamStatus> status = () -> server.kylin.streams().status(cube.name);
    cube.call("PUT /disable");
    await(status, it -> it.tailMessages() == 0);
    cube.call("PUT /enable");
    cube.agrees(TOTALS);
    assertThat(count(cube, Operation.Kind.BUILD)).isEqualTo(2);

    sendKeyed(cube, sales(random, 2, 1, 1));
    cube.agrees(TOTALS);
    cube.call("PUT /disable");
    await(status, it -> it.tailMessages() == 0);
    assertThat(saved.list("")).hasSize(1);
    assertThat(server.kylin.cubes().shown(cube.name).get()).isPresent();
    cube.call("PUT /purge");
    await(server.kylin.streams()::statuses, List::isEmpty);
    assertThat(saved.list("")).isEmpty();
    assertThat(server.kylin.cubes().shown(cube.name).get()).isEmpty();
  }

  @Test
  void aNewDefinitionLosesShownMessagesOnlyByForce() throws Exception {
    LiveCube cube = shownThenCompacted("live_changed");

    cube.define("", ", 'MIN(AMOUNT)'", "");
    awaitProblem(cube, "no longer has 1 of the messages");
    cube.agrees(TOTALS);
    String job = cube.call("PUT /build").path("uuid").asText();
    assertThat(server.kylin.jobs().await(job).failure().message()).contains("no longer has 1 of");
    server.kylin.jobs().cancel(job);

    cube.finish("PUT /build", Map.of("force", true));
    cube.counted.remove(2);
    sendKeyed(cube, sales(random, 2, 1, 1));
    cube.agrees(TOTALS);
    cube.awaitState("live");
    assertThat(cube.call("GET ").findValuesAsText("lost_offsets")).containsExactly("0", "1");
  }

  @Test
  void aStreamSaysWhenASegmentCouldNotTakeTheTail() throws Exception {
    LiveCube cube = shownThenCompacted("live_lost");

    // As a job is that was submitted before these messages were shown.
    StreamBuilds builds = server.kylin.builds().streams();
    builds.submit(
        new BuildRequest(cube.name, null, null, false, Map.of(), Actor.SYSTEM),
        new OffsetRange(builds.start(cube.name), builds.bounds(cube.name).latest()),
        Map.of());
    awaitProblem(cube, "only 1 of the 2 messages");
    cube.counted.remove(2);
    cube.agrees(TOTALS);
  }

  private static void awaitProblem(LiveCube cube, String words) throws Exception {
    await(() -> cube.call("GET /stream"), it -> it.path("problem").asText().contains(words));
  }
}
