package io.kylinmr.query;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QuerySettings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;

/**
 * The rows of an answer that the client asked for, within the server's limit.
 *
 * @param wanted the most rows to return after the skipped ones
 */
record ResultPage(int skipped, long wanted, int limit) {
  static ResultPage of(QueryRequest request, RelNode query, Settings settings) {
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
        settings.get(QuerySettings.MAX_RETURN_ROWS));
  }

  /** Enough rows to fill the page, or to know that the limit is passed. */
  int rowsToRead() {
    return Ints.saturatedCast(skipped + Math.min(wanted, limit + 1L));
  }

  <T> List<T> take(Iterator<T> rows) {
    Iterators.advance(rows, skipped);
    List<T> taken = new ArrayList<>();
    while (taken.size() < wanted && rows.hasNext()) {
      if (taken.size() == limit) {
        throw new QueryLimitException(
            "The answer has more than %d rows. Add a LIMIT, narrow the query, or raise %s."
                .formatted(limit, QuerySettings.MAX_RETURN_ROWS.key()));
      }
      taken.add(rows.next());
    }
    return taken;
  }
}
