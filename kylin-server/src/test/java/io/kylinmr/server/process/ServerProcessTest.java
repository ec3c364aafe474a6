package io.kylinmr.server.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.rest.Client;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.security.Https;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The configured port, and the routes that open it. */
@Timeout(120)
class ServerProcessTest {
  private static final String STORE_PASSWORD = "store password";

  @TempDir static Path keys;
  @TempDir Path data;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private Lifetime lifetime;
  private Future<?> serving;

  @BeforeAll
  static void makeKeystores() throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "server",
                "-dname",
                "CN=test",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-storepass",
                STORE_PASSWORD,
                "-keystore",
                keys.resolve("good.p12").toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    saveAsJks("good.jks", STORE_PASSWORD);
    saveAsJks("two-passwords.jks", "key password");
    saveAsJks("certificate.jks", null);
    Files.writeString(keys.resolve("key.pem"), "-----BEGIN CERTIFICATE-----\n");
    Files.writeString(keys.resolve("password"), "\uFEFF" + STORE_PASSWORD + "\r\n");
    Files.writeString(keys.resolve("wrong"), "wrong");
  }

  @AfterEach
  void stop() throws Exception {
    if (serving != null) {
      lifetime.end();
      serving.get();
    }
    thread.shutdown();
  }

  @ParameterizedTest
  @ValueSource(strings = {"good.p12", "good.jks"})
  void withAKeystoreThePortSpeaksOnlyHttpsAndTheCommandLineStillWorks(String keystore)
      throws Exception {
    Client commandLine = serve(https(keystore, "password"));
    String url = listen(commandLine);
    assertThat(url).startsWith("https://127.0.0.1:");

    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(
        KeyStore.getInstance(
            keys.resolve("certificate.jks").toFile(), STORE_PASSWORD.toCharArray()));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    Client admin =
        new Client(HttpClient.newBuilder().sslContext(tls).build(), url, Map.of())
            .as("ADMIN", "KYLIN");
    assertThat(
            admin
                .send("POST /user/authentication")
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow())
        .contains("Secure");
    assertThatThrownBy(() -> new Client(url.replace("https", "http")).send("GET /health"))
        .isInstanceOf(IOException.class);
    assertThat(commandLine.status("GET /cubes")).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({
    "good.p12, wrong, The password does not open",
    "good.jks, wrong, The password does not open",
    "missing.p12, password, 'missing.p12, which kylin.server.https.keystore names'",
    "good.p12, missing, 'missing, which kylin.server.https.password-file names'",
    "key.pem, password, is not a PKCS12 or JKS keystore",
    "certificate.jks, password, holds no private key",
    "two-passwords.jks, password, has another password than the keystore",
    "good.p12, , HTTPS needs both",
    ", password, HTTPS needs both"
  })
  void aBadKeystoreIsExplained(String keystore, String password, String message) {
    assertThatThrownBy(() -> Https.contextOf(Settings.of(https(keystore, password))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(STORE_PASSWORD);
  }

  @Test
  void theProcessesOwnRoutesAreForTheTokenAlone() throws Exception {
    Client commandLine = serve(Map.of());
    Client anyone = new Client(listen(commandLine));
    List<String> calls =
        json(commandLine.send("GET /openapi.json").body())
            .path("paths")
            .propertyStream()
            .filter(path -> path.getKey().startsWith("/admin/server"))
            .flatMap(
                path ->
                    path.getValue()
                        .propertyStream()
                        .map(
                            method ->
                                method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
            .toList();
    assertThat(calls).contains("POST /admin/server/stop");
    for (String call : calls) {
      assertThat(anyone.status(call)).as(call).isEqualTo(401);
      assertThat(anyone.as("ADMIN", "KYLIN").status(call)).as(call).isEqualTo(403);
    }
  }

  private Client serve(Map<String, String> more) throws Exception {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("kylin.server.port", "0");
    Kylin kylin = Kylin.open(data, Settings.of(settings));
    new Users(kylin.metadata(), 1).setFirstPassword("KYLIN");
    lifetime = new Lifetime(kylin.folder().run());
    lifetime.makePermanent();
    ServerProcess process =
        new ServerProcess(kylin, data, SettingsFile.read(data.resolve("none")), settings, lifetime);
    serving =
        thread.submit(
            () -> {
              try (kylin;
                  Lifetime unused = lifetime) {
                process.serve();
              }
              return null;
            });
    Path tokenFile = kylin.folder().run().resolve("token.json");
    while (!Files.exists(tokenFile) && !serving.isDone()) {
      Thread.sleep(10);
    }
    JsonNode token = json(Files.readString(tokenFile));
    return new Client(token.path("url").asText())
        .with("Authorization", "Bearer " + token.path("token").asText());
  }

  private static String listen(Client commandLine) throws Exception {
    HttpResponse<String> answer = commandLine.send("POST /admin/server/listen");
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return json(answer.body()).path("url").asText();
  }

  private static Map<String, String> https(String keystore, String password) {
    return Map.of(
        "kylin.server.https.keystore", keystore == null ? "" : keys.resolve(keystore).toString(),
        "kylin.server.https.password-file",
            password == null ? "" : keys.resolve(password).toString());
  }

  /** Without a password for the key, only the certificate is saved. */
  private static void saveAsJks(String file, String keyPassword) throws Exception {
    char[] password = STORE_PASSWORD.toCharArray();
    KeyStore good = KeyStore.getInstance(keys.resolve("good.p12").toFile(), password);
    KeyStore copy = KeyStore.getInstance("JKS");
    copy.load(null, null);
    if (keyPassword == null) {
      copy.setCertificateEntry("server", good.getCertificate("server"));
    } else {
      copy.setKeyEntry(
          "server",
          good.getKey("server", password),
          keyPassword.toCharArray(),
          good.getCertificateChain("server"));
    }
    try (OutputStream out = Files.newOutputStream(keys.resolve(file))) {
      copy.store(out, password);
    }
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text);
  }
}
