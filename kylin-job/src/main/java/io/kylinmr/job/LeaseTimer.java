package io.kylinmr.job;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Measures how long documents stay unchanged, by this process's own monotonic timer. */
final class LeaseTimer {
  /**
   * How long a document has been unchanged.
   *
   * @param observed leaves out long gaps between reads. If the store was unreachable or this
   *     process was paused, the gap does not show that the writer is dead.
   */
  record Span(Duration total, Duration observed) {}

  private record Observation(long version, long nanos, Span span) {}

  private final Map<String, Observation> observations = new HashMap<>();
  private final Duration longestGap;

  LeaseTimer(Duration heartbeat) {
    longestGap = heartbeat.multipliedBy(2);
  }

  synchronized Span of(String id, long version) {
    long now = System.nanoTime();
    Observation last = observations.get(id);
    Span span = new Span(Duration.ZERO, Duration.ZERO);
    if (last != null && last.version() == version) {
      Duration gap = Duration.ofNanos(now - last.nanos());
      span =
          new Span(
              last.span().total().plus(gap),
              last.span().observed().plus(gap.compareTo(longestGap) < 0 ? gap : longestGap));
    }
    observations.put(id, new Observation(version, now, span));
    return span;
  }

  synchronized void retainAll(Set<String> ids) {
    observations.keySet().retainAll(ids);
  }
}
