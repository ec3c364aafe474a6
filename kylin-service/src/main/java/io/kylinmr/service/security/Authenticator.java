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
  }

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
    String key = User.keyOf(name);
    Optional<User> user = users.find(name);
    PasswordHash stored = users.passwordOf(user);
    String source = session != null && isOpen(session, stored) ? session : networkOf(from);
    if (passwords.matches(key, stored, password, source)) {
      return user.map(found -> new Proof(found.asCaller(), stored));
    }
    // An unknown name may be a password that was typed in the wrong place.
    LOG.warn(
        "A login as {} from {} failed",
        user.map(User::name).orElse("an unknown user"),
        from.getHostAddress());
    return Optional.empty();
  }

  /** Gives the rights that the user has now, not those at login. */
  public Optional<Caller> bySession(String id) throws IOException {
    Optional<User> user = users.find(Sessions.userKeyOf(id));
    return isOpen(id, users.passwordOf(user)) ? user.map(User::asCaller) : Optional.empty();
  }

  /** Returns the new session's id. It ends if the password changes or the user is removed. */
  public String openSession(Proof proof) {
    return sessions.open(User.keyOf(proof.caller.name()), proof.password);
  }

  public void closeSession(String id) {
    sessions.close(id);
  }

  private boolean isOpen(String session, PasswordHash password) {
    return sessions.find(session).filter(password::equals).isPresent();
  }

  /** Whoever has one IPv6 address usually has all of its /64. */
  private static String networkOf(InetAddress address) {
    return address instanceof Inet6Address
        ? HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES)
        : address.getHostAddress();
  }
}
