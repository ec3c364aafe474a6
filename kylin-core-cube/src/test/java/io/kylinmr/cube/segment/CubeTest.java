package io.kylinmr.cube.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.store.FileMetadataStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CubeTest {
  private static final String VERSION_TWO =
      """
      kylin-mr document, format 1, version 9, crc32c dcb83f7f
      {"format":"cube","format_version":2,"content":{"name":"Sales","enabled":true,"segments":[
        {"id":"b","range":{"start":-5,"end":10},"job_id":"job-b","created_at":3,"contents":
          {"definition":"f00d","table":"KYLIN_B","algorithm":"merge","built_at":4,"read_at":2,"source_rows":20,
           "source_bytes":300,"fact_rows":21,"added_by_joins":1,"dropped_by_join":{"REGION":2},"cells":7,"bytes":90,
           "gaps":[{"start":-1,"end":0}]}},
        {"id":"c","range":{"start":10,"end":20},"job_id":"job-c","created_at":5,"contents":null}],
       "history":{"operations":[
        {"id":7,"kind":"DROP","user":"ann","at":6,"added":[],"retired":[{"id":"b","range":{"start":-5,"end":10}}],
         "undoes":[],"project":"shop"},
        {"id":8,"kind":"ROLLBACK","user":"bob","at":8,"added":[{"id":"b","range":{"start":-5,"end":10}}],"retired":[],
         "undoes":[7],"project":null}],
        "retired":[{"segment":
         {"id":"a","range":{"start":0,"end":10},"job_id":"job-a","created_at":1,"contents":
          {"definition":"f00d","table":"KYLIN_A","algorithm":"layer","built_at":2,"read_at":1,"source_rows":0,
           "source_bytes":0,"fact_rows":0,"added_by_joins":0,"dropped_by_join":{},"cells":0,"bytes":0,"gaps":[]}},
         "retired_at":4,"expired":true}],
        "holds":[{"reason":"RETENTION_UNDONE","segments":[{"id":"b","range":{"start":-5,"end":10}}]}]}}}
      """;

  private static Segment building(String id, long start, long end) {
    return new Segment(id, new TimeRange(start, end), "job-" + id, 0, null);
  }

  private static final Cube TWO_READY =
      Cube.unbuilt("c")
          .reserve(building("a", -10, 0))
          .reserve(building("b", 0, 10))
          .publish("b", Cubes.contents(60), Operation.Kind.BUILD, "ann")
          .publish("a", Cubes.contents(40), Operation.Kind.BUILD, "ann");

  @Test
  void aDocumentOfVersionTwoIsRead(@TempDir Path folder) throws IOException {
    Files.writeString(
        Files.createDirectory(folder.resolve("cube")).resolve("sales.txt"), VERSION_TWO);
    Segment merged =
        new Segment(
            "b",
            new TimeRange(-5, 10),
            "job-b",
            3,
            new Segment.Contents(
                "f00d",
                "KYLIN_B",
                BuildMethod.MERGE,
                4,
                2,
                20,
                300,
                21,
                1,
                Map.of("REGION", 2L),
                7,
                90,
                List.of(new TimeRange(-1, 0)),
                null));
    Segment expired =
        new Segment(
            "a",
            new TimeRange(0, 10),
            "job-a",
            1,
            new Segment.Contents(
                "f00d",
                "KYLIN_A",
                BuildMethod.LAYER,
                2,
                1,
                0,
                0,
                0,
                0,
                Map.of(),
                0,
                0,
                List.of(),
                null));
    List<Segment.Ref> justMerged = List.of(merged.ref());

    assertThat(new CubeRepository(new FileMetadataStore(folder)).get("SALES"))
        .isEqualTo(
            new Cube(
                "Sales",
                true,
                List.of(merged, new Segment("c", new TimeRange(10, 20), "job-c", 5, null)),
                new History(
                    List.of(
                        new Operation(
                            7,
                            Operation.Kind.DROP,
                            "ann",
                            6,
                            List.of(),
                            justMerged,
                            List.of(),
                            "shop"),
                        new Operation(
                            8,
                            Operation.Kind.ROLLBACK,
                            "bob",
                            8,
                            justMerged,
                            List.of(),
                            List.of(7L),
                            null)),
                    List.of(new History.Retired(expired, 4, true)),
                    List.of(new Hold(Hold.Reason.RETENTION_UNDONE, justMerged)),
                    List.of(),
                    RemovedOffsets.NONE,
                    null)));
  }

  @Test
  void everyKindOfExtentIsStored(@TempDir Path folder) throws IOException {
    Cube cube = TWO_READY.reserve(new Segment("u", Untimed.UNDATED, "job", 0, null));
    Cube whole = Cube.unbuilt("w").reserve(new Segment("w", Untimed.WHOLE, "job", 0, null));
    for (Cube each : List.of(cube, whole)) {
      new CubeRepository(new FileMetadataStore(folder)).update(each.name(), none -> each);
      assertThat(new CubeRepository(new FileMetadataStore(folder)).get(each.name()))
          .isEqualTo(each);
    }
  }

  @Test
  void deletedTimeOutlastsItsOperation() {
    Actor ann = new Actor("ann", 1);
    Cube cube = new CubeChange(TWO_READY, ann).delete("a", true);
    assertThat(Rollback.of(cube, "p", null, ann).history().deletedTime()).isEmpty();

    cube = cube.expireUpTo(1).forget(Set.of("a"));
    for (int i = 0; i <= History.OPERATIONS_KEPT; i++) {
      cube = new CubeChange(cube, ann).cloned();
    }

    assertThat(cube.history().operations()).noneMatch(Operation::changedSegments);
    assertThat(cube.history().deletedTime()).containsExactly(new TimeRange(-10, 0));
    assertThat(cube.history().withoutPast().deletedTime()).containsExactly(new TimeRange(-10, 0));
    assertThat(new CubeChange(cube, ann).purge().history().deletedTime()).isEmpty();
  }

  @Test
  void neighboursPublishInAnyOrder() {
    assertThat(TWO_READY.readySegments()).extracting(Segment::id).containsExactly("a", "b");
  }

  @Test
  void coveredSegmentsServeUntilTheirReplacementIsPublished() {
    Cube rebuilding = TWO_READY.reserve(building("c", -10, 20));
    Cube published = rebuilding.publish("c", Cubes.contents(100), Operation.Kind.BUILD, "ann");

    assertThat(rebuilding.readySegments()).isEqualTo(TWO_READY.segments());
    assertThat(published.segments()).extracting(Segment::id).containsExactly("c");
    assertThat(published.history().restorable()).isEqualTo(TWO_READY.segments());
    assertThat(published.publish("c", Cubes.contents(1), Operation.Kind.BUILD, "ann"))
        .isEqualTo(published);
  }

  @Test
  void overlapsAreRefused() {
    assertThatThrownBy(() -> TWO_READY.reserve(building("c", 5, 20)))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("only part");
    assertThatThrownBy(
            () -> TWO_READY.reserve(building("c", 10, 20)).reserve(building("d", 10, 30)))
        .hasMessageContaining("job-c holds");
  }

  @Test
  void aReleasedBuildCannotPublishAndAReadySegmentCannotBeReleased() {
    assertThatThrownBy(
            () ->
                TWO_READY
                    .reserve(building("c", 10, 20))
                    .release("c")
                    .publish("c", Cubes.contents(1), Operation.Kind.BUILD, "ann"))
        .isInstanceOf(ConflictException.class);
    assertThat(TWO_READY.release("a")).isEqualTo(TWO_READY);
  }

  @Test
  void aRebuildWithLessThanHalfTheRowsIsRefused() {
    TWO_READY.checkReplacement(Operation.Kind.REFRESH, new TimeRange(-10, 10), 50, 50);

    assertThatThrownBy(
            () ->
                TWO_READY.checkReplacement(Operation.Kind.REFRESH, new TimeRange(-10, 10), 49, 49))
        .hasMessageContainingAll("100", "49", "--force");
  }

  @Test
  void anUpdateThatLosesARaceIsWorkedOutAgain(@TempDir Path folder) throws IOException {
    CubeRepository cubes = new CubeRepository(new FileMetadataStore(folder));
    AtomicBoolean raced = new AtomicBoolean();

    cubes.update(
        "c",
        cube -> {
          if (!raced.getAndSet(true)) {
            Assertions.assertDoesNotThrow(
                () ->
                    cubes.update(
                        "c",
                        other ->
                            other
                                .reserve(building("a", 0, 1))
                                .publish("a", Cubes.contents(1), Operation.Kind.BUILD, "ann")));
          }
          return cube.reserve(building("b", 1, 2));
        });

    assertThat(cubes.get("c").segments()).extracting(Segment::id).containsExactly("a", "b");
  }
}
