package io.kylinmr.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.Protocols;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Users;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** An installation with the project sales and its reader ann. Neither Hive nor HBase starts. */
final class PostgresFixture implements Closeable {
  static final String PASSWORD = "the password";

  final Kylin kylin;
  final Users users;
  final PostgresServer server;
  final int port;

  /** The time that the limits on logins see, which only a test moves. */
  final AtomicLong nanos = new AtomicLong();

  PostgresFixture(Path data, Map<String, String> more) throws IOException {
    Map<String, String> settings = new HashMap<>(more);
    settings.put(PostgresSettings.PORT.key(), "0");
    kylin = Kylin.open(data, Settings.of(settings));
    defineTable("int");
    users = new Users(kylin.metadata(), 1);
    users.setFirstPassword(PASSWORD);
    addReader("ann", PASSWORD);
    Ticker ticker =
        new Ticker() {
          @Override
          public long read() {
            return nanos.get();
          }
        };
    server = Protocols.postgres(kylin, new Authenticator(users, kylin.settings(), ticker), ticker);
    port = URI.create(server.listen(kylin.settings())).getPort();
  }

  void defineTable(String type) throws IOException {
    String table =
        """
        {"database": "DB", "name": "T", "columns": [{"name": "N", "datatype": "%s"}]}"""
            .formatted(type);
    kylin.catalog().apply(List.of(new DefinitionFile("t.json", table)), "sales", false);
  }

  void addReader(String name, String password) throws IOException {
    users.add(name, password, false);
    users.grant(name, "sales", Role.QUERY);
  }

  Connection jdbc(String user, String password, String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/SALES?%s".formatted(port, options), user, password);
  }

  RawClient connect() throws IOException {
    return new RawClient(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  RawClient logIn(String user) throws Exception {
    RawClient client = connect();
    assertThat(client.logIn(user, PASSWORD)).endsWith("Z I");
    return client;
  }

  void awaitRunning(int queries) throws InterruptedException {
    while (kylin.queryService().running(Caller.OWNER).size() != queries) {
      Thread.sleep(10);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    kylin.close();
  }
}
