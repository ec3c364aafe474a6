package io.kylinmr.job;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Documents in memory, which can be made to refuse writes as a dead process would. */
final class FaultyStore implements MetadataStore {
  private final Map<String, Entry> entries = new TreeMap<>();
  private final Multiset<String> reads = HashMultiset.create();
  private long lastVersion;
  private int writesLeft = Integer.MAX_VALUE;

  synchronized void failAfter(int writes) {
    writesLeft = writes;
  }

  synchronized int readsOf(String key) {
    return reads.count(key);
  }

  /** What a process that starts now would find. */
  synchronized FaultyStore copy() {
    FaultyStore copy = new FaultyStore();
    copy.entries.putAll(entries);
    copy.lastVersion = lastVersion;
    return copy;
  }

  @Override
  public synchronized Optional<Entry> get(String key) {
    reads.add(key);
    return Optional.ofNullable(entries.get(key));
  }

  @Override
  public synchronized boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    if (writesLeft-- <= 0) {
      throw new IOException("No space left on device");
    }
    if (get(key).map(Entry::version).orElse(ABSENT) != expectedVersion) {
      return false;
    }
    entries.put(key, new Entry(content, ++lastVersion));
    return true;
  }

  @Override
  public synchronized boolean delete(String key, long expectedVersion) {
    return get(key).filter(entry -> entry.version() == expectedVersion).isPresent()
        && entries.remove(key) != null;
  }

  @Override
  public synchronized List<String> list(String folder) {
    return entries.keySet().stream()
        .filter(key -> key.startsWith(folder + "/"))
        .map(key -> key.substring(folder.length() + 1))
        .toList();
  }
}
