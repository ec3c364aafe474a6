package io.kylinmr.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ServerControl.TokenFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Calls to one server, with its token. A refusal is a {@link CommandException}. */
public final class Rest {

  /** The server went away, or never answered. */
  public static final class NoAnswerException extends IOException {
    private static final long serialVersionUID = 1L;

    NoAnswerException(IOException cause) {
      super("The server stopped before it answered.", cause);
    }
  }

  private final TokenFile server;

  /** Reads the file in which a server says how to reach it. */
  Rest(Path tokenFile) throws IOException {
    server = Json.MAPPER.readValue(Files.readString(tokenFile), TokenFile.class);
  }

  /** Makes a user's text one part of a path, or one value of a query. */
  public static String escape(String text) {
    if (text.isEmpty()) {
      throw CommandException.mistake("A name or id is empty. Is a shell variable not set?");
    }
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  long pid() {
    return server.pid();
  }

  public JsonNode get(String path) throws IOException {
    return call("GET", path, null);
  }

  public JsonNode post(String path) throws IOException {
    return post(path, Map.of());
  }

  public JsonNode post(String path, Object body) throws IOException {
    return call("POST", path, body);
  }

  public JsonNode put(String path) throws IOException {
    return put(path, Map.of());
  }

  public JsonNode put(String path, Object body) throws IOException {
    return call("PUT", path, body);
  }

  public JsonNode delete(String path) throws IOException {
    return call("DELETE", path, null);
  }

  // HttpURLConnection is ready several times sooner than HttpClient, which always sets up TLS.
  private JsonNode call(String method, String path, @Nullable Object body) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(server.url() + path).toURL().openConnection(Proxy.NO_PROXY);
    http.setRequestMethod(method);
    http.setRequestProperty("Authorization", "Bearer " + server.token());
    http.setRequestProperty("Accept", "application/json");
    int status;
    ByteArrayOutputStream received = new ByteArrayOutputStream();
    try {
      if (body != null) {
        send(http, Json.MAPPER.writeValueAsBytes(body));
      }
      status = http.getResponseCode();
      try (InputStream in =
          status < HttpURLConnection.HTTP_BAD_REQUEST
              ? http.getInputStream()
              : http.getErrorStream()) {
        if (in != null) {
          in.transferTo(received);
        }
      }
    } catch (IOException e) {
      throwIfBrokenOff(received.toString(UTF_8));
      throw new NoAnswerException(e);
    }
    byte[] answer = received.toByteArray();
    if (status < HttpURLConnection.HTTP_BAD_REQUEST) {
      return Json.MAPPER.readTree(answer);
    }
    JsonNode error =
        String.valueOf(http.getContentType()).contains("json")
            ? Json.MAPPER.readTree(answer)
            : Json.MAPPER.missingNode();
    String message = error.path("msg").asText("");
    String reason =
        message.isEmpty()
            ? "The server refused %s (status %d). Check the names given.".formatted(path, status)
            : message;
    throw refusal(status, reason + wayOut(error));
  }

  /** The server's own words name no option, since its other clients have none. */
  private static String wayOut(JsonNode error) {
    if (error.path("errorCode").asText().equals("needs_force")) {
      return " To go ahead as it is, pass --force.";
    }
    return error.path("field").asText().equals("every")
        ? " --every sets the segments' length."
        : "";
  }

  /** A query that fails after its first rows says why in the last bytes that are sent. */
  private static void throwIfBrokenOff(String received) {
    int start = received.lastIndexOf("\"isException\":true,");
    try {
      if (start >= 0) {
        JsonNode why = Json.MAPPER.readTree("{" + received.substring(start) + "}");
        throw refusal(why.path("status").asInt(), why.path("exceptionMessage").asText());
      }
    } catch (JsonProcessingException cutShortToo) {
      // The caller reports that there was no answer.
    }
  }

  private static CommandException refusal(int status, String reason) {
    return status < HttpURLConnection.HTTP_INTERNAL_ERROR
        ? CommandException.mistake(reason)
        : CommandException.failure(reason);
  }

  private static void send(HttpURLConnection http, byte[] body) throws IOException {
    http.setDoOutput(true);
    http.setRequestProperty("Content-Type", "application/json");
    // Without a fixed length, a request that got no answer would silently be sent again.
    http.setFixedLengthStreamingMode(body.length);
    try (OutputStream out = http.getOutputStream()) {
      out.write(body);
    }
  }
}
