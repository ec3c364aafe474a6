package io.kylinmr.hive.jdbc;

import com.google.common.base.Throwables;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.hive.jdbc.HiveStatement;
import org.apache.hive.jdbc.logs.InPlaceUpdateStream;
import org.apache.hive.service.rpc.thrift.TProgressUpdateResp;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to HiveServer2. Closing it stops whatever it still runs. */
final class ServerSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerSession.class);
  private static final String WHITELIST = "hive.security.authorization.sqlstd.confwhitelist.append";

  private final HiveServer server;
  private final Connection connection;
  private final Consumer<String> log;

  /** {@code log} gets the lines that HiveServer2 writes about each statement. */
  ServerSession(HiveServer server, Consumer<String> log) throws IOException {
    this.server = server;
    this.log = log;
    connection = server.connect();
  }

  String version() throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion();
  }

  /**
   * Names all the refused keys at once, since each visit to an administrator takes a while. A key
   * that this version of Hive lacks is passed over, unless it is one of {@code usersOwn}.
   */
  void set(Map<String, String> settings, Set<String> usersOwn) throws SQLException {
    List<String> refused = new ArrayList<>();
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      String pair = setting.getKey() + "=" + setting.getValue();
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET " + pair);
      } catch (SQLException e) {
        String reason = String.valueOf(e.getMessage());
        if (reason.contains("does not exist") && !usersOwn.contains(setting.getKey())) {
          continue;
        }
        if (!reason.contains("Cannot modify")) {
          throw e;
        }
        if (!run("SET " + setting.getKey(), 1).rows().contains(List.of(pair))) {
          refused.add(setting.getKey());
        }
      }
    }
    if (!refused.isEmpty()) {
      throw new ConflictException(
          "HiveServer2 at %s does not let us set %s. Remove any that is an override of yours. For the rest, ask its administrator to add %s to %s, and to keep them out of hive.conf.restricted.list."
              .formatted(
                  server.address(),
                  String.join(", ", refused),
                  String.join("|", refused).replace(".", "\\."),
                  WHITELIST));
    }
  }

  /** Null if the setting is unknown, or the site hides it. */
  @Nullable String valueOf(String key) throws SQLException {
    List<List<@Nullable String>> rows;
    try {
      rows = run("SET " + key, 1).rows();
    } catch (SQLException e) {
      if (isLost(e)) {
        throw e;
      }
      LOG.debug("HiveServer2 does not tell {}", key, e);
      return null;
    }
    String line = rows.isEmpty() ? "" : String.valueOf(rows.get(0).get(0));
    return line.startsWith(key + "=") ? line.substring(key.length() + 1) : null;
  }

  private static boolean isLost(SQLException failure) {
    return Throwables.getCausalChain(failure).stream().anyMatch(TException.class::isInstance);
  }

  /** The driver notices an interrupt each time that it asks for the statement's state. */
  TextResult run(String sql, int maxRows) throws SQLException {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    try (HiveStatement statement = (HiveStatement) connection.createStatement()) {
      statement.setInPlaceUpdateStream(new LogReader(statement));
      return statement.execute(sql) ? fetch(statement.getResultSet(), maxRows) : TextResult.NONE;
    }
  }

  private static TextResult fetch(ResultSet result, int maxRows) throws SQLException {
    ResultSetMetaData described = result.getMetaData();
    List<String> columns = new ArrayList<>();
    for (int column = 1; column <= described.getColumnCount(); column++) {
      columns.add(described.getColumnLabel(column));
    }
    List<List<@Nullable String>> rows = new ArrayList<>();
    while (rows.size() < maxRows && result.next()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      List<@Nullable String> row = new ArrayList<>();
      for (int column = 1; column <= columns.size(); column++) {
        row.add(asHivePrints(result.getString(column), described.getColumnType(column)));
      }
      rows.add(row);
    }
    return new TextResult(columns, rows, rows.size() == maxRows && result.next());
  }

  private static @Nullable String asHivePrints(@Nullable String value, int type) {
    if (value == null) {
      return null;
    }
    return switch (type) {
      case Types.TIMESTAMP -> value.replaceFirst("\\.0$", "");
      case Types.DECIMAL -> new BigDecimal(value).toPlainString();
      default -> value;
    };
  }

  /** Returns a lost connection or job, which can be retried. Throws a refusal as bad input. */
  IOException explain(SQLException failure) throws IOException {
    if (isLost(failure)) {
      return new IOException(
          "The connection to HiveServer2 at %s broke (%s). Check that it is running."
              .formatted(server.address(), HiveErrors.rootMessage(failure)),
          failure);
    }
    String message =
        String.valueOf(failure.getMessage())
            .replaceFirst("^Error while \\w+ statement: ", "")
            .replaceFirst("; Query ID: .*", "");
    if (message.matches("(?s).*return code -?\\d+ from [\\w.]+(MapRed|Tez|Local)Task.*")) {
      return HiveErrors.jobFailure(Application.gist(message));
    }
    throw HiveErrors.refusal(new SQLException(message, failure));
  }

  /** A failure here must not hide what the statement did. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.warn("Cannot close a session of HiveServer2", e);
    }
  }

  /** The driver calls it each time that it has asked for the statement's state. */
  private final class LogReader implements InPlaceUpdateStream {
    private static final int MAX_LINES = 10_000;

    private final HiveStatement statement;
    private final EventNotifier notifier = new EventNotifier();
    private boolean hasLog = true;

    LogReader(HiveStatement statement) {
      this.statement = statement;
    }

    @Override
    public void update(@Nullable TProgressUpdateResp progress) {
      try {
        if (hasLog) {
          statement.getQueryLog(true, MAX_LINES).forEach(log);
        }
      } catch (SQLException e) {
        hasLog = false;
        LOG.debug("HiveServer2 keeps no log of this statement", e);
      }
    }

    @Override
    public EventNotifier getEventNotifier() {
      return notifier;
    }
  }
}
