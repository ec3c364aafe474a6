package io.kylinmr.query;

import com.google.common.base.Throwables;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.pushdown.HiveQuery;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.spi.source.SourceQueries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Has the source answer a query that no cube can. */
record PushDown(SourceQueries source) {
  /** Hive may have a table of the same name as another source's, but with other rows. */
  static boolean canRun(RelNode query) {
    return HiveQuery.tablesOf(query).stream().allMatch(Table::isInHive);
  }

  static QueryResult explain(RelNode query, UnanswerableException why, Redactor redactor) {
    Stream<String> reason = Stream.of(String.valueOf(why.getMessage()), "So Hive runs:");
    String text = HiveQuery.of(query, Map.of());
    Stream<String> sql =
        redactor.hidesRows()
            ? Stream.of("The query, under the rules that limit your rows.")
            : text.lines();
    return ResultColumns.explanation(
        Stream.concat(reason, sql).map(redactor::redact).toList(), true);
  }

  /** {@code named} has the columns as the query names them. */
  QueryResult run(
      RelNode query, RelDataType named, ResultPage page, QueryBudget budget, Redactor redactor)
      throws IOException, InterruptedException {
    Map<Table, Map<String, String>> conversions = new HashMap<>();
    for (Table table : HiveQuery.tablesOf(query)) {
      conversions.put(table, source.conversions(table));
    }
    String sql = HiveQuery.of(query, conversions);
    List<ResultColumn> columns = ResultColumns.of(named, column -> false);
    List<List<@Nullable String>> rows = inSource(sql, query.getRowType(), page, budget, redactor);
    budget.reserve(QueryBudget.sizeOf(rows));
    return new QueryResult(
        columns, page.take(rows.iterator(), () -> columns, budget), List.of(), false, true);
  }

  /** Runs on a thread of its own, which is the only way to give Hive a deadline. */
  private List<List<@Nullable String>> inSource(
      String sql, RelDataType rowType, ResultPage page, QueryBudget budget, Redactor redactor)
      throws IOException, InterruptedException {
    try {
      return budget.await(
          "push-down",
          () ->
              source.run(sql, page.rowsToRead()).stream()
                  .map(row -> HiveQuery.row(row, rowType))
                  .toList());
    } catch (ExecutionException e) {
      if (String.valueOf(e.getMessage()).contains("ASSERT_TRUE()")) {
        throw new InvalidInputException(
            "The query failed on a value in Hive: an overflow, a division by zero, a failed cast, an argument outside its function's domain, a subquery with several rows, or a repeated key in a lookup that a computed column reads. Guard against it with CASE, cast to a wider type, or mend the lookup.",
            e);
      }
      if (redactor.hidesRows() && !(e.getCause() instanceof QueryLimitException)) {
        throw new InvalidInputException(
            "Hive could not run the query. Its message may quote a row that a rule hides from you, so ask an admin of the project to run it.");
      }
      if (Throwables.getCausalChain(e).stream()
          .anyMatch(cause -> redactor.reveals(String.valueOf(cause.getMessage())))) {
        throw new InvalidInputException("Hive could not run the query. " + Redactor.WITHHELD);
      }
      throw Failures.explain(
          e.getCause() instanceof IOException unread ? new UncheckedIOException(unread) : e);
    }
  }
}
