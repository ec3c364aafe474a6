package io.kylinmr.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One command's use of a server, which is started for it if need be and ends after its last user.
 */
public final class Session implements Closeable {
  public static final String PASSWORD_VARIABLE = "KYLIN_ADMIN_PASSWORD";
  private static final long RETRY_MILLIS = 1000;

  /** What the command wants of the server, which decides how its -D settings can be honoured. */
  public enum Purpose {
    /** The server must have the settings. */
    REQUEST,
    /** Settings that a job can carry go with the job, and no other command's may reach it. */
    JOB,
    /** The server will stay, so it must have the settings and no others. */
    SERVE
  }

  private final LocalServer local;
  private final Closeable hold;
  private final Rest rest;
  private JsonNode jobSettings = Rest.body();

  private Session(LocalServer local, Closeable hold, Rest rest) {
    this.local = local;
    this.hold = hold;
    this.rest = rest;
  }

  /** Waits out a temporary server that has other settings, and refuses a lasting one that has. */
  public static Session open(
      LocalServer local, Purpose purpose, Map<String, String> settings, Consumer<String> notes)
      throws IOException, InterruptedException {
    Map<String, String> forServer = purpose == Purpose.JOB ? Map.of() : settings;
    boolean told = false;
    while (true) {
      Closeable hold = local.hold();
      Session session = new Session(local, hold, local.findOrStart(forServer));
      try {
        JsonNode fit = session.fit(purpose, settings);
        if (fit.path("fits").asBoolean()) {
          session.jobSettings = fit.path("job");
          return session;
        }
        Map<String, String> needed = new LinkedHashMap<>();
        fit.path("server")
            .properties()
            .forEach(entry -> needed.put(entry.getKey(), entry.getValue().asText()));
        forServer = needed;
      } catch (IOException | RuntimeException e) {
        session.close();
        throw e;
      }
      if (session.leave()) {
        local.awaitExit(session.rest);
      } else {
        if (!told) {
          notes.accept(
              "Waiting for another command's server to finish, because it has other settings...");
        }
        told = true;
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  public Rest rest() {
    return rest;
  }

  /** The -D settings that a job must carry. */
  public ObjectNode jobSettings() {
    return jobSettings.deepCopy();
  }

  /** If this was a temporary server's last user, returns only when the data folder is at rest. */
  @Override
  public void close() throws IOException {
    try {
      if (leave()) {
        local.awaitExit(rest);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private JsonNode fit(Purpose purpose, Map<String, String> settings) throws IOException {
    ObjectNode body =
        Rest.body()
            .put("purpose", purpose.name())
            .put("jvmSettings", System.getenv("KYLIN_JVM_SETTINGS"))
            .put("settingsFolder", System.getenv("KYLIN_CONF"))
            .put("password", System.getenv(PASSWORD_VARIABLE));
    settings.forEach(body.putObject("settings")::put);
    return rest.post("/admin/server/join", body);
  }

  /** Says whether the server is ending. */
  private boolean leave() throws IOException {
    hold.close();
    try {
      return rest.post("/admin/server/leave", Rest.body()).path("stopping").asBoolean();
    } catch (Rest.NoAnswerException | CommandException alreadyStopping) {
      return true;
    }
  }
}
