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
import java.util.function.Supplier;

/**
 * Judges passwords: at once when it has seen them before, and never faster than guessing is
 * allowed.
 *
 * <p>Failures count against the source that they came from, never against a user as such, so a
 * stranger elsewhere locks nobody out. A source that is over its allowance is refused even with the
 * right password, or the refusal would itself answer guesses at full speed.
 */
final class PasswordCheck {
  /** Each holds a thread of the HTTP server, most of which queries may take. */
  static final int MAX_WAITING = 32;

  private static final int REMEMBERED = 20_000;
  private static final int USER_BURST = 5;
  private static final Duration USER_INTERVAL = Duration.ofSeconds(10);
  private static final int SOURCE_BURST = 30;
  private static final Duration SOURCE_INTERVAL = Duration.ofSeconds(2);

  /** {@code print} stands for the user, the stored hash and the password given. */
  private record Attempt(String print, String source, String userAtSource) {}

  private final HashFunction quickHash = Hashing.hmacSha256(Secrets.random().getBytes(UTF_8));
  private final BiPredicate<PasswordHash, String> slowMatch;
  private final Object hashing = new Object();
  private final FailureRateLimiter perUserAtSource;
  private final FailureRateLimiter perSource;
  private final FailureRateLimiter perWrongPassword;

  // Apart, so that a flood of wrong passwords cannot push out the right ones.
  private final Set<String> right = boundedSet();
  private final Set<String> wrong = boundedSet();
  private final Set<String> regulars = boundedSet();
  private final Map<String, Supplier<Boolean>> beingHashed = new HashMap<>();
  private int waiting;

  PasswordCheck(Ticker ticker, BiPredicate<PasswordHash, String> slowMatch) {
    this.slowMatch = slowMatch;
    perUserAtSource = new FailureRateLimiter(USER_BURST, USER_INTERVAL, ticker);
    perSource = new FailureRateLimiter(SOURCE_BURST, SOURCE_INTERVAL, ticker);
    perWrongPassword = new FailureRateLimiter(USER_BURST, USER_INTERVAL, ticker);
  }

  /** Throws {@link TooManyLoginsException} rather than make a thread wait for an allowance. */
  boolean matches(String userKey, PasswordHash stored, String password, String source) {
    String print =
        quickHash.hashString(userKey + ":" + stored.salt() + ":" + password, UTF_8).toString();
    Attempt attempt = new Attempt(print, source, userKey + " " + source);
    Supplier<Boolean> verdict;
    synchronized (this) {
      // A script with an old password guesses nothing new, so it slows only itself.
      if (wrong.contains(print + source)) {
        perWrongPassword.check(print + source);
        perWrongPassword.spend(print + source);
        return false;
      }
      perUserAtSource.check(attempt.userAtSource());
      if (!regulars.contains(attempt.userAtSource())) {
        perSource.check(source);
      }
      if (right.contains(print)) {
        regulars.add(attempt.userAtSource());
        return true;
      }
      verdict = enqueue(attempt, () -> hash(stored, password));
    }
    try {
      boolean matches = verdict.get();
      record(attempt, matches);
      return matches;
    } finally {
      leave(attempt);
    }
  }

  /** An attempt counts as failed until it succeeds, so that guesses sent together gain nothing. */
  private Supplier<Boolean> enqueue(Attempt attempt, Supplier<Boolean> hash) {
    if (!beingHashed.containsKey(attempt.print() + attempt.source())) {
      perUserAtSource.spend(attempt.userAtSource());
      perSource.spend(attempt.source());
    }
    if (waiting == MAX_WAITING) {
      throw new TooManyLoginsException("Too many logins are being checked.", 1);
    }
    waiting++;
    return beingHashed.computeIfAbsent(
        attempt.print() + attempt.source(), key -> Suppliers.memoize(hash::get));
  }

  // One at a time, so that guesses cannot take every core.
  private boolean hash(PasswordHash stored, String password) {
    synchronized (hashing) {
      return slowMatch.test(stored, password);
    }
  }

  private synchronized void record(Attempt attempt, boolean matches) {
    if (beingHashed.remove(attempt.print() + attempt.source()) == null) {
      return;
    }
    if (matches) {
      right.add(attempt.print());
      regulars.add(attempt.userAtSource());
      perUserAtSource.refund(attempt.userAtSource());
      perSource.refund(attempt.source());
    } else {
      wrong.add(attempt.print() + attempt.source());
      perWrongPassword.spend(attempt.print() + attempt.source());
    }
  }

  private synchronized void leave(Attempt attempt) {
    beingHashed.remove(attempt.print() + attempt.source());
    waiting--;
  }

  private static Set<String> boundedSet() {
    return Collections.newSetFromMap(
        CacheBuilder.newBuilder().maximumSize(REMEMBERED).<String, Boolean>build().asMap());
  }
}
