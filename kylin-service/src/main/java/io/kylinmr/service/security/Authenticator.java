package io.kylinmr.service.security;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who is calling, whatever the protocol: by this process's token, a user's password, or a
 * session that a password opened. With a directory, that checks every name but those of local
 * users.
 */
public final class Authenticator {
  /** Proof that a caller gave the right password, which opening a session requires. */
  public static final class Proof {
    private final Caller caller;
    private final Credential credential;

    private Proof(Caller caller, Credential credential) {
      this.caller = caller;
      this.credential = credential;
    }

    public Caller caller() {
      return caller;
    }

    /** SCRAM's ServerSignature, which shows the client that it reached the right server. */
    public byte[] signatureOf(String exchange) {
      return ((PasswordHash) credential).signatureOf(exchange);
    }
  }

  /**
   * What a client of SCRAM needs before it can prove a password.
   *
   * @param prefersPassword whether SCRAM may fail for this name, so that a protocol should ask for
   *     the password itself where nobody can overhear it
   */
  public record Challenge(String salt, int iterations, boolean prefersPassword) {}

  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
  private static final int IPV6_NETWORK_BYTES = 8;

  private final Users users;
  private final PasswordCheck passwords;
  private final Sessions sessions;
  private final @Nullable DirectoryLogins directory;
  private final String token = Secrets.random();

  public Authenticator(Users users) {
    this(users, Settings.DEFAULTS, Ticker.systemTicker());
  }

  /** Refuses {@link LdapSettings} that cannot work. */
  public Authenticator(Users users, Settings settings, Ticker ticker) {
    directory = LdapSettings.isOn(settings) ? new DirectoryLogins(settings, ticker) : null;
    this.users = users;
    passwords = new PasswordCheck(ticker, PasswordHash::matches);
    sessions = new Sessions(ticker);
  }

  /** Those who can log in. */
  public Users users() {
    return users;
  }

  public String token() {
    return token;
  }

  public Optional<Caller> byToken(String given) {
    return Secrets.same(given, token) ? Optional.of(Caller.OWNER) : Optional.empty();
  }

  /**
   * An unknown name fails as a wrong password does.
   *
   * @param session if it is this user's, the attempt does not share the address's rate limit
   * @throws TooManyLoginsException after too many failures
   * @throws DirectoryUnavailableException as may all that ask for a directory's user
   */
  public Optional<Proof> byPassword(
      String name, String password, InetAddress from, @Nullable String session) throws IOException {
    if (directory != null
        && User.isName(name)
        && users.find(name).map(User::directory).orElse(true)) {
      return byDirectory(directory, name, password, from, session);
    }
    PasswordHash stored = users.passwordOf(name);
    String source = session != null && isOpen(session, stored) ? session : networkOf(from);
    if (!passwords.matches(User.keyOf(name), stored, password, source)) {
      return failed(name, from);
    }
    if (stored.converted()) {
      try {
        users.rehash(name, stored, password);
      } catch (IOException e) {
        LOG.warn("The password of {} could not be hashed anew", name, e);
      }
    }
    return holderOf(name, stored).map(caller -> new Proof(caller, stored));
  }

  private Optional<Proof> byDirectory(
      DirectoryLogins logins,
      String name,
      String password,
      InetAddress from,
      @Nullable String session)
      throws IOException {
    String key = User.keyOf(name);
    String source =
        session != null
                && sessions.find(session).orElse(null) instanceof DirectoryLogins.Login own
                && own.key().equals(key)
            ? session
            : networkOf(from);
    Credential login = logins.logIn(key, password, source).orElse(null);
    Optional<Proof> proof =
        login == null
            ? Optional.empty()
            : holderOf(name, login).map(caller -> new Proof(caller, login));
    return proof.isPresent() ? proof : failed(name, from);
  }

  /** An unknown name gets one too. With a directory all prefer a password, so none stands out. */
  public Challenge challengeFor(String name) throws IOException {
    PasswordHash stored = users.passwordOf(name);
    return new Challenge(
        stored.salt(), stored.iterations(), stored.converted() || directory != null);
  }

  /**
   * Checks a client's proof of SCRAM-SHA-256, within the same limits as a password.
   *
   * @param exchange SCRAM's AuthMessage
   */
  public Optional<Proof> byScram(String name, String exchange, byte[] proof, InetAddress from)
      throws IOException {
    PasswordHash stored = users.passwordOf(name);
    return passwords.proves(
            User.keyOf(name), networkOf(from), () -> stored.isProvedBy(proof, exchange))
        ? holderOf(name, stored).map(caller -> new Proof(caller, stored))
        : failed(name, from);
  }

  /**
   * For a connection that logged in once: the rights that its user has now. Empty if the user was
   * removed, or the password has changed.
   */
  public Optional<Caller> current(Proof proof) throws IOException {
    return holderOf(proof.caller.name(), proof.credential);
  }

  /** Gives the rights that the user has now, not those at login. */
  public Optional<Caller> bySession(String id) throws IOException {
    Optional<Credential> login = sessions.find(id);
    return login.isEmpty() ? Optional.empty() : holderOf(Sessions.userKeyOf(id), login.get());
  }

  /** Returns the new session's id. It ends if the password changes or the user is removed. */
  public String openSession(Proof proof) {
    return sessions.open(User.keyOf(proof.caller.name()), proof.credential);
  }

  public void closeSession(String id) {
    sessions.close(id);
  }

  private Optional<Caller> holderOf(String name, Credential credential) throws IOException {
    if (credential instanceof DirectoryLogins.Login login) {
      Optional<Directory.Account> account = requireNonNull(directory).current(login);
      return account.isEmpty() ? Optional.empty() : users.holderOf(account.get());
    }
    return users.holderOf(name, (PasswordHash) credential);
  }

  private Optional<Proof> failed(String name, InetAddress from) throws IOException {
    // An unknown name may be a password that was typed in the wrong place.
    LOG.warn(
        "A login as {} from {} failed",
        users.find(name).map(User::name).orElse("an unknown user"),
        from.getHostAddress());
    return Optional.empty();
  }

  private boolean isOpen(String session, PasswordHash password) {
    return sessions.find(session).orElse(null) instanceof PasswordHash own
        && password.isOfSamePasswordAs(own);
  }

  /** Whoever has one IPv6 address usually has all of its /64. */
  private static String networkOf(InetAddress address) {
    return address instanceof Inet6Address
        ? HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES)
        : address.getHostAddress();
  }
}
