package io.kylinmr.service.security;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.time.Duration;
import java.util.Optional;

/**
 * Open sessions, in memory. Each user has their own number of them, so that nobody can push out
 * another's. An id is a secret, a dot and the user's key.
 */
final class Sessions {
  static final Duration IDLE_TIME = Duration.ofHours(8);
  static final Duration LIFETIME = Duration.ofDays(7);
  static final int PER_USER = 1000;

  private final LoadingCache<String, Cache<String, Credential>> byUser;

  Sessions(Ticker ticker) {
    byUser =
        CacheBuilder.newBuilder()
            .ticker(ticker)
            .expireAfterAccess(IDLE_TIME)
            .build(
                CacheLoader.from(
                    () ->
                        CacheBuilder.newBuilder()
                            .ticker(ticker)
                            .concurrencyLevel(1)
                            .maximumSize(PER_USER)
                            .expireAfterAccess(IDLE_TIME)
                            .expireAfterWrite(LIFETIME)
                            .<String, Credential>build()));
  }

  static String userKeyOf(String id) {
    return id.substring(id.indexOf('.') + 1);
  }

  String open(String userKey, Credential login) {
    String id = Secrets.random() + "." + userKey;
    byUser.getUnchecked(userKey).put(id, login);
    return id;
  }

  /** What opened the session, if it is still open. */
  Optional<Credential> find(String id) {
    return ofSameUser(id).map(sessions -> sessions.getIfPresent(id));
  }

  void close(String id) {
    ofSameUser(id).ifPresent(sessions -> sessions.invalidate(id));
  }

  private Optional<Cache<String, Credential>> ofSameUser(String id) {
    return Optional.ofNullable(byUser.getIfPresent(userKeyOf(id)));
  }
}
