package io.kylinmr.trial.database;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A new server of Debian's, on a free port of loopback. Tables go into shop, which is a schema in
 * PostgreSQL and a database in MariaDB. {@link #admin} may do anything, and {@link #READER} may
 * only read.
 */
public final class TrialDatabase implements AutoCloseable {
  public static final String READER = "reader";
  private static final String ADMIN = "owner";
  private static final Duration START_LIMIT = Duration.ofSeconds(60);

  /** The servers that it can start. */
  public enum Kind {
    POSTGRES,
    MARIADB
  }

  private final Kind kind;
  private final Path folder = Files.createTempDirectory("kylin-trial-database");
  private final String password = "pw" + UUID.randomUUID().toString().replace("-", "");
  private final int port;
  private final Process server;

  public TrialDatabase(Kind kind) throws IOException, InterruptedException, SQLException {
    this.kind = kind;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Files.writeString(passwordFile(), password + "\n");
    server = kind == Kind.POSTGRES ? startPostgres() : startMariaDb();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    awaitLogin();
  }

  private Process startPostgres() throws IOException, InterruptedException {
    String[] versions =
        new File("/usr/lib/postgresql")
            .list((parent, name) -> new File(parent, name + "/bin/initdb").exists());
    checkState(versions != null && versions.length > 0, "Install Debian's package postgresql.");
    String bin = "/usr/lib/postgresql/" + Collections.max(List.of(versions)) + "/bin/";
    List<String> asUser = List.of();
    if (isRoot()) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
      asUser = List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups");
    }
    finish(
        start(
            asUser,
            bin + "initdb",
            "-Ddata",
            "-U" + ADMIN,
            "--pwfile=password",
            "-Ascram-sha-256",
            "-EUTF8",
            "--locale=C",
            "--no-sync"));
    return start(
        asUser,
        bin + "postgres",
        "-Ddata",
        "-h127.0.0.1",
        "-p" + port,
        "-cunix_socket_directories=",
        "-F");
  }

  private Process startMariaDb() throws IOException, InterruptedException {
    checkState(
        new File("/usr/sbin/mariadbd").exists(), "Install Debian's package mariadb-server-core.");
    String data = "--datadir=" + folder.resolve("data");
    String user = "--user=" + System.getProperty("user.name");
    String log = "--innodb-log-file-size=16M";
    finish(
        start(
            List.of(),
            "mariadb-install-db",
            "--no-defaults",
            data,
            log,
            user,
            "--skip-test-db",
            "--skip-name-resolve",
            "--innodb-flush-method=nosync"));
    Path first =
        Files.writeString(
            folder.resolve("first.sql"),
            "CREATE DATABASE shop CHARACTER SET utf8mb4;%nGRANT ALL ON *.* TO %s@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;%n"
                .formatted(ADMIN, password));
    return start(
        List.of(),
        "/usr/sbin/mariadbd",
        "--no-defaults",
        data,
        log,
        user,
        "--bind-address=127.0.0.1",
        "--port=" + port,
        "--socket=" + folder.resolve("socket"),
        "--skip-name-resolve",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-flush-method=nosync",
        "--init-file=" + first);
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  private Process start(List<String> prefix, String... command) throws IOException {
    return new ProcessBuilder(Stream.concat(prefix.stream(), Stream.of(command)).toList())
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private void finish(Process setUp) throws IOException, InterruptedException {
    checkState(
        setUp.waitFor() == 0,
        "The database was not set up:%n%s".formatted(Files.readString(folder.resolve("log"))));
  }

  private void awaitLogin() throws IOException, InterruptedException, SQLException {
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (true) {
      try {
        admin().close();
        break;
      } catch (SQLException e) {
        if (!server.isAlive() || Instant.now().isAfter(deadline)) {
          throw new IOException(
              "The database did not start:\n" + Files.readString(folder.resolve("log")), e);
        }
        Thread.sleep(50);
      }
    }
    if (kind == Kind.POSTGRES) {
      execute(
          "CREATE SCHEMA shop",
          "ALTER DATABASE postgres SET search_path = shop",
          "CREATE USER %s PASSWORD '%s' IN ROLE pg_read_all_data".formatted(READER, password));
    } else {
      execute(
          "GRANT SELECT ON shop.* TO %s@'127.0.0.1' IDENTIFIED BY '%s'"
              .formatted(READER, password));
    }
  }

  public String url() {
    return (kind == Kind.POSTGRES
            ? "jdbc:postgresql://127.0.0.1:%d/postgres"
            : "jdbc:mariadb://127.0.0.1:%d/shop")
        .formatted(port);
  }

  /** Both users have it. */
  public String password() {
    return password;
  }

  public Path passwordFile() {
    return folder.resolve("password");
  }

  /** Those with which a server reads it. */
  public Map<String, String> settings() {
    return Map.of(
        "kylin.source.jdbc.connection-url", url(),
        "kylin.source.jdbc.user", READER,
        "kylin.source.jdbc.password-file", passwordFile().toString());
  }

  public Path driverJar() throws SQLException {
    return Path.of(
        URI.create(
            DriverManager.getDriver(url())
                .getClass()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
  }

  public Connection admin() throws SQLException {
    return DriverManager.getConnection(url(), ADMIN, password);
  }

  /** Runs statements in one session, each in a transaction of its own. */
  public void execute(String... statements) throws SQLException {
    try (Connection connection = admin();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Stops the server, and deletes its files. So does the end of this process. */
  @Override
  public synchronized void close() {
    if (!Files.exists(folder)) {
      return;
    }
    List<ProcessHandle> workers = server.descendants().toList();
    server.destroy();
    // PostgreSQL waits for its clients to leave.
    workers.forEach(ProcessHandle::destroy);
    server
        .onExit()
        .completeOnTimeout(server, 10, TimeUnit.SECONDS)
        .join()
        .destroyForcibly()
        .onExit()
        .join();
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
