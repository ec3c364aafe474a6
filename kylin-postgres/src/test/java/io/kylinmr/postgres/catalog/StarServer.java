package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.postgres.PostgresServer;
import io.kylinmr.postgres.PostgresSettings;
import io.kylinmr.postgres.sql.CubeSelects;
import io.kylinmr.query.testing.Warehouse;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A fact table and two lookups in the schema public, behind the real protocol on loopback. */
final class StarServer implements AutoCloseable {
  static final String PASSWORD = "the password";
  static final String TABLES =
      """
      create schema public;
      create table public.dim_date as select date '2024-01-01' + i::int as cal_dt, 2024 as year_no,
        month(date '2024-01-01' + i::int)::smallint as month_no from range(200) t(i);
      create table public.dim_seller as select i::bigint as seller_id, 'Seller ' || i as seller_name,
        (['DE', 'CN'])[1 + i % 2] as country from range(3) t(i);
      create table public.sales as select i::bigint as trans_id, date '2024-01-01' + (i * 7)::int as part_dt,
        timestamp '2024-01-01 00:10:00' + to_hours(i * 171) as sold_at, (i % 3)::bigint as seller_id,
        (['N', 'S', 'E', 'W'])[1 + i % 4] as region, (i * 1.25 + 1)::decimal(19, 4) as price, (i % 5)::int as items,
        (i * 0.25)::double as weight, i % 3 = 0 as returned from range(24) t(i)
      """;

  final Warehouse warehouse;
  final QueryService queries;
  final Users users;
  final int port;
  private final QueryQueue queue = new QueryQueue(Settings.DEFAULTS);
  private final QueryLog log;
  private final PostgresServer server;

  /** The user analyst may query the project. */
  StarServer(Path folder) throws Exception {
    warehouse = new Warehouse(folder.resolve("warehouse"));
    FileMetadataStore store = new FileMetadataStore(folder.resolve("server"));
    log = new QueryLog(store, Settings.DEFAULTS);
    LazyQueryEngine engine = new LazyQueryEngine(warehouse::engine, () -> {});
    queries = new QueryService(warehouse.catalog(), engine, queue, log, ServerMode.ALL);
    users = new Users(store, 1);
    users.setFirstPassword(PASSWORD);
    users.add("analyst", PASSWORD, false);
    users.grant("analyst", Warehouse.PROJECT, Role.QUERY);
    Settings anyPort = Settings.of(Map.of(PostgresSettings.PORT.key(), "0"));
    server =
        new PostgresServer(
            new Authenticator(users),
            warehouse.catalog(),
            new CatalogSelects(queries, new CubeSelects(queries)),
            anyPort,
            folder,
            Ticker.systemTicker());
    port = URI.create(server.listen(anyPort)).getPort();
    warehouse.sql(TABLES);
    warehouse.define(
        """
        {'name': 'star', 'fact_table': 'PUBLIC.SALES', 'lookups': [
          {'table': 'PUBLIC.DIM_DATE', 'join': {'type': 'inner', 'primary_key': ['CAL_DT'], 'foreign_key': ['PART_DT']}},
          {'table': 'PUBLIC.DIM_SELLER', 'join': {'type': 'left', 'primary_key': ['SELLER_ID'], 'foreign_key': ['SELLER_ID']}}]}
        """,
        """
        {'name': 'sales', 'model_name': 'star', 'measures': ['SUM(PRICE)', 'SUM(ITEMS)', 'SUM(TRANS_ID)'],
         'dimensions': ['TRANS_ID', 'PART_DT', 'SOLD_AT', 'SALES.SELLER_ID', 'REGION', 'PRICE', 'ITEMS', 'WEIGHT', 'RETURNED']}
        """);
  }

  /** {@code options} are as in the JDBC driver's URL. */
  Connection connect(String user, String project, String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/%s?%s".formatted(port, project, options), user, PASSWORD);
  }

  static List<String> lines(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.execute(sql) ? lines(statement.getResultSet()) : List.of();
    }
  }

  /** Each row's values between bars, as psql -At writes them, but with NULL spelled out. */
  static List<String> lines(ResultSet result) throws SQLException {
    List<String> lines = new ArrayList<>();
    while (result.next()) {
      StringJoiner line = new StringJoiner("|");
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        line.add(requireNonNullElse(result.getString(i), "NULL"));
      }
      lines.add(line.toString());
    }
    return lines;
  }

  /** The columns' names and types, and then the rows. */
  static List<String> withHeader(ResultSet result) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    StringJoiner header = new StringJoiner("|");
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      header.add(columns.getColumnLabel(i) + " " + columns.getColumnTypeName(i));
    }
    return Stream.concat(Stream.of(header.toString()), lines(result).stream()).toList();
  }

  @Override
  public void close() throws IOException, SQLException {
    server.close();
    queue.close();
    log.close();
    warehouse.close();
  }
}
