package io.kylinmr.server.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.SchedulerMembership;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Damage;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.home.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Documents that a later release wrote, or that are damaged, in a whole installation. */
@Timeout(120)
class UnreadableMetadataTest {
  @FunctionalInterface
  private interface Use {
    void of(Kylin kylin) throws Exception;
  }

  @TempDir Path data;

  static Stream<Arguments> documents() {
    return Stream.of(
        document(
            "catalog",
            "catalog",
            2,
            kylin ->
                kylin
                    .catalog()
                    .apply(
                        List.of(new DefinitionFile("project/p.json", "{\"name\": \"p\"}")),
                        "p",
                        false)),
        document("users", "users", 2, kylin -> kylin.users().add("ann", "a long password", false)),
        document(
            "cube/c", "cube", 5, kylin -> kylin.cubes().update("c", cube -> Cube.unbuilt("c"))),
        document("cube/c", "cube", 5, kylin -> kylin.cleanup().deleteDue()),
        document("job/j", "job", 3, kylin -> kylin.jobs().resume("j")),
        document("job/j", "job", 3, kylin -> kylin.jobs().cancel("j")),
        document("job/j", "job", 3, kylin -> kylin.jobs().drop("j")),
        document(
            "scheduler/queue", "job-queue", 2, kylin -> kylin.jobs().submit(request(), () -> {})),
        document("scheduler/queue", "job-queue", 2, kylin -> kylin.cleanup().deleteDue()),
        document("restore", "restore", 1, kylin -> kylin.cleanup().deleteDue()),
        document("query-log/p", "query-log", 4, kylin -> kylin.queryLog().read("p")));
  }

  private static Arguments document(String key, String format, int version, Use use) {
    return Arguments.of(key, format, version, use);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("documents")
  void aNewerDocumentIsRefusedAndNothingIsChangedOrDeleted(
      String key, String format, int version, Use use) throws Exception {
    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      Path work = workFile();
      Path file = writeNewer(kylin.metadata(), key, format, version);
      byte[] written = Files.readAllBytes(file);

      assertThatThrownBy(() -> use.of(kylin))
          .hasMessageContaining(
              "%s has format version %d, but this release reads version %d",
              file, version + 1, version);
      assertThat(file).hasBinaryContent(written);
      assertThat(work).exists();
    }
  }

  @Test
  void aQueuedJobOfANewerVersionKeepsItsRecordAndItsFiles() throws Exception {
    DataFolder.open(data).close();
    MetadataStore store = new FileMetadataStore(data.resolve("metadata"));
    submitToNobody(store);
    Path file = writeNewer(store, "job/j", "job", 3);
    byte[] written = Files.readAllBytes(file);
    Path work = workFile();

    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      assertThat(kylin.cleanup().deleteDue()).isEmpty();
      assertThat(kylin.jobs().liveRequests()).containsExactly(request());
    }
    assertThat(file).hasBinaryContent(written);
    assertThat(work).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"job/j", "scheduler/queue"})
  void damageToAJobsStateIsNoticedAndNamed(String key) throws Exception {
    submitToNobody(new FileMetadataStore(data));
    Path file = data.resolve(key + ".txt");
    Damage.assertNoticed(
        Files.readAllBytes(file),
        200,
        bytes -> {
          Files.write(file, bytes);
          try (Scheduler jobs = onlooker(new FileMetadataStore(data))) {
            return List.of(jobs.get("j"), jobs.liveRequests());
          }
        },
        file.toString());
  }

  private Path workFile() throws IOException {
    return Files.createFile(Files.createDirectories(data.resolve("cubes/work/s")).resolve("rows"));
  }

  private Path writeNewer(MetadataStore store, String key, String format, int known)
      throws IOException {
    long version = store.get(key).map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
    store.compareAndSet(key, version, new Json<>(format, known + 1, String.class).write("new"));
    return data.resolve("metadata/" + key + ".txt");
  }

  private static void submitToNobody(MetadataStore store) throws IOException {
    try (Scheduler jobs = onlooker(store)) {
      jobs.submit(request(), () -> {});
    }
  }

  /** It runs no jobs, so it plans none. */
  private static Scheduler onlooker(MetadataStore store) {
    return new Scheduler(
        store,
        null,
        Settings.DEFAULTS,
        Clock.systemUTC(),
        SchedulerMembership.of("onlooker", false, Settings.DEFAULTS, request -> request));
  }

  private static JobRequest request() {
    return new JobRequest(
        "j",
        "BUILD",
        "j",
        "p",
        "c",
        "ann",
        new SegmentBuild(Operation.Kind.BUILD, "s", Untimed.WHOLE, false, false).toParameters(),
        Map.of());
  }
}
