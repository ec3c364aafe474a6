package io.kylinmr.server.process;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.kylinmr.api.ServerControl;
import io.kylinmr.api.ServerControl.JoinBody;
import io.kylinmr.api.ServerControl.ListenBody;
import io.kylinmr.api.ServerControl.Listening;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.api.ServerControl.TokenFile;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.rest.Access;
import io.kylinmr.rest.Api;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.Protocols;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Serves one installation to the command line. It starts as a temporary server on a private port;
 * the start and run commands then have it open the configured one.
 */
final class ServerProcess {

  private final Kylin kylin;
  private final SettingsFile settingsFile;
  private final Map<String, String> ownSettings;
  private final Optional<String> ignoredSettings;
  private final Lifetime lifetime;
  private final Authenticator authenticator;
  private final Protocols protocols;
  private volatile Protocols.@Nullable Addresses addresses;

  /** {@code ownSettings} are the -D settings of the command that started this process. */
  ServerProcess(
      Kylin kylin,
      Path examples,
      SettingsFile settingsFile,
      Map<String, String> ownSettings,
      Lifetime lifetime) {
    this.kylin = kylin;
    this.settingsFile = settingsFile;
    this.ownSettings = ownSettings;
    this.lifetime = lifetime;
    ignoredSettings = settingsFile.ignored(kylin.settings()).text();
    authenticator = new Authenticator(kylin.users(), kylin.settings(), Ticker.systemTicker());
    protocols = Protocols.of(kylin, authenticator, examples, this::addRoutes);
  }

  /** Returns when the server has been stopped, or is no longer needed. */
  void serve() throws IOException, InterruptedException {
    // Not a static logger: the log is in the data folder, which had to be checked first.
    ignoredSettings.ifPresent(LoggerFactory.getLogger(ServerProcess.class)::warn);
    Path tokenFile = kylin.folder().run().resolve("token.json");
    try (protocols) {
      String url = protocols.rest().start();
      Path draft = Files.createTempFile(kylin.folder().temporary(), "token", ".json");
      TokenFile token = new TokenFile(url, authenticator.token(), ProcessHandle.current().pid());
      Files.writeString(draft, Api.tree(token).toString());
      Files.move(draft, tokenFile, StandardCopyOption.ATOMIC_MOVE);
      lifetime.await(() -> isIdle(0));
    } finally {
      Files.deleteIfExists(tokenFile);
    }
  }

  private void addRoutes(Api api) {
    api.get("/admin/server", Access.OWNER, "Gives the server's process and address")
        .answer(request -> status());
    api.post("/admin/server/join", Access.OWNER, "Says whether this server fits a command")
        .answer(JoinBody.class, (request, body) -> join(body));
    api.post("/admin/server/listen", Access.OWNER, "Opens the configured port")
        .answer(ListenBody.class, (request, body) -> listen(body));
    api.post("/admin/server/leave", Access.OWNER, "Stops a temporary server that is idle")
        .answer(request -> new ServerControl.Left(lifetime.endIfUnused(() -> isIdle(1))));
    api.post("/admin/server/stop", Access.OWNER, "Stops the server")
        .answer(
            request -> {
              lifetime.end();
              return status();
            });
  }

  // Requests are checked first, because one may submit a job just before it ends.
  private boolean isIdle(int ownRequests) {
    return protocols.requestsInProgress() <= ownRequests && kylin.jobs().isIdle();
  }

  private ServerControl.Status status() {
    long pid = ProcessHandle.current().pid();
    Protocols.Addresses open = addresses;
    return open == null
        ? new ServerControl.Status(pid, null, null, null)
        : new ServerControl.Status(pid, open.rest(), open.postgres(), open.warning());
  }

  /**
   * Says whether this server can honour a command's -D settings, and which of them a job carries.
   */
  private ServerControl.Joined join(JoinBody body) throws IOException {
    Map<String, String> wanted = Kylin.SETTINGS.checked(Api.settings(body.settings()));
    Map<String, String> forJob =
        Maps.filterKeys(
            wanted, key -> body.purpose() == Purpose.JOB && Kylin.SETTINGS.isForOneJob(key));
    Map<String, String> forServer = Maps.filterKeys(wanted, key -> !forJob.containsKey(key));
    Set<String> unmet =
        Maps.filterEntries(
                forServer,
                entry ->
                    !Kylin.SETTINGS.isInForce(kylin.settings(), entry.getKey(), entry.getValue()))
            .keySet();
    if (addresses != null && !unmet.isEmpty()) {
      throw new ConflictException(
          "A server is already running with another value of %s. Leave the -D out, or stop the server first."
              .formatted(String.join(" and ", unmet)));
    }
    if (body.password() != null && !body.password().isEmpty()) {
      kylin.users().setFirstPassword(body.password());
    }
    boolean fits = addresses != null || (unmet.isEmpty() && hasNoLeftoverSettings(body, wanted));
    return new ServerControl.Joined(
        fits, forJob, forServer, addresses != null && settingsChanged());
  }

  private boolean settingsChanged() {
    try {
      return settingsFile.hasChanged();
    } catch (IOException | InvalidInputException e) {
      // It could be read at the start, and is no reason to refuse a command now.
      return true;
    }
  }

  /** A job, or a server that stays, must not inherit what only an earlier command asked for. */
  private boolean hasNoLeftoverSettings(JoinBody body, Map<String, String> wanted)
      throws IOException {
    boolean sameVariables =
        Objects.equals(body.jvmSettings(), System.getenv("KYLIN_JVM_SETTINGS"))
            && Objects.equals(body.settingsFolder(), System.getenv("KYLIN_CONF"));
    return body.purpose() == Purpose.REQUEST
        || (sameVariables
            && wanted.keySet().containsAll(ownSettings.keySet())
            && !settingsFile.hasChanged());
  }

  private boolean isEnabled(DeclaredCube cube) {
    try {
      return kylin.cubes().get(cube.definition().name()).enabled();
    } catch (IOException damaged) {
      // Its own queries will say so.
      return false;
    }
  }

  private synchronized Listening listen(ListenBody body) throws IOException {
    if (addresses == null) {
      addresses = protocols.listen(kylin.settings());
    } else if (!body.lasting()) {
      throw new ConflictException(
          "A server is already running at %s. Stop it first.".formatted(addresses.rest()));
    }
    if (body.lasting()) {
      lifetime.makePermanent();
    }
    kylin.streams().followAll();
    for (DeclaredCube cube : kylin.catalog().cubes()) {
      if (kylin.settings().get(ServerMode.SETTING).answersQueries() && isEnabled(cube)) {
        kylin.queries().warmUp();
      }
    }
    String idleKeys = ignoredSettings.orElse(null);
    if (body.password() != null && !body.password().isEmpty()) {
      return new Listening(
          status(), idleKeys, !kylin.users().isAdminPassword(body.password()), null);
    }
    // Made only now, so that it is shown to someone who can use it, and never written to a log.
    String fresh = Secrets.random();
    String password = kylin.users().setFirstPassword(fresh) ? fresh : null;
    return new Listening(status(), idleKeys, null, new ServerControl.Generated(password));
  }
}
