package io.kylinmr.service.security;

import com.google.common.base.Ticker;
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
 * session that a password opened.
 */
public final class Authenticator {
  /** Proof that a caller gave the right password, which opening a session requires. */
  public static final class Proof {
    private final Caller caller;
    private final PasswordHash password;

    private Proof(Caller caller, PasswordHash password) {
      this.caller = caller;
      this.password = password;
    }

    public Caller caller() {
      return caller;
    }

    /** SCRAM's ServerSignature, which shows the client that it reached the right server. */
    public byte[] signatureOf(String exchange) {
      return password.signatureOf(exchange);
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
  private final String token = Secrets.random();

  public Authenticator(Users users) {
    this(users, Ticker.systemTicker());
  }

  public Authenticator(Users users, Ticker ticker) {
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
   */
  public Optional<Proof> byPassword(
      String name, String password, InetAddress from, @Nullable String session) throws IOException {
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

  /** An unknown name gets one too. */
  public Challenge challengeFor(String name) throws IOException {
    PasswordHash stored = users.passwordOf(name);
    return new Challenge(stored.salt(), stored.iterations(), stored.converted());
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
    return holderOf(proof.caller.name(), proof.password);
  }

  /** Gives the rights that the user has now, not those at login. */
  public Optional<Caller> bySession(String id) throws IOException {
    Optional<PasswordHash> password = sessions.find(id);
    return password.isEmpty() ? Optional.empty() : holderOf(Sessions.userKeyOf(id), password.get());
  }

  /** Returns the new session's id. It ends if the password changes or the user is removed. */
  public String openSession(Proof proof) {
    return sessions.open(User.keyOf(proof.caller.name()), proof.password);
  }

  public void closeSession(String id) {
    sessions.close(id);
  }

  private Optional<Caller> holderOf(String name, PasswordHash password) throws IOException {
    return users
        .find(name)
        .filter(user -> user.password() != null && user.password().isOfSamePasswordAs(password))
        .map(User::asCaller);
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
    return sessions.find(session).filter(password::isOfSamePasswordAs).isPresent();
  }

  /** Whoever has one IPv6 address usually has all of its /64. */
  private static String networkOf(InetAddress address) {
    return address instanceof Inet6Address
        ? HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES)
        : address.getHostAddress();
  }
}
