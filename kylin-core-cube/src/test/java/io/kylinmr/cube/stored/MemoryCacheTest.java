package io.kylinmr.cube.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MemoryCacheTest {
  private final MemoryCache cache = new MemoryCache(10_000);
  private final List<String> loads = new CopyOnWriteArrayList<>();

  private byte[] get(String key, String owner, int bytes) throws IOException {
    return cache.get(
        key,
        owner,
        byte[].class,
        () -> {
          loads.add(key);
          return new byte[bytes];
        },
        value -> value.length);
  }

  @Test
  void theLeastRecentlyUsedGoesAndIsNotLoadedAgainWhileItIsInUse() throws IOException {
    get("a", "1", 4000);
    byte[] used = get("b", "2", 3000);
    get("a", "1", 4000);
    get("c", "3", 5000);
    assertThat(cache.bytes()).isBetween(9000L, 10_000L);

    assertThat(get("b", "2", 3000)).isSameAs(used);
    assertThat(loads).containsExactly("a", "b", "c");
  }

  @Test
  void aValueBeyondTheBudgetStaysAlone() throws IOException {
    get("small", "1", 2000);
    get("huge", "2", 50_000);
    assertThat(cache.bytes()).isBetween(50_000L, 51_000L);
    get("small", "1", 2000);
    assertThat(cache.bytes()).isLessThan(3000);
  }

  @Test
  void aValueGoesWithTheOwnerThatAskedLast() throws IOException {
    get("shared", "old", 1000);
    get("shared", "new", 1000);
    cache.evict(Set.of("old"));
    assertThat(cache.bytes()).isPositive();
    cache.evict(Set.of("new"));
    assertThat(cache.bytes()).isZero();
  }

  @Test
  void aReaderThatWaitsForOneThatFailsLoadsForItself() throws Exception {
    FutureTask<byte[]> second = new FutureTask<>(() -> get("a", "2", 7));
    Thread waiter = new Thread(second);
    MemoryCache.Loader<byte[]> cancelled =
        () -> {
          waiter.start();
          while (waiter.getState() != Thread.State.WAITING && !second.isDone()) {
            Thread.yield();
          }
          assertThat(loads).isEmpty();
          throw new InterruptedIOException();
        };

    assertThatThrownBy(() -> cache.get("a", "1", byte[].class, cancelled, value -> 0))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(second.get()).hasSize(7);
  }
}
