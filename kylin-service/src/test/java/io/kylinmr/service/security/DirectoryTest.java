package io.kylinmr.service.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.unboundid.ldap.sdk.Modification;
import com.unboundid.ldap.sdk.ModificationType;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class DirectoryTest {
  private final ManualTicker time = new ManualTicker();

  @TempDir Path folder;
  private TestDirectory directory;
  private Users users;
  private Authenticator logins;
  private String ann;
  private String europe;

  @BeforeEach
  void start() throws Exception {
    users = new Users(new FileMetadataStore(folder.resolve("metadata")), 1);
    users.setFirstPassword("the admin's");
    new Groups(users).add("Europe");
    new Groups(users).grant("europe", "sales", Role.OPERATE);
    directory = new TestDirectory(folder);
    // Each of these characters means something in a filter or a DN.
    ann = directory.addPerson("cn=Lee\\, Ann (*) {1} $1,ou=people", "Ann");
    europe = directory.addGroup("europe", "member: " + ann);
    logins = new Authenticator(users, directory.settings(), time);
  }

  @AfterEach
  void stop() {
    directory.close();
  }

  private Optional<Authenticator.Proof> logIn(String name, String password) throws IOException {
    return logins.byPassword(name, password, InetAddress.getLoopbackAddress(), null);
  }

  private Caller caller(String name, String password) throws IOException {
    return logIn(name, password).orElseThrow().caller();
  }

  @Test
  void anAccountGetsItsGroupsRightsAndTheDirectoryIsAskedOnce() throws Exception {
    directory.addPerson("uid=root,ou=people", "root");
    directory.addGroup("admin", "memberUid: root");

    assertThat(caller("ANN", "Ann in ldap"))
        .isEqualTo(
            new Caller(
                "ann",
                Caller.Rank.USER,
                Map.of("sales", Role.OPERATE),
                List.of("ALL_USERS", "Europe"),
                Map.of(),
                true));
    assertThat(logIn("ann", "Ann in ldap")).isPresent();
    assertThat(directory.binds).containsExactly(TestDirectory.MANAGER, ann);
    assertThat(logIn("ann", "root in ldap")).isEmpty();
    assertThat(logIn("nobody", "Ann in ldap")).isEmpty();
    assertThat(caller("root", "root in ldap").isServerAdmin()).isTrue();
    assertThat(logins.challengeFor("ADMIN").prefersPassword()).isTrue();
  }

  @Test
  void anotherNameOfAnAccountHasTheSameRules() throws Exception {
    AccessRule rule =
        new AccessRule(AccessRule.Kind.DENY, TableName.parse("PAY"), List.of(), "", List.of());
    users.addFromDirectory("ann", false);
    users.update(draft -> draft.add("sales", new Holder(false, "ann"), rule));

    Caller byMail = caller("ann@example.org", "Ann in ldap");
    assertThat(byMail).isEqualTo(caller("ann", "Ann in ldap"));
    assertThat(byMail.audienceIn("sales").rules()).containsExactly(rule);
    assertThat(byMail.may(Role.OPERATE, "sales")).isFalse();
    assertThatThrownBy(() -> users.remove("ann")).hasMessageContaining("would no longer hold");
    assertThatThrownBy(() -> users.setPassword("ann", "outlives the account"))
        .hasMessageContaining("in the directory");
  }

  @Test
  void anEntryGetsNoOthersNameByLoggingInWithItsMail() throws Exception {
    users.addFromDirectory("ann", true);
    logins =
        new Authenticator(
            users,
            directory.settings(
                "service-search-base",
                "ou=robots," + TestDirectory.ROOT,
                "service-search-pattern",
                "(|(uid={0})(mail={0}))"),
            time);
    for (String unit : List.of("robots", "people")) {
      String mail = unit + "@example.org";
      directory.server.add(
          "dn: cn=eve,ou=%s,%s".formatted(unit, TestDirectory.ROOT),
          "uid: ann",
          "mail: " + mail,
          "userPassword: Eve's own");
      assertThat(logIn(mail, "Eve's own")).as(unit).isEmpty();
    }
  }

  @Test
  void anEmptyPasswordOrAPatternNeverReachesTheDirectory() throws Exception {
    for (String password : List.of("", " ", "\0")) {
      assertThat(logIn("ann", password)).isEmpty();
    }
    for (String name : List.of("*", "a*", "ann)(uid=*", "ann ")) {
      assertThat(logIn(name, "Ann in ldap")).isEmpty();
    }
    assertThat(directory.binds).isEmpty();
  }

  @Test
  void anAccountTakesOverNoLocalUser() throws Exception {
    directory.addPerson("uid=admin,ou=people", "admin");
    directory.addPerson("uid=twin,ou=people", "twin");
    directory.addPerson("cn=twin,ou=people", "twin");
    Authenticator.Proof before = logIn("ann", "Ann in ldap").orElseThrow();
    users.add("ann", "the local one", true);

    assertThat(logIn("admin", "admin in ldap")).isEmpty();
    assertThat(logIn("admin@example.org", "admin in ldap")).isEmpty();
    assertThat(logIn("twin", "twin in ldap")).isEmpty();
    assertThat(logIn("ann", "Ann in ldap")).isEmpty();
    assertThat(logins.current(before)).isEmpty();
    assertThat(caller("ann", "the local one").groups()).containsExactly("ALL_USERS");
  }

  @Test
  void changesInTheDirectoryReachSessionsAndConnectionsWithinAMinute() throws Exception {
    Authenticator.Proof connection = logIn("ann", "Ann in ldap").orElseThrow();
    String session = logins.openSession(connection);

    directory.server.delete(europe);
    time.advance(DirectoryLogins.TRUSTED);
    assertThat(logins.bySession(session).orElseThrow().sees("sales")).isFalse();
    assertThat(logins.current(connection).orElseThrow().sees("sales")).isFalse();

    directory.server.modify(
        ann, new Modification(ModificationType.REPLACE, "userPassword", "a new one"));
    time.advance(DirectoryLogins.TRUSTED);
    assertThat(logIn("ann", "Ann in ldap")).isEmpty();

    directory.server.delete(ann);
    time.advance(DirectoryLogins.TRUSTED);
    assertThat(logins.bySession(session)).isEmpty();

    directory.addPerson("cn=Another Ann,ou=people", "ann");
    time.advance(DirectoryLogins.TRUSTED);
    assertThat(logins.current(connection)).isEmpty();
  }

  @Test
  void aLoginWithANewPasswordEndsTheOldOneAtOnce() throws Exception {
    String session = logins.openSession(logIn("ann", "Ann in ldap").orElseThrow());
    directory.server.modify(
        ann,
        new Modification(ModificationType.REPLACE, "userPassword", "a new one"),
        new Modification(ModificationType.REPLACE, "pwdLastSet", "2"));

    assertThat(logIn("ann", "a new one")).isPresent();
    assertThat(logIn("ann", "Ann in ldap")).isEmpty();
    assertThat(logins.bySession(session)).isEmpty();
  }

  @Test
  void serviceAccountsAreLookedForSecondAndGuessesAreLimited() throws Exception {
    directory.addPerson("uid=etl,ou=robots", "etl");
    logins =
        new Authenticator(
            users,
            directory.settings(
                "service-search-base",
                "ou=robots," + TestDirectory.ROOT,
                "service-search-pattern",
                "mail={0}@example.org"),
            time);

    assertThat(caller("etl", "etl in ldap").name()).isEqualTo("etl");
    for (int guess = 0; guess < 5; guess++) {
      assertThat(logIn("ann", "guess " + guess)).isEmpty();
    }
    assertThatThrownBy(() -> logIn("ann", "Ann in ldap"))
        .isInstanceOf(TooManyLoginsException.class);
  }

  @Test
  void anOutageShutsOutOnlyTheDirectorysUsers() throws Exception {
    String session = logins.openSession(logIn("ann", "Ann in ldap").orElseThrow());
    directory.server.shutDown(true);
    assertThat(logins.bySession(session)).isPresent();

    time.advance(DirectoryLogins.TRUSTED);
    assertThatThrownBy(() -> logins.bySession(session))
        .isInstanceOf(DirectoryUnavailableException.class);
    for (int attempt = 0; attempt < 40; attempt++) {
      assertThatThrownBy(() -> logIn("ann", "Ann in ldap"))
          .isInstanceOf(DirectoryUnavailableException.class);
    }
    assertThat(logIn("ADMIN", "the admin's")).isPresent();
  }

  @Test
  void aDirectoryThatHangsIsGivenUpAndTriedAgainLater() throws Exception {
    Semaphore answers = new Semaphore(0);
    directory.onBind = answers::acquireUninterruptibly;
    logins = new Authenticator(users, directory.settings("timeout-ms", "1500"), time);

    assertThatThrownBy(() -> logIn("ann", "Ann in ldap"))
        .isInstanceOf(DirectoryUnavailableException.class);
    answers.release(100);
    // It would answer now, but is not asked.
    assertThatThrownBy(() -> logIn("ann", "Ann in ldap"))
        .isInstanceOf(DirectoryUnavailableException.class);
    time.advance(DirectoryLogins.PAUSE);
    assertThat(logIn("ann", "Ann in ldap")).isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "ldap, localhost, true",
    "ldaps, localhost, true",
    "ldap, other.invalid, true",
    "ldaps, other.invalid, true",
    "ldaps, localhost, false"
  })
  void underTlsAPasswordGoesOnlyToATrustedCertificateOfThatHost(
      String scheme, String certified, boolean trusted) throws Exception {
    try (TestDirectory secure = new TestDirectory(folder, certified, scheme.equals("ldaps"))) {
      secure.addPerson("uid=bob,ou=people", "bob");
      String url = "%s://localhost:%d".formatted(scheme, secure.server.getListenPort());
      logins =
          new Authenticator(
              users,
              secure.settings(
                  "connection-server",
                  url,
                  "connection-truststore",
                  trusted ? secure.certificate() : ""),
              time);

      if (trusted && certified.equals("localhost")) {
        assertThat(logIn("bob", "bob in ldap")).isPresent();
      } else {
        assertThatThrownBy(() -> logIn("bob", "bob in ldap"))
            .isInstanceOf(DirectoryUnavailableException.class);
        assertThat(secure.binds).isEmpty();
      }
    }
  }

  @Test
  void thereIsNoFallingBackFromTlsAndOnlyLoopbackGoesWithout() throws Exception {
    try (TestDirectory secure = new TestDirectory(folder, "localhost", false)) {
      logins =
          new Authenticator(
              users, directory.settings("connection-truststore", secure.certificate()), time);
    }
    assertThatThrownBy(() -> logIn("ann", "Ann in ldap"))
        .isInstanceOf(DirectoryUnavailableException.class);
    assertThat(directory.binds).isEmpty();

    // Making a connector connects to nothing.
    assertThat(
            new LdapConnector(directory.settings("connection-server", "ldap://ldap.invalid"))
                .usesTls())
        .isTrue();
    assertThat(
            new LdapConnector(directory.settings("connection-server", "ldap://127.0.0.1"))
                .usesTls())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "connection-server, http://localhost",
    "connection-password-file, ''",
    "connection-truststore, /no/such/file",
    "user-search-base, people",
    "user-search-pattern, (uid=ann)",
    "user-group-search-filter, (member={0}"
  })
  void aSettingThatCannotWorkIsRefusedByName(String key, String value) {
    assertThatThrownBy(() -> new Authenticator(users, directory.settings(key, value), time))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("kylin.security.ldap." + key + " must be");
  }
}
