package io.kylinmr.cube.stored;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.Interrupts;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;

/**
 * What has been read of segments, within a budget of bytes. The least recently used go first. A
 * value that has gone is still found while somebody uses it, so none is in memory twice.
 */
public final class MemoryCache {
  /** Reads a value that is not in the cache. It may ask the cache for others. */
  @FunctionalInterface
  public interface Loader<V> {
    V load() throws IOException;
  }

  private static final int ENTRY_BYTES = 300;

  private static final class Held {
    final Object value;
    final long bytes;
    volatile Object owner;

    Held(Object value, long bytes, Object owner) {
      this.value = value;
      this.bytes = ENTRY_BYTES + bytes;
      this.owner = owner;
    }
  }

  private final Cache<Object, Held> kept;
  private final Cache<Object, Object> inUse = CacheBuilder.newBuilder().weakValues().build();

  /** Each reader loads for itself, so that one query's cancellation fails no other. */
  private final Cache<Object, Lock> loading = CacheBuilder.newBuilder().weakValues().build();

  private final long budgetBytes;

  public MemoryCache(long budgetBytes) {
    this.budgetBytes = budgetBytes;
    // In one part, since each part of a cache may hold only its share of the budget. A value that
    // is larger than all of it stays alone, or every use would read it again.
    kept =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(budgetBytes)
            .<Object, Held>weigher(
                (key, held) -> Ints.saturatedCast(Math.min(held.bytes, Math.max(1, budgetBytes))))
            .build();
  }

  /** The value then belongs to {@code owner}, until another asks for it. */
  public <V> V get(
      Object key, Object owner, Class<V> type, Loader<V> loader, ToLongFunction<V> bytes)
      throws IOException {
    Held held = kept.getIfPresent(key);
    if (held != null) {
      held.owner = owner;
      return type.cast(held.value);
    }
    Lock lock = loading.asMap().computeIfAbsent(key, same -> new ReentrantLock());
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Stopped while another reader was loading");
    }
    try {
      Object known = inUse.getIfPresent(key);
      V value = known == null ? loader.load() : type.cast(known);
      inUse.put(key, value);
      kept.put(key, new Held(value, bytes.applyAsLong(value), owner));
      return value;
    } finally {
      lock.unlock();
    }
  }

  /** Lets go of what belongs to these owners. */
  public void evict(Set<?> owners) {
    kept.asMap().values().removeIf(held -> owners.contains(held.owner));
  }

  /** The size of what it keeps. */
  public long bytes() {
    return kept.asMap().values().stream().mapToLong(held -> held.bytes).sum();
  }

  public long budgetBytes() {
    return budgetBytes;
  }
}
