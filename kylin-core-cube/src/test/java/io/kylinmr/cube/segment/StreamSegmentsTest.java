package io.kylinmr.cube.segment;

import static io.kylinmr.cube.testing.Cubes.DAY;
import static io.kylinmr.cube.testing.Cubes.days;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamSegmentsTest {
  private static final Actor ANN = new Actor("ann", 1);
  private static final long NOW = 1000 * DAY;

  private Cube cube = Cube.unbuilt("c").withEnabled(true);

  private static TopicOffsets at(Long... offsets) {
    return new TopicOffsets("topic", List.of(offsets));
  }

  private StreamSegments streamed() {
    return new StreamSegments(cube);
  }

  private void publish(Operation.Kind kind, OffsetRange offsets, long rows, EventTimes times) {
    String id = UUID.randomUUID().toString();
    Segment.Contents contents =
        new Segment.Contents(
            "d",
            "t",
            BuildMethod.INMEM,
            1,
            NOW,
            rows,
            0,
            rows,
            0,
            Map.of(),
            0,
            0,
            List.of(),
            new Messages(times, 0, 0));
    cube =
        cube.reserve(new Segment(id, offsets, "job", 0, null)).publish(id, contents, kind, "ann");
  }

  private void build(long rows, TimeRange times, boolean undated) {
    TopicOffsets start = streamed().end().orElse(at(0L));
    OffsetRange offsets = new OffsetRange(start, start.with(0, start.of(0) + rows));
    publish(Operation.Kind.BUILD, offsets, rows, new EventTimes(times, undated));
  }

  private void buildDays(int... days) {
    for (int day : days) {
      build(10, days(day, day + 1), false);
    }
  }

  @Test
  void epochsAreStoredWithTheirOffsetsButTellNoPositionsApart() throws Exception {
    TopicOffsets known = at(5L, 5L, 5L).withEpochs(Map.of(0, 1, 1, 1, 2, 1));
    TopicOffsets other = at(4L, 5L, 6L).withEpochs(Map.of(0, 2, 1, 2));
    Json<TopicOffsets> json = new Json<>("position", 1, TopicOffsets.class);

    assertThat(known).isEqualTo(at(5L, 5L, 5L)).hasSameHashCodeAs(at(5L, 5L, 5L));
    assertThat(known.orLater(other).epochs()).isEqualTo(Map.of(0, 1, 1, 2));
    assertThat(known.with(0, 6).with(1, 5).withBase(9).epochs()).isEqualTo(Map.of(1, 1, 2, 1));
    assertThat(json.read(json.write(known), "It").epochs()).isEqualTo(known.epochs());
    assertThat(json.write(at(5L))).doesNotContain("epochs");
    assertThat(json.read(json.write(at(5L)), "It").epochs()).isEmpty();
  }

  /** Gives the rows that were rewritten. */
  private long autoMerge(Upkeep rules) {
    long rewritten = 0;
    for (Optional<List<Segment>> run;
        (run = new StreamMerge(cube, rules, any -> true).next()).isPresent(); ) {
      OffsetRange span = StreamSegments.span(run.get());
      Messages all =
          run.get().stream().map(Segment::messages).reduce(Messages.NONE, Messages::plus);
      publish(Operation.Kind.MERGE, span, span.length(), all.times());
      rewritten += span.length();
    }
    return rewritten;
  }

  private String layout() {
    return cube.readySegments().stream().map(Segment::name).collect(joining(" "));
  }

  @Test
  void offsetsTimesAndWhatWasRemovedAreStored(@TempDir Path folder) throws IOException {
    buildDays(1, 2, 9);
    build(5, null, true);
    cube = new CubeChange(cube.retain(8 * DAY, 1), ANN).delete("10_20", true);
    cube = new Cube("c", true, cube.segments(), cube.history().withoutPast());
    buildDays(10);

    new CubeRepository(new FileMetadataStore(folder)).update("c", any -> cube);

    assertThat(new CubeRepository(new FileMetadataStore(folder)).get("c")).isEqualTo(cube);
    assertThat(layout()).isEqualTo("20_30 30_35 35_45");
    assertThat(streamed().missing()).isEmpty();
    assertThat(cube.history().removedOffsets().expiredTimes()).isEqualTo(days(1, 2));
  }

  @Test
  void aCubeOfVersionThreeHasRemovedNoOffsets() throws IOException {
    String old =
        """
        {"format":"cube","format_version":3,"content":{"name":"c","enabled":true,"segments":[
        {"id":"a","extent":{"start":0,"end":5},"job_id":"j","created_at":0,"contents":null}],
        "history":{"operations":[],"retired":[],"holds":[],"deleted_earlier":[]}}}""";

    assertThat(
            new Json<>("cube", 5, Cube.class, List.of(Upgrades::cubeFrom3, Upgrades::cubeFrom4))
                .read(old, "it"))
        .isEqualTo(cube.reserve(new Segment("a", new TimeRange(0, 5), "j", 0, null)));
  }

  @Test
  void noMessageCanBeInTwoSegmentsEvenWhereTheSumsDoNotMeet() {
    publish(Operation.Kind.BUILD, new OffsetRange(at(0L, 0L), at(10L, 0L)), 10, EventTimes.NONE);

    for (OffsetRange twice :
        List.of(
            new OffsetRange(at(5L, 20L), at(10L, 30L)),
            new OffsetRange(
                new TopicOffsets("new", List.of(10L)), new TopicOffsets("new", List.of(20L))))) {
      assertThatThrownBy(() -> publish(Operation.Kind.BUILD, twice, 1, EventTimes.NONE))
          .isInstanceOf(ConflictException.class);
    }
    assertThatThrownBy(() -> cube.reserve(Cubes.building(days(0, 1))))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> cube.reserve(new Segment("u", Untimed.UNDATED, "job", 0, null)))
        .isInstanceOf(ConflictException.class);
  }

  @Test
  void namesGoOnRisingThroughANewPartitionAndANewTopic() {
    buildDays(1);
    publish(Operation.Kind.BUILD, new OffsetRange(at(10L, 0L), at(12L, 3L)), 5, EventTimes.NONE);
    TopicOffsets anew = new TopicOffsets("new", List.of(4L), 15);
    publish(Operation.Kind.BUILD, new OffsetRange(at(12L, 3L), anew), 4, EventTimes.NONE);
    buildDays(2, 3);
    assertThat(layout()).isEqualTo("0_10 10_15 15_19 19_29 29_39");
    assertThat(streamed().missing()).isEmpty();

    autoMerge(Upkeep.NONE);

    assertThat(layout()).isEqualTo("0_39");
    assertThat(streamed().end()).contains(anew.with(0, 24));
  }

  @Test
  void aRollbackLeavesAHoleAndADeletionDoesNot() {
    buildDays(1, 2, 3, 4);
    cube = new CubeChange(Rollback.of(cube, "p", 2L, ANN), ANN).delete("20_30", true);
    assertThat(streamed().holes()).containsExactly(new OffsetRange(at(10L), at(20L)));

    cube = new CubeChange(cube, ANN).delete("30_40", true);
    assertThat(streamed().holes()).isEmpty();
    assertThat(streamed().end()).contains(at(10L));

    buildDays(2, 3, 4);
    cube = Rollback.of(cube, "p", cube.history().nextId() - 2, ANN);
    assertThat(streamed().holes()).containsExactly(new OffsetRange(at(20L), at(30L)));
  }

  @Test
  void aRollbackOfTheFirstBuildLeavesAHoleWhileThereAreLaterOnes() {
    buildDays(1, 2);
    cube = Rollback.of(cube, "p", 1L, ANN);
    Cube restored = new Cube("c", true, cube.segments(), cube.history().withoutPast());

    assertThat(streamed().holes()).containsExactly(new OffsetRange(at(0L), at(10L)));
    assertThat(new StreamSegments(restored).holes()).isEqualTo(streamed().holes());

    // An empty cube starts over, and loses nothing when older offsets are added and taken back.
    cube = Rollback.of(cube, "p", 2L, ANN);
    buildTo(at(15L), at(30L));
    buildTo(at(5L), at(15L));
    cube = Rollback.of(cube, "p", null, ANN);
    assertThat(layout()).isEqualTo("15_30");
    assertThat(streamed().missing()).isEmpty();
  }

  @Test
  void aCubeOfVersionFourLearnsItsStartBeforeItsFirstSegmentLeaves() throws IOException {
    buildDays(1, 2);
    String old =
        new Json<>("cube", 4, Cube.class)
            .write(cube)
            .replaceAll(",\\s*\"stream_start\"\\s*:\\s*\\{[^}]*}", "")
            .replaceAll("\"deleted_segments\"\\s*:\\s*\\[\\s*],", "");
    cube = new Json<>("cube", 5, Cube.class, List.of(Upgrades::cubeFrom4)).read(old, "it");

    assertThat(old).doesNotContain("stream_start", "deleted_segments");
    assertThat(new StreamSegments(Rollback.of(cube, "p", 1L, ANN)).holes())
        .containsExactly(new OffsetRange(at(0L), at(10L)));
  }

  @Test
  void theTimesOfDeletedRowsAreKnownUntilTheyAreBuiltAgain() {
    buildDays(1, 2, 3, 4, 5);
    cube = new CubeChange(cube, ANN).delete(List.of("0_10", "20_30", "40_50"), true);
    cube = new Cube("c", true, cube.segments(), cube.history().withoutPast());

    assertThat(streamed().deletedTimes()).containsExactly(days(1, 2), days(3, 4));
    buildDays(5);
    buildTo(at(0L), at(10L));
    assertThat(streamed().deletedTimes()).containsExactly(days(3, 4));
  }

  @Test
  void whatWasShownIsCountedFromWhereverTheSegmentsEnd() {
    buildDays(1, 2, 3);
    ShownMessages shown = new ShownMessages(at(20L), at(35L), 14);

    assertThat(shown.from(at(20L), cube)).contains(shown);
    assertThat(shown.from(at(30L), cube)).contains(new ShownMessages(at(30L), at(35L), 4));
    assertThat(shown.from(at(35L), cube)).isEmpty();
    assertThat(shown.from(at(25L), cube)).isEmpty();
    cube = Rollback.of(Rollback.of(cube, "p", null, ANN), "p", null, ANN);
    assertThat(shown.from(at(10L), cube)).contains(new ShownMessages(at(10L), at(35L), 24));
  }

  @Test
  void aRollbackOfTheLastSegmentAndTheNextBuildDoNotPassEachOther() {
    buildDays(1, 2);
    Segment next = new Segment("next", new OffsetRange(at(20L), at(30L)), "job", 0, null);

    assertThatThrownBy(() -> Rollback.of(cube.reserve(next, cube), "p", null, ANN))
        .hasMessageContaining("job job holds offsets [20, 30)");
    assertThatThrownBy(() -> Rollback.of(cube, "p", null, ANN).reserve(next, cube))
        .hasMessageContaining("have just changed");
  }

  private void deleteLast() {
    List<Segment> ready = cube.readySegments();
    cube = new CubeChange(cube, ANN).delete(ready.get(ready.size() - 1).id(), true);
  }

  private void buildTo(TopicOffsets start, TopicOffsets end) {
    publish(Operation.Kind.BUILD, new OffsetRange(start, end), 1, EventTimes.NONE);
    assertThat(streamed().missing()).isEmpty();
  }

  @Test
  void buildsThatCrossADeletedLastSegmentLeaveNoHole() {
    buildTo(at(0L, 0L), at(5L, 5L));
    buildTo(at(5L, 5L), at(10L, 5L));
    deleteLast();
    buildTo(at(5L, 5L), at(7L, 9L));
    buildTo(at(7L, 9L), at(12L, 12L));
    deleteLast();
    buildTo(at(7L, 9L), new TopicOffsets("new", List.of(4L), 16));

    assertThat(layout()).isEqualTo("0_10 10_16 16_20");
  }

  @Test
  void aCubeWhoseSegmentsWereAllDeletedStartsOverInANewTopic() {
    buildDays(1);
    deleteLast();
    buildTo(new TopicOffsets("new", List.of(0L)), new TopicOffsets("new", List.of(20L)));

    assertThat(layout()).isEqualTo("0_20");
  }

  @Test
  void aBusyStreamsHistoryStaysShortAndItsDeletionsCanBeUndone() {
    buildDays(1, 1, 1);
    cube = new CubeChange(cube, ANN).delete("0_10", true);
    publish(Operation.Kind.REFRESH, new OffsetRange(at(10L), at(20L)), 10, EventTimes.NONE);
    for (int handOver = 0; handOver < 1008; handOver++) {
      buildDays(1);
      autoMerge(Upkeep.NONE);
    }

    assertThat(cube.history().operations()).hasSize(History.STREAM_OPERATIONS_KEPT + 2);
    assertThat(cube.history().restorable().size()).isBetween(490, 510);
    assertThatThrownBy(() -> Rollback.of(cube, "p", 5L, ANN))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("only for 500 operations");
    cube = Rollback.of(Rollback.of(cube, "p", 4L, ANN), "p", null, ANN);
    assertThat(layout()).startsWith("0_10 10_");
    assertThat(streamed().missing()).isEmpty();
  }

  @Test
  void retentionGoesByRealTimesAndNeverMovesTheEndBack() {
    buildDays(1, 20, 2);
    build(10, days(3, 4), true);
    buildDays(4);

    cube = cube.retain(10 * DAY, 1);

    assertThat(layout()).isEqualTo("10_20 30_40");
    assertThat(streamed().missing()).isEmpty();
    assertThat(streamed().end()).contains(at(50L));
    cube = new Cube("c", false, cube.segments(), cube.history().withoutPast());
    assertThat(streamed().end()).contains(at(50L));
    cube = new CubeChange(cube, ANN).purge();
    assertThat(streamed().end()).isEmpty();
  }

  @Test
  void anEventFromTheFarFutureDoesNotRetireTheOthers() {
    buildDays(980, 995, 999, 40_000);

    cube = cube.retain(10 * DAY, 1);

    assertThat(layout()).isEqualTo("10_20 20_30 30_40");
  }

  @ParameterizedTest(name = "days {0} become {2}")
  @CsvSource({
    "1 2, 0, 0_10 10_20",
    "1 2 3, 0, 0_30",
    "1 2 3 4, 1, 0_30 30_40",
    "1 2 3, 1, 0_10 10_20 20_30",
    "5 1 6, 0, 0_10 10_20 20_30",
    "5 1 6 7, 0, 0_40"
  })
  void kylinsRangesCountTheTimeThatSegmentsAdd(String days, long volatileDays, String after) {
    for (String day : days.split(" ", -1)) {
      buildDays(Integer.parseInt(day));
    }

    autoMerge(new Upkeep(List.of(3 * DAY), volatileDays * DAY, 0, List.of(), Set.of()));

    assertThat(layout()).isEqualTo(after);
  }

  @ParameterizedTest(name = "retention of {0} days")
  @CsvSource({"0, 30", "40, 35"})
  void aYearOfSmallSegmentsLeavesFew(long retentionDays, int most) {
    Random random = new Random(retentionDays);
    Upkeep rules = new Upkeep(List.of(), 0, retentionDays * DAY, List.of(), Set.of());
    long step = DAY / 12;
    long rows = 0;
    long rewritten = 0;
    for (long time = 0; time < 365 * DAY; time += step) {
      long more = 1 + random.nextInt(2_000_000);
      rows += more;
      build(more, new TimeRange(time - random.nextInt(100) * DAY, time + step), false);
      cube = cube.retain(rules.retentionRange(), 1);
      rewritten += autoMerge(rules);
      cube = new Cube("c", true, cube.segments(), cube.history().withoutPast());
      assertThat(cube.segments().size()).isLessThanOrEqualTo(most);
    }

    assertThat(streamed().end()).contains(at(rows));
    assertThat(streamed().missing()).isEmpty();
    assertThat(rewritten).isLessThan(7 * rows);
    if (retentionDays > 0) {
      assertThat(cube.segments().get(0).offsets().start().sum())
          .isBetween(rows * 85 / 100, rows * 90 / 100);
    }
  }
}
