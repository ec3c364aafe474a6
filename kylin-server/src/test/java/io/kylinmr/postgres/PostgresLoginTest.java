package io.kylinmr.postgres;

import static io.kylinmr.postgres.PostgresFixture.PASSWORD;
import static io.kylinmr.postgres.RawClient.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.Protocols;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.security.Authenticator;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The port, and a connection up to its login. */
@Timeout(120)
class PostgresLoginTest {
  @TempDir Path folder;
  private PostgresFixture fixture;

  @AfterEach
  void stop() throws IOException {
    if (fixture != null) {
      fixture.close();
    }
  }

  @Test
  void theDriverLogsInByScramWhateverThePasswordsLetters() throws Exception {
    start(Map.of());
    List<String> passwords = List.of("café ５ ﬁve\u00A0Ⅸ", "smile 😀 ﬁ", "a,b=c'd\\e");
    for (String password : passwords) {
      fixture.users.setPassword("ann", password);
      fixture.jdbc("ANN", password, "").close();
    }
    // With the real cost, which the driver must accept as it comes.
    fixture.kylin.users().setPassword("ann", PASSWORD);
    fixture.jdbc("ann", PASSWORD, "").close();
  }

  @Test
  void anUnknownUserFailsAsAWrongPasswordDoesAndBothAreSlowed() throws Exception {
    start(Map.of());
    for (String user : List.of("ann", "nobody")) {
      for (int i = 0; i < 5; i++) {
        assertThat(attempt(user, "guess" + i)).matches("(?s)R 10 SCRAM.* \\| E 28P01 \\| closed");
      }
      assertThat(attempt(user, PASSWORD)).endsWith("E 28000 | closed");
    }
    fixture.nanos.addAndGet(Duration.ofSeconds(10).toNanos());
    assertThat(attempt("ann", PASSWORD)).endsWith("Z I");
  }

  @Test
  void aProjectWithoutARoleIsNoDatabase() throws Exception {
    start(Map.of());
    fixture.users.revoke("ann", "sales");

    assertThat(attempt("ann", PASSWORD)).endsWith("E 3D000 | closed");
  }

  @Test
  void aUserOfAnEarlierReleaseLogsInAndNeverSendsAPasswordInTheOpen() throws Exception {
    String hash =
        HexFormat.of()
            .formatHex(
                SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(
                        new PBEKeySpec("old é".toCharArray(), "s".getBytes(UTF_8), 100_001, 256))
                    .getEncoded());
    Kylin.open(folder.resolve("data"), Settings.DEFAULTS).close();
    new FileMetadataStore(folder.resolve("data/metadata"))
        .compareAndSet(
            "users",
            MetadataStore.ABSENT,
            """
            {"format":"users","format_version":1,"content":{"users":[{"name":"ADMIN",
            "password":{"iterations":100001,"salt":"s","hash":"%s"},"server_admin":true,"roles":{}}]}}"""
                .formatted(hash));
    Kylin.open(folder.resolve("data"), Settings.DEFAULTS).close();
    assertThat(folder.resolve("data/metadata/users.txt")).content().doesNotContain(hash);
    start(Map.of());

    try (RawClient remote = fromElsewhere()) {
      assertThat(remote.logIn("admin", "old é")).startsWith("R 10").endsWith("Z I");
    }
    fixture.jdbc("admin", "old é", "").close();
    assertThat(attempt("admin", "old é")).startsWith("R 10").endsWith("Z I");
  }

