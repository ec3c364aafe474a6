package io.kylinmr.postgres;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.postgres.session.Backend;
import io.kylinmr.postgres.session.Quota;
import io.kylinmr.postgres.session.Shared;
import io.kylinmr.postgres.sql.Refusals;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.Wire;
import io.kylinmr.service.ProtocolServer;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Https;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for PostgreSQL's clients, and takes each from its first message to its session. */
public final class PostgresServer implements ProtocolServer {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresServer.class);
  private static final int WATCH_MILLIS = 500;

  /** The sessions together may hold this part of the heap. */
  private static final int HEAP_DIVISOR = 16;

  private final Catalog catalog;
  private final Shared shared;
  private final Duration idle;
  private final Connections connections;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("postgres-%d").setDaemon(true).build());
  private volatile @Nullable ServerSocket listener;
  private volatile @Nullable SSLContext tls;

  /** {@code scratch} is a folder for the rows that wait for their clients. */
  public PostgresServer(
      Authenticator authenticator,
      Catalog catalog,
      Selects selects,
      Settings settings,
      Path scratch,
      Ticker ticker) {
    this.catalog = catalog;
    Quota memory = new Quota(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);
    Quota disk = new Quota((long) settings.get(PostgresSettings.SPOOL_MB) << 20);
    shared = new Shared(selects, authenticator, threads, memory, disk, scratch);
    idle = Duration.ofSeconds(settings.get(PostgresSettings.IDLE_SECONDS));
    connections = new Connections(settings.get(PostgresSettings.MAX_CONNECTIONS), ticker);
  }

  /**
   * @throws ConflictException if the port cannot be opened
   */
  @Override
  public String listen(Settings settings) throws IOException {
    String address = settings.get(ServerSettings.ADDRESS);
    int port = PostgresSettings.portOf(settings).orElseThrow();
    tls = Https.contextOf(settings).orElse(null);
    ServerSocket socket = new ServerSocket();
    try {
      socket.setSoTimeout(WATCH_MILLIS);
      socket.bind(new InetSocketAddress(address, port), Connections.MAX_LOGGING_IN);
    } catch (IOException e) {
      socket.close();
      throw new ConflictException(
          "Cannot listen for PostgreSQL's clients on %s:%s (%s). Stop what is using it, or set %s."
              .formatted(address, port, e.getMessage(), PostgresSettings.PORT.key()));
    }
    listener = socket;
    threads.execute(() -> accept(socket));
    return "postgresql://" + HostAndPort.fromParts(address, socket.getLocalPort());
  }

  /** Where it listens, if it does. */
  public Optional<InetSocketAddress> address() {
    return Optional.ofNullable(listener)
        .filter(socket -> !socket.isClosed())
        .map(socket -> (InetSocketAddress) socket.getLocalSocketAddress());
  }

  /** Gives the port back, so that it can be opened again. */
  public void stopListening() throws IOException {
    ServerSocket socket = listener;
    if (socket != null) {
      socket.close();
    }
  }

  @Override
  public int requestsInProgress() {
    return connections.busy();
  }

  @Override
  public void close() throws IOException {
    stopListening();
    connections.close();
    threads.shutdown();
  }

  private void accept(ServerSocket socket) {
    while (!socket.isClosed()) {
      try {
        connections.closeLate();
        take(socket.accept());
      } catch (SocketTimeoutException nobodyCame) {
        // Time to look for late connections again.
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        if (!socket.isClosed()) {
          // Such as too many open files, which would otherwise fill the log at once.
          LOG.warn("A connection could not be accepted: {}", e.toString());
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(WATCH_MILLIS));
        }
      }
    }
  }

  void take(Socket socket) throws IOException {
    Wire wire = new Wire(socket, idle);
    int id = connections.arrive(wire);
    threads.execute(
        () -> {
          try {
            serve(id, wire);
          } catch (IOException e) {
            LOG.debug("The connection from {} has ended", wire.client(), e);
          } finally {
            connections.leave(id, wire);
          }
        });
  }

  private void serve(int id, Wire wire) throws IOException {
    PgException reason;
    try {
      Startup startup = Startup.read(wire, tls);
      if (startup instanceof Startup.Cancel cancel) {
        connections.cancel(cancel);
      } else {
        open(id, wire, (Startup.Connect) startup).serve();
      }
      return;
    } catch (SocketTimeoutException e) {
      reason =
          SqlState.IDLE_SESSION_TIMEOUT.error(
              "The connection was idle for %d s. Connect again, or raise %s.",
              idle.toSeconds(), PostgresSettings.IDLE_SECONDS.key());
    } catch (UserException e) {
      reason = Refusals.of(e);
    } catch (SocketException | EOFException | SSLException clientHasGone) {
      throw clientHasGone;
    } catch (IOException | RuntimeException e) {
      // Its client may be a stranger.
      LOG.error("The connection from {} failed", wire.client(), e);
      reason = SqlState.INTERNAL_ERROR.error("The server has failed. Its log has the details.");
    }
    wire.out().report("FATAL", reason.state(), String.valueOf(reason.getMessage()), 0);
    wire.flush();
  }

  private Backend open(int id, Wire wire, Startup.Connect request) throws IOException {
    if (tls != null && !wire.isPrivate()) {
      throw SqlState.INVALID_AUTHORIZATION_SPECIFICATION.error(
          "This server takes only encrypted connections. Set sslmode=require.");
    }
    Authenticator.Proof proof = new Login(shared.authenticator(), wire).as(request.user());
    Caller caller = proof.caller();
    Session session =
        new Session(
            caller, projectOf(caller, request.database()), request.settings(caller.name()), id);
    Backend backend = new Backend(shared, wire, proof, session);
    int secret = connections.admit(id, wire, backend);
    wire.out().begin('K').int32(id).int32(secret).end();
    return backend;
  }

  private String projectOf(Caller caller, String database) throws IOException {
    List<String> visible = catalog.projects().stream().filter(caller::sees).toList();
    return visible.stream()
        .filter(database::equalsIgnoreCase)
        .findAny()
        .orElseThrow(
            () ->
                SqlState.INVALID_CATALOG_NAME.error(
                    "There is no project '%s' that %s may see. %s",
                    database,
                    caller.name(),
                    visible.isEmpty()
                        ? "Ask a server admin for a role."
                        : "As the database, name one of: " + String.join(", ", visible) + "."));
  }
}
