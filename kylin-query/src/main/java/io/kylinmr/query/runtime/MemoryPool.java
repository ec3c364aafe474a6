package io.kylinmr.query.runtime;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QuerySettings;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;

/** The memory that queries share. When it is full, the query that holds the most is refused. */
final class MemoryPool {
  private static final double SHARE_OF_HEAP = 0.4;

  /** A query that holds less than this part of the pool does not wait for room. */
  private static final int SMALL_PARTS = 100;

  private static final long WAIT_MILLIS = 20;

  private final Set<QueryBudget> queries = ConcurrentHashMap.newKeySet();
  private final long capacity;

  MemoryPool(Settings settings) {
    long given = (long) settings.get(QuerySettings.MEMORY_MB) << 20;
    capacity = given > 0 ? given : (long) (Runtime.getRuntime().maxMemory() * SHARE_OF_HEAP);
  }

  long capacity() {
    return capacity;
  }

  void add(QueryBudget query) {
    queries.add(query);
  }

  void remove(QueryBudget query) {
    queries.remove(query);
  }

  Iterable<QueryBudget> queries() {
    return queries;
  }

  /** Returns once what a query has reserved fits, or throws its refusal. */
  synchronized void makeRoomFor(QueryBudget asker) {
    while (true) {
      asker.check();
      QueryBudget largest = asker;
      long staying = asker.held();
      long leaving = 0;
      for (QueryBudget other : queries) {
        if (other.hasEnded()) {
          leaving += other.held();
        } else if (!other.equals(asker)) {
          staying += other.held();
          largest = other.held() > largest.held() ? other : largest;
        }
      }
      if (staying > capacity) {
        largest.refuse(outOfMemory(largest.held() > capacity));
      } else if (staying + leaving <= capacity || asker.held() < capacity / SMALL_PARTS) {
        return;
      } else {
        try {
          wait(WAIT_MILLIS);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new CancellationException();
        }
      }
    }
  }

  private QueryLimitException outOfMemory(boolean alone) {
    return new QueryLimitException(
        "The query needs more memory than %s the %d MB that queries share%s. Group by fewer columns, narrow it, or give the server a larger heap or %s."
            .formatted(
                alone ? "all" : "is free of",
                capacity >> 20,
                alone ? "" : ", and was the largest of them",
                QuerySettings.MEMORY_MB.key()));
  }
}
