package io.kylinmr.service.security;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.unboundid.ldap.sdk.LDAPException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.security.Directory.Account;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the directory seldom, and never waits long for it. Its limits are apart from those of local
 * users, whom an outage therefore does not touch.
 */
final class DirectoryLogins {
  /** The longest that anything the directory has said is believed. */
  static final Duration TRUSTED = Duration.ofSeconds(60);

  /** After an outage, it is asked again only this often. */
  static final Duration PAUSE = Duration.ofSeconds(10);

  private static final int CONNECTIONS = 8;
  private static final int MAX_WAITING = 16;
  private static final int REMEMBERED = 20_000;
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryLogins.class);

  /** The name that was typed, and the stamp of the account that it then had. */
  record Login(String key, String stamp) implements Credential {}

  private final Directory directory;
  private final Ticker ticker;
  private final long timeoutMillis;
  private final PasswordCheck passwords;
  private final Cache<String, Optional<Account>> accounts;
  private final Semaphore waiting = new Semaphore(MAX_WAITING);
  private final ThreadPoolExecutor threads;
  private final AtomicLong newStamps = new AtomicLong();
  private boolean down;
  private long nextTry;

  DirectoryLogins(Settings settings, Ticker ticker) {
    directory = new Directory(settings);
    this.ticker = ticker;
    timeoutMillis = settings.get(LdapSettings.TIMEOUT_MS);
    passwords = new PasswordCheck(ticker, PasswordHash::matches);
    accounts =
        CacheBuilder.newBuilder()
            .ticker(ticker)
            .expireAfterWrite(TRUSTED)
            .maximumSize(REMEMBERED)
            .build();
    threads =
        new ThreadPoolExecutor(
            CONNECTIONS,
            CONNECTIONS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder().setNameFormat("directory-%d").setDaemon(true).build());
    threads.allowCoreThreadTimeOut(true);
  }

  /** Throws a {@link TooManyLoginsException} or a {@link DirectoryUnavailableException}. */
  Optional<Login> logIn(String key, String password, String source) {
    // A directory takes an empty password for an anonymous bind, and some end a text at its NUL.
    if (password.isBlank()
        || password.indexOf(0) >= 0
        || password.length() > Users.LONGEST_PASSWORD) {
      return Optional.empty();
    }
    // An outage must not use up the user's attempts.
    if (accounts.getIfPresent(key) == null) {
      checkMayAsk(false);
    }
    // Names differ in when their period ends, so that they do not all ask at once.
    long period = Math.floorDiv(ticker.read() + key.hashCode() * 1_000_003L, TRUSTED.toNanos());
    BooleanSupplier bind =
        () -> {
          Optional<Account> account = ask(key, password);
          if (account.isPresent()) {
            remember(key, account);
          }
          return account.isPresent();
        };
    return passwords.matches(key, period + ":" + newStamps.get(), password, source, bind)
        ? accountOf(key).map(account -> new Login(key, account.stamp()))
        : Optional.empty();
  }

  private void remember(String key, Optional<Account> account) {
    accounts
        .asMap()
        .compute(
            key,
            (same, old) -> {
              // An old password that is still remembered must not open a session under the new
              // stamp.
              if (old != null && !old.map(Account::stamp).equals(account.map(Account::stamp))) {
                newStamps.incrementAndGet();
              }
              return account;
            });
  }

  /** The account as it is now, if it is still the one that logged in. */
  Optional<Account> current(Login login) {
    return accountOf(login.key()).filter(account -> account.stamp().equals(login.stamp()));
  }

  private Optional<Account> accountOf(String key) {
    Optional<Account> known = accounts.getIfPresent(key);
    if (known != null) {
      return known;
    } else if (!waiting.tryAcquire()) {
      throw new TooManyLoginsException("Too many logins are being checked.", 1);
    }
    try {
      return accounts.get(key, () -> ask(key, null));
    } catch (ExecutionException | UncheckedExecutionException e) {
      throw new DirectoryUnavailableException();
    } finally {
      waiting.release();
    }
  }

  /** On another thread, since nothing else puts a limit on resolving a name or on a slow answer. */
  private Optional<Account> ask(String key, @Nullable String password) {
    checkMayAsk(true);
    FutureTask<Optional<Account>> answer = new FutureTask<>(() -> directory.find(key, password));
    threads.execute(answer);
    try {
      Optional<Account> account = answer.get(timeoutMillis, TimeUnit.MILLISECONDS);
      setDown(false);
      return account;
    } catch (ExecutionException e) {
      LOG.warn("The directory could not be asked: {}", Throwables.getRootCause(e).toString());
      setDown(e.getCause() instanceof LDAPException failure && Directory.isOutage(failure));
    } catch (TimeoutException e) {
      LOG.warn("The directory gave no answer within {} ms", timeoutMillis);
      setDown(true);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    answer.cancel(true);
    threads.remove(answer);
    throw new DirectoryUnavailableException();
  }

  /** During an outage one caller in each pause finds out whether it is over. */
  private synchronized void checkMayAsk(boolean takeTurn) {
    if (down && ticker.read() - nextTry < 0) {
      throw new DirectoryUnavailableException();
    } else if (takeTurn) {
      nextTry = ticker.read() + PAUSE.toNanos();
    }
  }

  private synchronized void setDown(boolean now) {
    down = now;
    nextTry = ticker.read() + PAUSE.toNanos();
  }
}
