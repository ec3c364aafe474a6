package io.kylinmr.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestTest {
  private static final String ROWS = "{\"results\":[[\"\\\"isException\\\":true,\"]";

  @TempDir Path folder;

  /** What a call throws if its answer stops after this text. */
  private Throwable brokenOffAfter(String text) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(text.getBytes(UTF_8));
          exchange.getResponseBody().flush();
          throw new IOException("This makes the server close the connection");
        });
    server.start();
    try {
      String url = "http://127.0.0.1:" + server.getAddress().getPort();
      Path token = folder.resolve("token");
      Files.writeString(
          token, Json.MAPPER.writeValueAsString(Map.of("url", url, "token", "t", "pid", 1)));
      return catchThrowable(() -> new Rest(token).get("/query"));
    } finally {
      server.stop(0);
    }
  }

  @Test
  void anAnswerThatIsBrokenOffIsAFailureWithItsReason() throws IOException {
    assertThat(
            brokenOffAfter(
                ROWS + "],\"isException\":true,\"exceptionMessage\":\"Too many.\",\"status\":400"))
        .hasMessage("Too many.")
        .isInstanceOfSatisfying(
            CommandException.class,
            refusal -> assertThat(refusal.exitCode()).isEqualTo(CommandException.MISTAKE));
    assertThat(brokenOffAfter(ROWS)).isInstanceOf(Rest.NoAnswerException.class);
  }
}
