package io.kylinmr.service.query;

import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Receives one answer, on the thread that sent the query: its columns, each row, and then its end.
 * Nothing is handed over until the query has ended or has about a megabyte of text. If it fails
 * after that, there is no end, and the protocol must make sure that its client sees a failure.
 *
 * <p>A call that waits for the client must give up when its thread is interrupted, as it is at the
 * query's deadline.
 */
public interface ResultSink {
  /**
   * How an answer came about. The other components are those of {@link QueryResult}.
   *
   * @param duration from the query's arrival until its rows were ready
   */
  record Summary(
      String queryId,
      Duration duration,
      List<QueryResult.Scan> scans,
      boolean approximate,
      boolean pushedDown) {}

  /**
   * Whether the client has gone, which stops the query. Another thread asks this a few times a
   * second until the query has ended, so it must not block.
   */
  boolean isAbandoned();

  void columns(List<ResultColumn> columns) throws IOException;

  void row(ResultRow row) throws IOException;

  void end(Summary summary) throws IOException;
}
