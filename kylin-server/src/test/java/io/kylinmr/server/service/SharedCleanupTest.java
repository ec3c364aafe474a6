package io.kylinmr.server.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.catalog.cleanup.ReaderHeartbeats;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Cleanup on one server, and readers on another. By the cleaner's clock, all history is old. */
@Timeout(60)
class SharedCleanupTest {
  private static final Duration BEAT = Duration.ofMillis(50);
  private static final Duration ENDLESS = Duration.ofDays(1);

  private record Folders(Kind kind, Set<String> ids) implements CleanupTarget {
    @Override
    public List<Item> list() {
      return ids.stream().map(id -> new Item(id, id)).toList();
    }

    @Override
    public long bytesOf(Item item) {
      return 0;
    }

    @Override
    public void delete(Item item) throws IOException {
      if (item.owner().equals("stuck")) {
        throw new IOException("Cannot delete stuck");
      }
      ids.remove(item.owner());
    }
  }

  private final Set<String> stored = new HashSet<>();
  private MetadataStore store;
  private CubeRepository here;
  private ReaderHeartbeats own;
  private Cleanup cleanup;

  @BeforeEach
  void wire(@TempDir Path root) throws IOException {
    store = new FileMetadataStore(root);
    here = new CubeRepository(store);
    own = new ReaderHeartbeats(store, here, "here", ENDLESS, ENDLESS);
    cleanup = cleanupWith(Set::of);
  }

  private Cleanup cleanupWith(Cleanup.JobRoots jobs) {
    return new Cleanup(
        here,
        new Catalog(store, here, any -> null, Settings.DEFAULTS, List.of(), model -> {}),
        List.of(new Folders(CleanupTarget.Kind.WORKING_FILES, stored)),
        jobs,
        own,
        Settings.DEFAULTS,
        Clock.systemUTC());
  }

  @AfterEach
  void stop() throws IOException {
    own.close();
  }

  @Test
  void whatAQueryOrACheckElsewhereHoldsGoesOnlyAfterIt() throws Exception {
    CubeRepository there = new CubeRepository(store);
    publish("unread");
    publish("read");
    ReaderHeartbeats other = new ReaderHeartbeats(store, there, "there", BEAT, ENDLESS);
    try (other) {
      try (Lease lease = there.lease()) {
        lease.get("c");
        String check = lease.newId();
        stored.add(check);
        publish("live");
        cleanup.deleteAll();
        assertThat(stored).containsOnly("read", check, "live");
        assertThat(here.get("c").segment("read")).isPresent();
      }
      cleanup.deleteDue();
      assertThat(stored).containsOnly("live");
    }
    assertThat(store.list("readers")).containsOnly("here");
  }

  @Test
  void whatCannotBeDeletedIsRememberedAndHoldsNothingElseUp() throws Exception {
    for (String id : List.of("first", "stuck", "third", "fourth", "live")) {
      publish(id);
    }
    assertThatThrownBy(cleanup::deleteDue).hasMessage("Cannot delete stuck");
    assertThat(stored).containsOnly("stuck", "live");
    assertThat(here.get("c").history().retired())
        .extracting(old -> old.segment().id())
        .containsOnly("stuck");
  }

  @Test
  void besideADamagedCubeOnlyTheExpiredSegmentsOfOthersGo() throws Exception {
    publish("old");
    publish("live");
    stored.add("perhaps the damaged cube's");
    store.compareAndSet("cube/b", MetadataStore.ABSENT, "damaged");

    assertThatThrownBy(cleanup::deleteDue).hasMessageContaining("b.txt is damaged");
    assertThatThrownBy(cleanup::deleteAll).hasMessageContaining("b.txt is damaged");
    assertThatThrownBy(cleanup::list).hasMessageContaining("b.txt is damaged");

    assertThat(stored).containsOnly("live", "perhaps the damaged cube's");
    assertThat(here.get("c").history().retired()).isEmpty();
  }

  @Test
  void nothingGoesOfACubeThatBecomesUnreadableDuringACleanup() throws Exception {
    publish("old");
    publish("live");
    Cleanup.JobRoots damaging =
        () -> {
          long version = store.get("cube/c").orElseThrow().version();
          store.compareAndSet("cube/c", version, "damaged");
          return Set.of();
        };

    assertThatThrownBy(cleanupWith(damaging)::deleteAll).hasMessageContaining("c.txt is damaged");
    assertThat(stored).containsOnly("old", "live");
  }

  @Test
  void aDeadServerIsWaitedForOnlyOnce() throws Exception {
    store.compareAndSet(
        "readers/dead",
        MetadataStore.ABSENT,
        """
        {"format":"readers","format_version":1,"content":{"patience":100,"ids":["old"]}}""");
    publish("old");
    publish("live");
    cleanup.deleteDue();
    assertThat(stored).containsOnly("live");
    assertThat(store.list("readers")).containsOnly("here");
  }

  private void publish(String id) throws IOException {
    stored.add(id);
    Segment.Contents contents =
        new Segment.Contents(
            "", "", BuildMethod.INMEM, 0, 0, 1, 0, 1, 0, Map.of(), 1, 1, List.of(), null);
    here.update(
        "c",
        cube ->
            cube.reserve(new Segment(id, Untimed.WHOLE, "job", 0, null))
                .publish(id, contents, Operation.Kind.BUILD, "ADMIN"));
  }
}
