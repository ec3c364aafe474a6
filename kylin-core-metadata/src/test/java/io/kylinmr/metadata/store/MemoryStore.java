package io.kylinmr.metadata.store;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Metadata in a map, for tests that cannot wait for a disk, or that make a store fail. */
public class MemoryStore implements MetadataStore {
  private final NavigableMap<String, Entry> entries = new TreeMap<>();
  private final boolean shared;
  private long writes;

  public MemoryStore(boolean shared) {
    this.shared = shared;
  }

  protected final synchronized void copyTo(MemoryStore other) {
    other.entries.putAll(entries);
    other.writes = writes;
  }

  @Override
  public synchronized Optional<Entry> get(String key) {
    return Optional.ofNullable(entries.get(key));
  }

  @Override
  public synchronized boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    if (get(key).map(Entry::version).orElse(ABSENT) != expectedVersion) {
      return false;
    }
    entries.put(key, new Entry(content, ++writes));
    return true;
  }

  @Override
  public synchronized boolean delete(String key, long expectedVersion) throws IOException {
    return get(key).filter(entry -> entry.version() == expectedVersion).isPresent()
        && entries.remove(key) != null;
  }

  @Override
  public boolean isShared() {
    return shared;
  }

  @Override
  public synchronized List<String> list(String folder) {
    return entries.subMap(folder + "/", folder + "0").keySet().stream()
        .map(key -> key.substring(folder.length() + 1))
        .toList();
  }
}
