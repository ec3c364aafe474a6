package io.kylinmr.service.query;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.RowSink;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes one answer on to its protocol: a large one while it is made, a small one afterwards. */
final class Delivery implements RowSink {
  private final RunningQuery query;
  private final ResultSink sink;
  private List<ResultColumn> columns = List.of();
  private List<String> tables = List.of();
  private boolean begun;
  private long rowsSent;

  Delivery(RunningQuery query, ResultSink sink) {
    this.query = query;
    this.sink = sink;
  }

  @Override
  public void tables(List<String> named) {
    tables = named;
  }

  List<String> tablesRead() {
    return tables;
  }

  @Override
  public void columns(List<ResultColumn> all) {
    begun = true;
    columns = all;
    try {
      sink.columns(all);
    } catch (IOException e) {
      throw clientLeft();
    }
  }

  @Override
  public void row(List<@Nullable String> values) {
    query.setSending(true);
    try {
      sink.row(new ResultRow(columns, values));
      rowsSent++;
    } catch (IOException e) {
      throw clientLeft();
    } finally {
      query.setSending(false);
    }
  }

  @Override
  public boolean hasBegun() {
    return begun;
  }

  long rowsSent() {
    return rowsSent;
  }

  /** The query has left the queue by now, so a slow client holds up no other query. */
  void finish(QueryResult result) throws IOException {
    Duration duration = query.age();
    if (!begun) {
      sink.columns(result.columns());
    }
    for (List<@Nullable String> row : result.rows()) {
      sink.row(new ResultRow(result.columns(), row));
    }
    sink.end(
        new ResultSink.Summary(
            query.id(), duration, result.scans(), result.approximate(), result.pushedDown()));
  }

  /** As an IOException, it would be taken for a fault of the server's storage. */
  private static ConflictException clientLeft() {
    return new ConflictException("The query was stopped, since its client took no more rows.");
  }
}
