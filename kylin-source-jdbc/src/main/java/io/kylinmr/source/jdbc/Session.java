package io.kylinmr.source.jdbc;

import com.google.common.base.Strings;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One connection, for the thread that opened it. An interrupt of that thread ends it. */
final class Session implements Closeable {
  private static final long WATCH_MILLIS = 200;

  /** Work whose failures {@link #run} words. */
  @FunctionalInterface
  interface Work<T> {
    T run() throws SQLException, IOException, InterruptedException;
  }

  private final Login login;
  private final Connection connection;
  private final Dialect dialect;
  private final Thread owner = Thread.currentThread();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Statement running;

  Session(Login login) throws IOException {
    this.login = login;
    connection = login.connect();
    try {
      limitSilence();
      dialect = dialectOf(connection.getMetaData());
      dialect.prepare(connection);
    } catch (SQLException e) {
      abort();
      throw login.failure("Cannot begin a transaction in the database", e, "Check its log.");
    }
    Thread watcher = new Thread(this::watch, "database-watch");
    watcher.setDaemon(true);
    watcher.start();
  }

  private static Dialect dialectOf(DatabaseMetaData database) throws SQLException {
    String product = database.getDatabaseProductName();
    if (product.equals("PostgreSQL") && database.getDatabaseMajorVersion() >= 10) {
      return new PostgresDialect(database);
    }
    return product.matches("MySQL|MariaDB") ? new MySqlDialect(database) : new Dialect(database);
  }

  private void limitSilence() throws SQLException {
    try {
      connection.setNetworkTimeout(Runnable::run, login.timeoutSeconds() * 1000);
    } catch (SQLFeatureNotSupportedException e) {
      LoggerFactory.getLogger(Session.class).debug("The database's driver has no timeout");
    }
  }

  /** No driver heeds an interrupt while it waits for the database. */
  private void watch() {
    while (!Uninterruptibles.awaitUninterruptibly(closed, WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
      if (owner.isInterrupted()) {
        Statement statement = running;
        if (statement != null) {
          quietly(statement::cancel);
        }
        abort();
      }
    }
  }

  Login login() {
    return login;
  }

  Dialect dialect() {
    return dialect;
  }

  Connection connection() {
    return connection;
  }

  <T> T run(String subject, Work<T> work) throws IOException, InterruptedException {
    try {
      return work.run();
    } catch (SQLException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      throw login.failure(
          subject, e, "Check the database and this user's rights there, and try again.");
    }
  }

  void execute(String... statements) throws SQLException {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        running = statement;
        statement.execute(sql);
      }
    }
  }

  /** A short answer, with an empty text for NULL. */
  List<List<String>> rows(String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      running = statement;
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      return texts(statement.executeQuery());
    }
  }

  String value(String sql, String... parameters) throws SQLException {
    return rows(sql, parameters).get(0).get(0);
  }

  /** Closes the result. */
  static List<List<String>> texts(ResultSet result) throws SQLException {
    try (result) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(Strings.nullToEmpty(result.getString(column)));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** Rows that come a part at a time. The caller reads them all, or closes this session. */
  ResultSet stream(String sql, long limit) throws SQLException {
    Statement statement = connection.createStatement();
    running = statement;
    statement.setFetchSize(dialect.fetchSize());
    statement.setMaxRows(limit < Integer.MAX_VALUE ? (int) limit : 0);
    return statement.executeQuery(sql);
  }

  /** Closing in good order could first read all the rest of an answer. */
  void abort() {
    closed.countDown();
    quietly(() -> connection.abort(Runnable::run));
  }

  @Override
  public void close() {
    closed.countDown();
    quietly(connection::rollback);
    quietly(connection);
  }

  /** Nothing was written, so nothing is lost if the end of a connection fails. */
  private static void quietly(AutoCloseable ending) {
    try {
      ending.close();
    } catch (Exception e) {
      LoggerFactory.getLogger(Session.class).debug("A connection ended with {}", e.getClass());
    }
  }
}
