package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ticker;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.postgres.PostgresSettings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.Protocols;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Users;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A whole installation behind real HTTP on loopback. Every user has the same password. */
class TestServer implements Closeable {
  record Answer(int status, JsonNode body) {
    JsonNode ok() {
      assertThat(status).as("%s", body).isEqualTo(200);
      return body;
    }

    void refused(int expected, String... words) {
      assertThat(status).as("%s", body).isEqualTo(expected);
      assertThat(body.path("msg").asText()).isNotBlank();
      Stream.of(words).forEach(assertThat(body.path("msg").asText())::contains);
    }
  }

  static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));
  static final String PASSWORD = "the password";

  final Kylin kylin;
  final URI base;
  final Users users;
  final Client anyone;
  final Client owner;
  private final Protocols protocols;
  private Api api;
  private int postgresPort;

  TestServer(Path data, Map<String, String> settings) throws IOException {
    this(data, settings, ROOT.resolve("examples"), api -> {});
  }

  TestServer(Path data, Map<String, String> settings, Path examples, Consumer<Api> more)
      throws IOException {
    kylin = Kylin.open(data, Settings.of(settings));
    users = new Users(kylin.metadata(), 1);
    users.setFirstPassword(PASSWORD);
    Authenticator logins = new Authenticator(users, kylin.settings(), Ticker.systemTicker());
    protocols =
        Protocols.of(kylin, logins, examples, more.andThen(declared -> api = declared)::accept);
    anyone = new Client(protocols.rest().start());
    owner = anyone.with("Authorization", "Bearer " + logins.token());
    base = URI.create(anyone.base());
  }

  /** Opens one more port, with these settings. */
  URI listen(Map<String, String> settings) throws IOException {
    return URI.create(protocols.rest().listen(Settings.of(settings)));
  }

  /** Opens it at the first call. */
  synchronized int postgresPort() throws IOException {
    if (postgresPort == 0) {
      Settings anyPort = Settings.of(Map.of(PostgresSettings.PORT.key(), "0"));
      postgresPort = URI.create(protocols.postgres().listen(anyPort)).getPort();
    }
    return postgresPort;
  }

  /** By PostgreSQL's JDBC driver. {@code options} are as in its URL. */
  Connection postgres(String user, String project, String options)
      throws IOException, SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/%s?%s".formatted(postgresPort(), project, options),
        user,
        PASSWORD);
  }

  Client as(String user) {
    return anyone.as(user, PASSWORD);
  }

  List<Endpoint> operations() {
    return api.operations();
  }

  final void addUser(String name, String project, Role role) throws IOException {
    users.add(name, PASSWORD, false);
    users.grant(name, project, role);
  }

  JsonNode get(String path) {
    return call("ADMIN", "GET " + path, Map.of()).ok();
  }

  /** {@code call} is a method and a path. */
  Answer call(String user, String call, Map<String, ?> body) {
    return start(user, call, body).join();
  }

  CompletableFuture<Answer> start(String user, String call, Map<String, ?> body) {
    HttpRequest request =
        as(user).with("Content-Type", "application/json").request(call, Api.tree(body).toString());
    return anyone
        .http()
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .thenApply(response -> new Answer(response.statusCode(), Api.parse(response.body())));
  }

  static String login(String user) {
    return Client.basic(user, PASSWORD);
  }

  /** Applies the definitions in a folder of Kylin's layout. */
  void apply(Path folder, String project) throws IOException {
    List<DefinitionFile> files = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(path -> path.toString().endsWith(".json")).toList()) {
        files.add(new DefinitionFile(file.toString(), Files.readString(file)));
      }
    }
    kylin.catalog().apply(files, project, false);
  }

  @Override
  public void close() throws IOException {
    protocols.close();
    kylin.close();
  }
}
