package io.kylinmr.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Stream;

/** A real server on loopback, driven as users drive it: by the command line and over HTTP. */
final class BenchServer implements Closeable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path root;
  private final Path folder;
  private final String password;
  private final int port;
  private final Map<String, String> variables;

  /** Starts the installation in {@code folder}, which keeps what earlier runs built. */
  BenchServer(Path root, Path folder) throws IOException {
    this(root, folder, Map.of());
  }

  /** {@code variables} are added to the commands' environment. */
  BenchServer(Path root, Path folder, Map<String, String> variables) throws IOException {
    this.variables = variables;
    this.root = root;
    this.folder = folder;
    Path secret = Files.createDirectories(folder).resolve("password");
    if (!Files.exists(secret)) {
      Files.move(
          Files.writeString(
              Files.createTempFile(folder, "password", ""), UUID.randomUUID().toString()),
          secret);
    }
    password = Files.readString(secret);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    command("-D", "kylin.server.port=" + port, "-Dkylin.server.postgres-port=0", "start");
  }

  /** Runs {@code bin/kylin.sh}, and returns its output. */
  List<String> command(String... arguments) throws IOException {
    Path output = folder.resolve("command.out");
    Path errors = folder.resolve("command.err");
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(root.resolve("bin/kylin.sh").toString()), Stream.of(arguments))
                    .toList())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "KYLIN_DATA", folder.resolve("data").toString(), "KYLIN_ADMIN_PASSWORD", password));
    builder.environment().putAll(variables);
    if (builder.start().onExit().join().exitValue() != 0) {
      throw new IOException(
          "kylin.sh " + String.join(" ", arguments) + " failed: " + Files.readString(errors));
    }
    return Files.readAllLines(output);
  }

  /** Gives a project the star's tables, a model and a cube. */
  void define(String project, List<String> modelAndCube) throws IOException {
    command(
        Stream.concat(
                Stream.of("tables", project, "--load"),
                Stream.of(StarTable.values()).map(table -> "DEFAULT." + table))
            .toArray(String[]::new));
    apply(project, modelAndCube);
  }

  ProcessHandle process() throws IOException {
    return ProcessHandle.of(status().findPath("pid").asLong()).orElseThrow();
  }

  /** By PostgreSQL's JDBC driver. */
  Connection postgres(String project) throws IOException, SQLException {
    String url = "jdbc:" + status().path("postgres_url").asText() + "/" + project;
    return DriverManager.getConnection(url, "ADMIN", password);
  }

  private JsonNode status() throws IOException {
    return JSON.readTree(String.join("\n", command("status", "--format", "json")));
  }

  void apply(String project, List<String> modelAndCube) throws IOException {
    command(
        "apply",
        "--project",
        project,
        Files.writeString(folder.resolve("model.json"), modelAndCube.get(0)).toString(),
        Files.writeString(folder.resolve("cube.json"), modelAndCube.get(1)).toString());
  }

  /** Logs in with every request, as the JDBC driver does. */
  QueryLoad.Client client(String project) {
    return sql -> {
      HttpURLConnection http = open("/query");
      http.setRequestProperty("Content-Type", "application/json");
      http.setDoOutput(true);
      JSON.writeValue(http.getOutputStream(), Map.of("project", project, "sql", sql));
      if (http.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new IOException(
            sql + " failed: " + JSON.readTree(http.getErrorStream()).path("msg").asText());
      }
      try (InputStream body = http.getInputStream()) {
        return rowsOf(body.readAllBytes());
      }
    };
  }

  /** A call without a body, which must succeed. */
  JsonNode call(String method, String path) throws IOException {
    HttpURLConnection http = open(path);
    http.setRequestMethod(method);
    try (InputStream body = http.getInputStream()) {
      return JSON.readTree(body);
    }
  }

  private HttpURLConnection open(String path) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection)
            URI.create("http://127.0.0.1:" + port + "/kylin/api" + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
    String login = Base64.getEncoder().encodeToString(("ADMIN:" + password).getBytes(UTF_8));
    http.setRequestProperty("Authorization", "Basic " + login);
    return http;
  }

  /** Without a tree of the whole answer, which can take longer to make than the query does. */
  private static List<String> rowsOf(byte[] answer) throws IOException {
    List<String> rows = new ArrayList<>();
    try (JsonParser json = JSON.createParser(answer)) {
      json.nextToken();
      while (json.nextValue() != JsonToken.END_OBJECT) {
        if (!json.currentName().equals("results")) {
          json.skipChildren();
          continue;
        }
        while (json.nextToken() == JsonToken.START_ARRAY) {
          StringJoiner row = new StringJoiner(",");
          while (json.nextToken() != JsonToken.END_ARRAY) {
            row.add(json.getText());
          }
          rows.add(row.toString());
        }
      }
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    command("stop");
  }
}
