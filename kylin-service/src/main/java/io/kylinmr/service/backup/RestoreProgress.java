package io.kylinmr.service.backup;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The document that lasts as long as a restore. It keeps cleanup away from segments that no cube
 * has yet, and lets a second run go on where the first ended.
 */
final class RestoreProgress {
  /**
   * @param run random, so that no two runs save the same text
   * @param copied how many of the first {@code segments} are whole
   */
  record State(String backup, String folder, String run, List<String> segments, int copied) {}

  private static final String KEY = "restore";
  private static final Json<State> FORMAT = new Json<>("restore", 1, State.class);

  private final MetadataStore store;
  private Optional<MetadataStore.Entry> entry;

  RestoreProgress(MetadataStore store) throws IOException {
    this.store = store;
    entry = store.get(KEY);
  }

  Optional<State> state() throws IOException {
    return entry.isEmpty()
        ? Optional.empty()
        : Optional.of(FORMAT.read(entry.get().content(), store.describe(KEY)));
  }

  /** Stops this run if another, on any server, has saved since it last looked. */
  void save(State state) throws IOException {
    String text = FORMAT.write(state);
    boolean saved = store.compareAndSet(KEY, version(), text);
    entry = store.get(KEY);
    if (!saved || !entry.map(MetadataStore.Entry::content).equals(Optional.of(text))) {
      throw new ConflictException("Another restore has taken over from this one. Let it finish.");
    }
  }

  void end() throws IOException {
    store.delete(KEY, version());
  }

  private long version() {
    return entry.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
  }
}
