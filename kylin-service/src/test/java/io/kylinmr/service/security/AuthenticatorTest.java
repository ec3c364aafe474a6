package io.kylinmr.service.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.security.Authenticator.Challenge;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthenticatorTest {
  private static final String PASSWORD = "password";

  private final ManualTicker time = new ManualTicker();
  private Users users;
  private Authenticator logins;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    users = new Users(new FileMetadataStore(root), 1);
    users.add("ann.b@c", PASSWORD, false);
    users.add("bob", PASSWORD, false);
    logins = new Authenticator(users, Settings.DEFAULTS, time);
  }

  @Test
  void aSessionEndsWhenIdleOrOld() throws IOException {
    String idle = session("ann.b@c");
    String busy = session("ANN.B@C");
    Duration step = Sessions.IDLE_TIME.minusSeconds(1);
    for (Duration age = step; age.compareTo(Sessions.LIFETIME) < 0; age = age.plus(step)) {
      time.advance(step);
      assertThat(logins.bySession(busy)).map(Caller::name).contains("ann.b@c");
    }
    assertThat(logins.bySession(idle)).isEmpty();
    time.advance(step);
    assertThat(logins.bySession(busy)).isEmpty();
  }

  @Test
  void aUsersManySessionsPushOutOnlyTheirOwn() throws IOException {
    String anns = session("ann.b@c");
    String first = session("bob");
    String second = session("bob");
    for (int i = 1; i < Sessions.PER_USER; i++) {
      session("bob");
    }
    assertThat(logins.bySession(first)).isEmpty();
    assertThat(logins.bySession(second)).isPresent();
    assertThat(logins.bySession(anns)).isPresent();
  }

  @Test
  void aSessionPassesToNoOtherUser() throws IOException {
    session("ann.b@c");
    String bobs = session("bob");
    assertThat(logins.bySession(bobs.replace("bob", "ann.b@c"))).isEmpty();
    users.remove("bob");
    users.add("bob", PASSWORD, true);
    assertThat(logins.bySession(bobs)).isEmpty();
  }

  @Test
  void aUsersOwnCookieKeepsThemInWhileANeighbourGuesses() throws IOException {
    String bobs = session("bob");
    String anns = session("ann.b@c");
    // Neither another spelling nor another address of the same network earns more guesses.
    for (int i = 0; i < 5; i++) {
      assertThat(login(i % 2 == 0 ? "bob" : "BOB", "guess" + i, "2001:db8::" + i, null)).isEmpty();
    }
    for (String cookie : Arrays.asList(null, anns, "made.bob")) {
      assertThatThrownBy(() -> login("bob", PASSWORD, "2001:db8::9", cookie))
          .isInstanceOf(TooManyLoginsException.class);
    }
    assertThat(login("bob", PASSWORD, "2001:db8::9", bobs)).isPresent();
    assertThat(login("bob", PASSWORD, "2001:db8:1::9", null)).isPresent();
  }

  @Test
  void aSessionStaysWithItsServerButAChangeOnAnotherEndsIt(@TempDir Path root) throws IOException {
    FileMetadataStore shared = new FileMetadataStore(root);
    Users elsewhere = new Users(shared, 1);
    logins = new Authenticator(new Users(shared, 1), Settings.DEFAULTS, time);
    elsewhere.add("eve", PASSWORD, false);
    String eves = session("eve");
    assertThat(new Authenticator(elsewhere, Settings.DEFAULTS, time).bySession(eves)).isEmpty();
    elsewhere.setRights("eve", true, Map.of());
    assertThat(logins.bySession(eves).orElseThrow().isServerAdmin()).isTrue();
    elsewhere.setPassword("eve", "another one");
    assertThat(logins.bySession(eves)).isEmpty();
  }

  @Test
  void aConvertedHashIsMadeAnewAtALoginAndItsSessionsGoOn(@TempDir Path root) throws IOException {
    FileMetadataStore store = new FileMetadataStore(root);
    store.compareAndSet(
        "users",
        MetadataStore.ABSENT,
        """
        {"format":"users","format_version":1,"content":{"users":[\
        {"name":"ADMIN","password":{"iterations":1,"salt":"salt",\
        "hash":"55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc"},\
        "server_admin":true,"roles":{}}]}}""");
    logins = new Authenticator(new Users(store, 2), Settings.DEFAULTS, time);
    assertThat(logins.challengeFor("admin")).isEqualTo(new Challenge("salt", 1, true));
    assertThat(logins.challengeFor("nobody").prefersPassword()).isTrue();

    Authenticator.Proof proof = login("admin", "passwd", "127.0.0.1", null).orElseThrow();

    assertThat(logins.challengeFor("admin")).isEqualTo(new Challenge("salt", 2, false));
    assertThat(logins.users().isAdminPassword("passwd")).isTrue();
    assertThat(logins.current(proof)).isPresent();
    assertThat(logins.bySession(logins.openSession(proof))).isPresent();
  }

  @Test
  void anUnknownNameHasAChallengeLikeAUsers() throws IOException {
    Challenge unknown = logins.challengeFor("eve");
    users.setPassword("bob", "another one");

    assertThat(new Authenticator(users).challengeFor("EVE")).isEqualTo(unknown);
    assertThat(unknown.iterations()).isEqualTo(logins.challengeFor("bob").iterations());
    assertThat(unknown.salt())
        .hasSameSizeAs(logins.challengeFor("bob").salt())
        .isNotEqualTo(logins.challengeFor("mallory").salt());
  }

  @Test
  void wrongProofsAndWrongPasswordsShareTheirLimit() throws IOException {
    InetAddress from = InetAddresses.forString("127.0.0.1");
    assertThat(login("bob", "guess", "127.0.0.1", null)).isEmpty();
    for (int i = 0; i < 4; i++) {
      assertThat(logins.byScram("bob", "exchange", new byte[32], from)).isEmpty();
    }

    assertThatThrownBy(() -> logins.byScram("bob", "exchange", new byte[32], from))
        .isInstanceOf(TooManyLoginsException.class);
    assertThatThrownBy(() -> session("bob")).isInstanceOf(TooManyLoginsException.class);
  }

  private String session(String user) throws IOException {
    return logins.openSession(login(user, PASSWORD, "127.0.0.1", null).orElseThrow());
  }

  private Optional<Authenticator.Proof> login(
      String user, String password, String from, String session) throws IOException {
    return logins.byPassword(user, password, InetAddresses.forString(from), session);
  }
}
