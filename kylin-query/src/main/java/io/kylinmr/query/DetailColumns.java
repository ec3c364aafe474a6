package io.kylinmr.query;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.query.api.Detail;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.scan.RowsInput;
import io.kylinmr.query.sql.DetailQuery;
import io.kylinmr.query.sql.DetailQuery.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Chooses the columns of a row's detail. Only the planner knows which ones a cube can give through
 * the query's joins, subqueries and rules, so it is asked.
 *
 * @param planner plans SQL on some cubes
 */
record DetailColumns(
    DetailQuery query,
    List<DeclaredCube> cubes,
    BiFunction<String, List<DeclaredCube>, QueryPlan> planner) {

  Detail choose(boolean pushDown) {
    List<Column> all = query.columns();
    if (plan(all, cubes).isPresent()) {
      return new Detail(query.selecting(all), List.of(), true);
    }
    // Any other cube would give just its dimensions, and might crowd out one that has the rows.
    List<DeclaredCube> keepers =
        cubes.stream().filter(cube -> !cube.definition().rowColumns().isEmpty()).toList();
    List<Column> kept = keepers.isEmpty() ? List.of() : widened(List.of(), all, keepers);
    if (kept.isEmpty()
        || plan(kept, keepers).orElseThrow().inputs().stream()
            .noneMatch(RowsInput.class::isInstance)) {
      return new Detail(query.selecting(all), List.of(), pushDown);
    }
    List<String> leftOut =
        all.stream().filter(column -> !kept.contains(column)).map(Column::label).toList();
    return new Detail(query.selecting(kept), leftOut, true);
  }

  /** Adds as many of {@code more} as can be answered, trying them by halves. */
  private List<Column> widened(List<Column> known, List<Column> more, List<DeclaredCube> on) {
    List<Column> both = Stream.concat(known.stream(), more.stream()).toList();
    if (plan(both, on).isPresent()) {
      return both;
    }
    int half = more.size() / 2;
    return half == 0
        ? known
        : widened(widened(known, more.subList(0, half), on), more.subList(half, more.size()), on);
  }

  private Optional<QueryPlan> plan(List<Column> columns, List<DeclaredCube> on) {
    try {
      return Optional.of(planner.apply(query.selecting(columns), on));
    } catch (UnanswerableException refused) {
      return Optional.empty();
    }
  }
}