  @Test
  void withAKeyOnlyLoopbackMayGoWithoutTls() throws Exception {
    Path keystore = folder.resolve("server.p12");
    Path certificate = folder.resolve("server.pem");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", keystore.toString()));
    command.addAll(
        List.of(
            "-genkeypair -keyalg EC -dname CN=t -ext SAN=ip:127.0.0.1 -storepass secret"
                .split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    byte[] encoded =
        KeyStore.getInstance(keystore.toFile(), "secret".toCharArray())
            .getCertificate("mykey")
            .getEncoded();
    Files.write(certificate, encoded);
    start(
        Map.of(
            ServerSettings.KEYSTORE.key(),
            keystore.toString(),
            ServerSettings.KEYSTORE_PASSWORD_FILE.key(),
            Files.writeString(folder.resolve("password"), "secret").toString()));

    try (Connection connection =
        fixture.jdbc("ann", PASSWORD, "sslmode=verify-full&sslrootcert=" + certificate)) {
      // The first query is slow enough for the server to look whether its client is still there.
      ResultSet rows = connection.createStatement().executeQuery("select 6 * 7");
      assertThat(Oracle.rows(rows)).containsExactly(List.of("42"));
    }
    assertThat(attempt("ann", PASSWORD)).endsWith("Z I");
    try (RawClient remote = fromElsewhere();
        RawClient hasty = fixture.connect()) {
      assertThat(remote.logIn("ann", PASSWORD)).isEqualTo("E 28000 | closed");
      hasty.send(message('\0', Startup.TLS), RawClient.startup("ann"));
      assertThat(hasty.untilReady()).isEqualTo("E 08P01 | closed");
    }
  }

  @Test
  void aNewerClientIsToldTheVersion() throws Exception {
    start(Map.of());
    try (RawClient client = fixture.connect()) {
      client.send(message('\0', (3 << 16) + 2, "user", "ann", "_pq_.new", "1", ""));

      assertThat(client.next()).isEqualTo("v 196608 _pq_.new");
      assertThat(client.next()).startsWith("R 10");
    }
  }

  @Test
  void connectionsHaveALimit() throws Exception {
    start(Map.of(PostgresSettings.MAX_CONNECTIONS.key(), "1"));
    try (RawClient first = fixture.logIn("ann")) {
      assertThat(attempt("ann", PASSWORD)).endsWith("E 53300 | closed");
      first.send(message('X'));
      assertThat(first.next()).isEqualTo("closed");
    }
    assertThat(attempt("ann", PASSWORD)).endsWith("Z I");
  }

  @Test
  void aClientThatSendsOrReadsNothingLosesItsPlace() throws Exception {
    start(
        Map.of(
            PostgresSettings.MAX_CONNECTIONS.key(), "1", PostgresSettings.IDLE_SECONDS.key(), "2"));
    try (RawClient silent = fixture.logIn("ann")) {
      assertThat(silent.untilReady()).isEqualTo("E 57P05 | closed");
    }
    try (RawClient deaf = fixture.logIn("ann")) {
      // Far more than the sockets hold.
      deaf.send(message('Q', "show all;".repeat(50_000)));
      while (!attempt("ann", PASSWORD).endsWith("Z I")) {
        Thread.sleep(100);
      }
      assertThat(deaf.socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
          .isLessThan(50_000_000);
    }
  }

  @Test
  void thoseWhoNeverLogInMakeRoomAndAreClosed() throws Exception {
    start(Map.of());
    List<RawClient> silent = new ArrayList<>();
    for (int i = 0; i < Connections.MAX_LOGGING_IN; i++) {
      silent.add(fixture.connect());
    }

    try (RawClient user = fixture.logIn("ann")) {
      assertThat(silent.get(0).next()).isEqualTo("closed");
      fixture.nanos.addAndGet(Connections.LOGIN_TIME.toNanos() + 1);
      for (RawClient client : silent) {
        assertThat(client.next()).isEqualTo("closed");
        client.close();
      }
      assertThat(user.query("show jit")).endsWith("Z I");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "kylin.server.port=7171, 7432",
    "kylin.server.port=0, 0",
    "kylin.server.mode=job,",
    "kylin.server.postgres-port=-1,",
    "kylin.server.port=0 kylin.server.mode=job kylin.server.postgres-port=5432, 5432"
  })
  void thePortFollowsTheOtherSettingsUnlessItIsSet(String settings, Integer port) {
    Map<String, String> given = Splitter.on(' ').withKeyValueSeparator('=').split(settings);

    assertThat(PostgresSettings.portOf(Settings.of(given))).isEqualTo(Optional.ofNullable(port));
  }

  @Test
  void aTakenPortStopsTheStartOnlyIfItWasSet() throws Exception {
    start(Map.of());
    // Another address of loopback, where no real server has the usual port.
    InetAddress address = InetAddress.getByName("127.74.32." + (1 + fixture.port % 250));
    int free;
    try (ServerSocket any = new ServerSocket(0, 1, address)) {
      free = any.getLocalPort();
    }
    Map<String, String> settings = new HashMap<>();
    settings.put(ServerSettings.ADDRESS.key(), address.getHostAddress());
    settings.put(ServerSettings.PORT.key(), Integer.toString(free));
    Settings unset = Settings.of(settings);
    settings.put(PostgresSettings.PORT.key(), "7432");

    try (ServerSocket taken = new ServerSocket(7432, 1, address);
        Protocols protocols =
            Protocols.of(fixture.kylin, new Authenticator(fixture.users), folder, api -> {})) {
      protocols.rest().start();
      assertThatThrownBy(() -> protocols.listen(Settings.of(settings)))
          .hasMessageContaining(":" + taken.getLocalPort());
      Protocols.Addresses open = protocols.listen(unset);
      assertThat(open.postgres()).isNull();
      assertThat(open.warning()).contains(PostgresSettings.PORT.key(), "goes on without");
    }
  }

  private void start(Map<String, String> settings) throws IOException {
    fixture = new PostgresFixture(folder.resolve("data"), settings);
  }

  private String attempt(String user, String password) throws Exception {
    try (RawClient client = fixture.connect()) {
      return client.logIn(user, password);
    }
  }

  /** A connection on loopback, whose server's end says that it comes from another machine. */
  private RawClient fromElsewhere() throws IOException {
    InetAddress elsewhere = InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
    try (ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Socket serversEnd =
          new Socket(relay.getInetAddress(), relay.getLocalPort()) {
            @Override
            public InetAddress getInetAddress() {
              return elsewhere;
            }
          };
      fixture.server.take(serversEnd);
      return new RawClient(relay.accept());
    }
  }
}
