package io.kylinmr.rest;

import com.google.common.base.Ascii;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.ResultRow;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** Calls the service through PostgreSQL's JDBC driver. */
class QueryServicePostgresTest extends QueryServiceContract {
  @Override
  Connection connect(TestServer to, String user) throws IOException {
    return new Driver(to, user, new QueryServiceRestTest().connect(to, user));
  }

  /** The protocol has no list of the queries in progress, but REST's has its queries too. */
  private record Driver(TestServer server, String user, Connection rest) implements Connection {
    private interface Call<T> {
      T on(java.sql.Connection connection) throws SQLException;
    }

    @Override
    public List<ResultRow> execute(ClientQuery query) throws Exception {
      String page = query.limit() == 0 ? "" : " limit ? offset ?";
      List<Object> values = new ArrayList<>(query.parameters());
      values.addAll(page.isEmpty() ? List.of() : List.of(query.limit(), query.offset()));
      return call(
          query.project(),
          connection -> {
            PreparedStatement statement = connection.prepareStatement(query.sql() + page);
            for (int i = 0; i < values.size(); i++) {
              statement.setObject(i + 1, values.get(i));
            }
            ResultSet result = statement.executeQuery();
            List<ResultColumn> columns = columnsOf(result.getMetaData());
            List<ResultRow> rows = new ArrayList<>();
            while (result.next()) {
              List<String> texts = new ArrayList<>();
              for (int i = 1; i <= columns.size(); i++) {
                Object value = result.getObject(i);
                texts.add(value instanceof Boolean ? value.toString() : result.getString(i));
              }
              rows.add(new ResultRow(columns, texts));
            }
            return rows;
          });
    }

    @Override
    public List<ResultColumn> describe(ClientQuery query) throws Exception {
      return call(
          query.project(),
          connection -> columnsOf(connection.prepareStatement(query.sql()).getMetaData()));
    }

    @Override
    public List<String> runningIds() throws Exception {
      return rest.runningIds().stream().map(id -> id.replaceAll("postgres-\\d+", "id")).toList();
    }

    @Override
    public void stop(String id) throws Exception {
      rest.stop(new QueryServiceRestTest().connect(server, Caller.NAME).runningIds().get(0));
    }

    @Override
    public List<String> tables(String project) throws Exception {
      return call(
          project,
          connection -> {
            ResultSet tables =
                connection.getMetaData().getTables(null, null, "%", new String[] {"TABLE"});
            List<String> names = new ArrayList<>();
            while (tables.next()) {
              names.add(Ascii.toUpperCase(tables.getString("TABLE_NAME")));
            }
            return names;
          });
    }

    /** A user without a role cannot connect at all, and so has one until the connection is open. */
    private <T> T call(String project, Call<T> call) throws Exception {
      boolean outsider = user.equals("outsider");
      if (!server.kylin.catalog().projects().contains(project)) {
        server.kylin.catalog().apply(TwoProjects.definitions(project), project, false);
      }
      if (outsider) {
        server.users.grant(user, project, Role.QUERY);
      }
      try (java.sql.Connection connection = server.postgres(user, project, "")) {
        if (outsider) {
          server.users.revoke(user, project);
        }
        return call.on(connection);
      } catch (SQLException e) {
        String message = e.getMessage().replaceFirst("^ERROR: ", "");
        throw switch (e.getSQLState()) {
          case "3D000" -> new NotFoundException(message);
          case "57014", "57P03" -> new ConflictException(message);
          case "42601", "42P01", "42000", "0A000" -> new InvalidInputException(message);
          default -> e;
        };
      }
    }

    private static List<ResultColumn> columnsOf(ResultSetMetaData all) throws SQLException {
      List<ResultColumn> columns = new ArrayList<>();
      for (int i = 1; i <= all.getColumnCount(); i++) {
        JDBCType type =
            switch (all.getColumnType(i)) {
              case Types.BIT -> JDBCType.BOOLEAN;
              case Types.NUMERIC -> JDBCType.DECIMAL;
              default -> JDBCType.valueOf(all.getColumnType(i));
            };
        columns.add(
            new ResultColumn(Ascii.toUpperCase(all.getColumnLabel(i)), type, 0, 0, true, false));
      }
      return columns;
    }
  }
}
