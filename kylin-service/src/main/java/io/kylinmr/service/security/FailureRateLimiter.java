package io.kylinmr.service.security;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A token bucket for each key: a burst of failures is allowed, and then one in each interval. Not
 * safe for several threads.
 */
final class FailureRateLimiter {
  private static final int MAX_KEYS = 20_000;

  private final int burst;
  private final long intervalNanos;
  private final Ticker ticker;

  /** When each key's failures will all have been forgiven, at one in each interval. */
  private final Cache<String, Long> forgivenAt;

  FailureRateLimiter(int burst, Duration interval, Ticker ticker) {
    this.burst = burst;
    this.intervalNanos = interval.toNanos();
    this.ticker = ticker;
    forgivenAt =
        CacheBuilder.newBuilder()
            .ticker(ticker)
            .maximumSize(MAX_KEYS)
            .expireAfterWrite(interval.multipliedBy(burst))
            .build();
  }

  /** Refuses unless the key may fail once more. */
  void check(String key) {
    long wait = debt(key) - (burst - 1) * intervalNanos;
    if (wait > 0) {
      throw new TooManyLoginsException(
          "Too many logins have failed.", TimeUnit.NANOSECONDS.toSeconds(wait - 1) + 1);
    }
  }

  void spend(String key) {
    forgivenAt.put(key, ticker.read() + Math.min(debt(key) + intervalNanos, burst * intervalNanos));
  }

  void refund(String key) {
    forgivenAt.put(key, ticker.read() + debt(key) - intervalNanos);
  }

  private long debt(String key) {
    Long until = forgivenAt.getIfPresent(key);
    return until == null ? 0 : Math.max(0, until - ticker.read());
  }
}
