package io.kylinmr.query;

import static java.util.stream.Collectors.joining;

import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.sql.LogicalOptimizer;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;

/**
 * A computed column may be visible while its inputs are not. A query that names it can still read
 * them, from a snapshot or in Hive, so its errors must neither name them nor quote their values.
 */
record HiddenInputs(VisibleTables visible) {
  /** What the caller may see of a failure. {@code query} validates the statement afresh. */
  RuntimeException withheldFrom(RuntimeException failure, Supplier<RelNode> query)
      throws IOException, InterruptedException {
    if (visible.computed().stream().noneMatch(this::areIn)
        || !(Failures.explain(failure) instanceof InvalidInputException error)
        || !mayReveal(error)) {
      return failure;
    }
    String columns =
        LogicalOptimizer.computedIn(query.get(), visible).stream()
            .filter(this::areIn)
            .map(ComputedColumn::name)
            .distinct()
            .collect(joining(", "));
    if (columns.isEmpty()) {
      return failure;
    } else if (error instanceof UnanswerableException) {
      return new UnanswerableException(
          "No cube can answer this exactly. The reason concerns an input of %s that is not published, so ask an admin of the project to run the query."
              .formatted(columns));
    }
    return new InvalidQueryException(
        error instanceof InvalidQueryException known
            ? known.kind()
            : InvalidQueryException.Kind.BAD_VALUE,
        "The query failed, as on an overflow, a division by zero or a failed cast. The message may quote an input of %s that is not published, so ask an admin of the project to run the query."
            .formatted(columns),
        null);
  }

  private boolean mayReveal(InvalidInputException error) {
    return error instanceof UnanswerableException
        ? visible.redactor().reveals(String.valueOf(error.getMessage()))
        : !(error instanceof QueryLimitException);
  }

  private boolean areIn(ComputedColumn column) {
    return column.needs().stream()
        .anyMatch(
            input ->
                visible
                    .table(column.model().table(input.alias()).name())
                    .flatMap(table -> table.column(input.name()))
                    .isEmpty());
  }
}
