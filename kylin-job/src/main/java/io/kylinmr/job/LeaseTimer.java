package io.kylinmr.job;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Measures how long documents stay unchanged, by this process's own monotonic timer. */
final class LeaseTimer {
  /**
   * @param watched leaves out long gaps between looks. If the store was out of reach, or this
   *     process stood still, a writer's silence says nothing about the writer.
   */
  record Span(Duration total, Duration watched) {}

  private record Look(long version, long nanos, Span span) {}

  private final Map<String, Look> looks = new HashMap<>();
  private final Duration longestGap;

  LeaseTimer(Duration beat) {
    longestGap = beat.multipliedBy(2);
  }

  synchronized Span of(String id, long version) {
    long now = System.nanoTime();
    Look last = looks.get(id);
    Span span = new Span(Duration.ZERO, Duration.ZERO);
    if (last != null && last.version() == version) {
      Duration gap = Duration.ofNanos(now - last.nanos());
      span =
          new Span(
              last.span().total().plus(gap),
              last.span().watched().plus(gap.compareTo(longestGap) < 0 ? gap : longestGap));
    }
    looks.put(id, new Look(version, now, span));
    return span;
  }

  synchronized void keepOnly(Set<String> ids) {
    looks.keySet().retainAll(ids);
  }
}
