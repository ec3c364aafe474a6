package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.query.ResultRow;
import io.kylinmr.service.query.ResultSink;
import io.kylinmr.service.query.RunningQuery;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** Calls the service as a new protocol would. */
class QueryServiceDirectTest extends QueryServiceContract {
  @Override
  Connection connect(TestServer to, String user) throws IOException {
    Caller caller =
        new Authenticator(to.users)
            .byPassword(user, TestServer.PASSWORD, InetAddress.getLoopbackAddress(), null)
            .orElseThrow()
            .caller();
    return new Direct(to.kylin.queryService(), caller);
  }

  private record Direct(QueryService service, Caller caller) implements Connection {
    @Override
    public List<ResultRow> execute(ClientQuery query) throws Exception {
      Answer answer = new Answer();
      service.execute(caller, query, answer);
      assertThat(answer.ends).containsExactly(query.id());
      return answer.rows;
    }

    @Override
    public List<ResultColumn> describe(ClientQuery query) throws Exception {
      Answer answer = new Answer();
      service.describe(caller, query, answer);
      assertThat(answer.rows).isEmpty();
      return answer.columns;
    }

    @Override
    public List<String> runningIds() {
      return service.running(caller).stream().map(RunningQuery::id).toList();
    }

    @Override
    public void stop(String id) {
      service.stop(caller, id);
    }

    @Override
    public List<String> tables(String project) throws IOException {
      return service.tables(caller, project).stream().map(table -> table.name().name()).toList();
    }
  }

  private static final class Answer implements ResultSink {
    final List<ResultColumn> columns = new ArrayList<>();
    final List<ResultRow> rows = new ArrayList<>();
    final List<String> ends = new ArrayList<>();

    @Override
    public boolean isAbandoned() {
      return false;
    }

    @Override
    public void columns(List<ResultColumn> all) {
      columns.addAll(all);
    }

    @Override
    public void row(ResultRow row) {
      assertThat(row.columns()).isEqualTo(columns);
      assertThat(ends).isEmpty();
      rows.add(row);
    }

    @Override
    public void end(Summary summary) {
      ends.add(summary.queryId());
    }
  }
}
