package io.kylinmr.query;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.RowSink;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.CubeScan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an answer that the client asked for, within the server's limit.
 *
 * @param wanted the most rows to return after the skipped ones
 * @param sink takes the answer if it is large; null if it is wanted in one piece
 * @param provisional whether the rows may yet be taken back, so that none can be sent early
 */
record ResultPage(
    int skipped, long wanted, int limit, @Nullable RowSink sink, boolean provisional) {
  /** An answer is held back until it is this long, so that most failures come before any row. */
  private static final long HELD_CHARACTERS = 1_000_000;

  ResultPage(int skipped, long wanted, int limit) {
    this(skipped, wanted, limit, null, false);
  }

  static ResultPage of(
      QueryRequest request, RelNode query, Settings settings, @Nullable RowSink sink) {
    RelNode top = query instanceof Project ? query.getInput(0) : query;
    boolean ownLimit = top instanceof Sort sort && sort.fetch != null;
    boolean ownOffset = top instanceof Sort sort && sort.offset != null;
    long wanted =
        IntStream.of(ownLimit ? 0 : request.limit(), request.maxRows())
            .filter(rows -> rows > 0)
            .asLongStream()
            .min()
            .orElse(Long.MAX_VALUE);
    return new ResultPage(
        ownLimit || ownOffset ? 0 : Math.max(0, request.offset()),
        wanted,
        settings.get(QuerySettings.MAX_RETURN_ROWS),
        sink,
        false);
  }

  /** The lists of a TOP_N are known to prove an answer only when all are read. */
  ResultPage forPlan(QueryPlan plan) {
    boolean topLists =
        plan.inputs().stream()
            .anyMatch(
                input ->
                    input instanceof CubeInput cube
                        && cube.scan().rows() == CubeScan.Rows.TOP_ENTRIES);
    return new ResultPage(skipped, wanted, limit, sink, topLists);
  }

  /** Enough rows to fill the page, or to know that the limit is passed. */
  int rowsToRead() {
    return Ints.saturatedCast(skipped + Math.min(wanted, limit + 1L));
  }

  /** Reads the page, and returns its rows; none, if they went to the sink. */
  List<List<@Nullable String>> take(
      Iterator<List<@Nullable String>> rows,
      Supplier<List<ResultColumn>> columns,
      QueryBudget budget) {
    Iterators.advance(rows, skipped);
    Iterator<List<@Nullable String>> page = withinLimit(rows, budget);
    List<List<@Nullable String>> held = new ArrayList<>();
    long characters = 0;
    while ((sink == null || provisional || characters < HELD_CHARACTERS) && page.hasNext()) {
      List<@Nullable String> row = page.next();
      budget.reserve(QueryBudget.sizeOf(row));
      held.add(row);
      for (String value : row) {
        // With its quotes and a comma.
        characters += 3 + (value == null ? 0 : value.length());
      }
    }
    if (sink == null || characters < HELD_CHARACTERS) {
      return held;
    }
    try {
      sink.columns(columns.get());
      for (var all = Iterators.concat(held.iterator(), page); all.hasNext(); ) {
        sink.row(all.next());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return List.of();
  }

  private <T> Iterator<T> withinLimit(Iterator<T> rows, QueryBudget budget) {
    return new AbstractIterator<>() {
      private long taken;

      @Override
      protected @Nullable T computeNext() {
        budget.countRow();
        if (taken == wanted || !rows.hasNext()) {
          return endOfData();
        } else if (taken++ == limit) {
          throw new QueryLimitException(
              "The answer has more than %d rows. Add a LIMIT, narrow the query, or raise %s."
                  .formatted(limit, QuerySettings.MAX_RETURN_ROWS.key()));
        }
        return rows.next();
      }
    };
  }
}
