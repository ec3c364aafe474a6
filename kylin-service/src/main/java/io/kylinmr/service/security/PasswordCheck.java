package io.kylinmr.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Checks passwords, with a cache of earlier results and a rate limit on failures.
 *
 * <p>Failures count against the source that they came from, never against a user alone, so a
 * stranger elsewhere locks nobody out. A source over its limit is refused even with the right
 * password. Otherwise the refusals would tell right guesses from wrong ones at full speed.
 */
final class PasswordCheck {
  /** Each holds a thread of the HTTP server, most of which queries may take. */
  static final int MAX_WAITING = 32;

  private static final int REMEMBERED = 20_000;
  private static final int USER_BURST = 5;
  private static final Duration USER_INTERVAL = Duration.ofSeconds(10);
  private static final int SOURCE_BURST = 30;
  private static final Duration SOURCE_INTERVAL = Duration.ofSeconds(2);

  /** {@code fingerprint} is a quick hash of the user, the stored hash and the password given. */
  private record Attempt(String fingerprint, String source, String userAtSource) {}

  private final HashFunction quickHash = Hashing.hmacSha256(Secrets.random().getBytes(UTF_8));
  private final BiPredicate<PasswordHash, String> slowMatch;
  private final Object hashing = new Object();
  private final FailureRateLimiter perUserAtSource;
  private final FailureRateLimiter perSource;
  private final FailureRateLimiter perWrongPassword;

  // Apart, so that a flood of wrong passwords cannot push out the right ones.
  private final Set<String> right = boundedSet();
  private final Set<String> wrong = boundedSet();
  private final Set<String> knownLogins = boundedSet();
  private final Map<String, Supplier<Boolean>> beingHashed = new HashMap<>();
  private int waiting;

  PasswordCheck(Ticker ticker, BiPredicate<PasswordHash, String> slowMatch) {
    this.slowMatch = slowMatch;
    perUserAtSource = new FailureRateLimiter(USER_BURST, USER_INTERVAL, ticker);
    perSource = new FailureRateLimiter(SOURCE_BURST, SOURCE_INTERVAL, ticker);
    perWrongPassword = new FailureRateLimiter(USER_BURST, USER_INTERVAL, ticker);
  }

  /** Throws {@link TooManyLoginsException} when over a limit, so that no thread waits for it. */
  boolean matches(String userKey, PasswordHash stored, String password, String source) {
    return matches(userKey, stored.salt(), password, source, () -> hash(stored, password));
  }

  /** The result of {@code check} is remembered for as long as {@code version} is the same. */
  boolean matches(
      String userKey, String version, String password, String source, BooleanSupplier check) {
    String fingerprint =
        quickHash.hashString(userKey + ":" + version + ":" + password, UTF_8).toString();
    Attempt attempt = new Attempt(fingerprint, source, userKey + " " + source);
    Supplier<Boolean> result;
    synchronized (this) {
      // A script with an old password guesses nothing new, so it slows only itself.
      if (wrong.contains(fingerprint + source)) {
        perWrongPassword.check(fingerprint + source);
        perWrongPassword.spend(fingerprint + source);
        return false;
      }
      checkLimits(attempt.userAtSource(), source);
      if (right.contains(fingerprint)) {
        knownLogins.add(attempt.userAtSource());
        return true;
      }
      result = enqueue(attempt, check::getAsBoolean);
    }
    try {
      boolean matches = result.get();
      record(attempt, matches);
      return matches;
    } finally {
      leave(attempt);
    }
  }

  /** For a proof that is quick to check, and does not show whether it was tried before. */
  synchronized boolean proves(String userKey, String source, BooleanSupplier proof) {
    String userAtSource = userKey + " " + source;
    checkLimits(userAtSource, source);
    if (proof.getAsBoolean()) {
      knownLogins.add(userAtSource);
      return true;
    }
    perUserAtSource.spend(userAtSource);
    perSource.spend(source);
    return false;
  }

  private void checkLimits(String userAtSource, String source) {
    perUserAtSource.check(userAtSource);
    if (!knownLogins.contains(userAtSource)) {
      perSource.check(source);
    }
  }

  /** An attempt counts as failed until it succeeds, so that guesses sent together gain nothing. */
  private Supplier<Boolean> enqueue(Attempt attempt, Supplier<Boolean> hash) {
    if (!beingHashed.containsKey(attempt.fingerprint() + attempt.source())) {
      perUserAtSource.spend(attempt.userAtSource());
      perSource.spend(attempt.source());
    }
    if (waiting == MAX_WAITING) {
      throw new TooManyLoginsException("Too many logins are being checked.", 1);
    }
    waiting++;
    return beingHashed.computeIfAbsent(
        attempt.fingerprint() + attempt.source(), key -> Suppliers.memoize(hash::get));
  }

  // One at a time, so that guesses cannot take every core.
  private boolean hash(PasswordHash stored, String password) {
    synchronized (hashing) {
      return slowMatch.test(stored, password);
    }
  }

  private synchronized void record(Attempt attempt, boolean matches) {
    if (beingHashed.remove(attempt.fingerprint() + attempt.source()) == null) {
      return;
    }
    if (matches) {
      right.add(attempt.fingerprint());
      knownLogins.add(attempt.userAtSource());
      perUserAtSource.refund(attempt.userAtSource());
      perSource.refund(attempt.source());
    } else {
      wrong.add(attempt.fingerprint() + attempt.source());
      perWrongPassword.spend(attempt.fingerprint() + attempt.source());
    }
  }

  private synchronized void leave(Attempt attempt) {
    beingHashed.remove(attempt.fingerprint() + attempt.source());
    waiting--;
  }

  private static Set<String> boundedSet() {
    return Collections.newSetFromMap(
        CacheBuilder.newBuilder().maximumSize(REMEMBERED).<String, Boolean>build().asMap());
  }
}
