package io.kylinmr.job;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kylinmr.metadata.store.MemoryStore;
import java.io.IOException;
import java.util.Optional;

/** Documents in memory, which can be made to refuse writes as a dead process would. */
final class FaultyStore extends MemoryStore {

  private final Multiset<String> reads = HashMultiset.create();

  private int writesLeft = Integer.MAX_VALUE;

  FaultyStore() {
    super(true);
  }

  synchronized void failAfter(int writes) {
    writesLeft = writes;
  }

  synchronized int readsOf(String key) {
    return reads.count(key);
  }

  /** What a process that starts now would find. */
  synchronized FaultyStore copy() {
    FaultyStore copy = new FaultyStore();
    copyTo(copy);
    return copy;
  }

  @Override
  public synchronized Optional<Entry> get(String key) {
    reads.add(key);
    return super.get(key);
  }

  @Override
  public synchronized boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    if (writesLeft-- <= 0) {
      throw new IOException("No space left on device");
    }
    return super.compareAndSet(key, expectedVersion, content);
  }
}
