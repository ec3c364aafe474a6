package io.kylinmr.cli.client;

import io.kylinmr.api.ServerControl;
import io.kylinmr.api.ServerControl.JoinBody;
import io.kylinmr.api.ServerControl.Purpose;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One command's use of a server, which is started for it if need be and ends after its last user.
 */
public final class Session implements Closeable {
  public static final String PASSWORD_VARIABLE = "KYLIN_ADMIN_PASSWORD";
  private static final long RETRY_MILLIS = 1000;

  private final LocalServer local;
  private final Closeable hold;
  private final Rest rest;
  private Map<String, String> jobSettings = Map.of();
  private boolean settingsChanged;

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
      Session session =
          new Session(local, hold, local.findOrStart(forServer, purpose == Purpose.SERVE));
      try {
        ServerControl.Joined joined = session.join(purpose, settings);
        if (joined.fits()) {
          session.jobSettings = joined.job();
          session.settingsChanged = Boolean.TRUE.equals(joined.settingsChanged());
          return session;
        }
        forServer = joined.server();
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
  public Map<String, String> jobSettings() {
    return jobSettings;
  }

  /** Whether kylin.properties is no longer what the server has read. */
  public boolean settingsChanged() {
    return settingsChanged;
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

  private ServerControl.Joined join(Purpose purpose, Map<String, String> settings)
      throws IOException {
    JoinBody body =
        new JoinBody(
            purpose,
            settings,
            System.getenv("KYLIN_JVM_SETTINGS"),
            System.getenv("KYLIN_CONF"),
            System.getenv(PASSWORD_VARIABLE));
    return Json.as(rest.post("/admin/server/join", body), ServerControl.Joined.class);
  }

  /** Says whether the server is ending. */
  private boolean leave() throws IOException {
    hold.close();
    try {
      return Json.as(rest.post("/admin/server/leave"), ServerControl.Left.class).stopping();
    } catch (Rest.NoAnswerException | CommandException alreadyStopping) {
      return true;
    }
  }
}
