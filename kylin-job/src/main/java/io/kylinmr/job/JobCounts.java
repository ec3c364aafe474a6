package io.kylinmr.job;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts jobs by status. A job that has ended is read once, and jobs are listed again only after
 * this server has seen one come or go, or after a minute.
 */
final class JobCounts {
  private static final Logger LOG = LoggerFactory.getLogger(JobCounts.class);
  private static final long LISTING_MILLIS = Duration.ofMinutes(1).toMillis();

  private final JobStore store;
  private final JobExecutor executor;
  private final Clock clock;
  private final Map<String, Status> ended = new HashMap<>();
  private final Set<String> others = new HashSet<>();
  private List<Long> listedAt = List.of();

  JobCounts(JobStore store, JobExecutor executor, Clock clock) {
    this.store = store;
    this.executor = executor;
    this.clock = clock;
  }

  synchronized Multiset<Status> count() throws IOException {
    List<Long> now = List.of(store.changes(), clock.millis() / LISTING_MILLIS);
    if (!now.equals(listedAt)) {
      others.clear();
      others.addAll(store.ids());
      ended.keySet().retainAll(others);
      listedAt = now;
    }
    // A request is queued before its job is stored.
    store.queue().forEach(request -> others.add(request.id()));
    others.removeIf(ended::containsKey);
    Multiset<Status> counts = EnumMultiset.create(Status.class);
    for (String id : others) {
      JobStore.Stored stored = readable(id);
      if (stored != null && stored.job().status().isFinal()) {
        ended.put(id, stored.job().status());
      } else if (stored != null) {
        counts.add(executor.latestState(stored).status());
      }
    }
    counts.addAll(ended.values());
    return counts;
  }

  /** A damaged job has no status, and must not keep the others from being counted. */
  private JobStore.@Nullable Stored readable(String id) {
    try {
      return store.find(id).orElse(null);
    } catch (IOException e) {
      LOG.warn("Job {} is not counted: {}", id, e.getMessage());
      return null;
    }
  }
}
