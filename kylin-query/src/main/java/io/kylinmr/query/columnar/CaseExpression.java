package io.kylinmr.query.columnar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * CASE. Each part sees only the rows that reach it, so a guard keeps errors away.
 *
 * @param columns those that it reads; its parts number them from 0
 * @param branches one for each condition, then the one for ELSE
 */
record CaseExpression(List<Integer> columns, List<Expression> conditions, List<Expression> branches)
    implements Expression {
  @Override
  public Vector evaluate(Batch batch, Run run) {
    Batch open = new Batch(batch.size(), columns.stream().map(batch::column).toList());
    int[] openRows = new int[batch.size()];
    Arrays.setAll(openRows, row -> row);
    List<Vector> results = new ArrayList<>();
    int[] places = new int[batch.size()];
    int placed = 0;
    for (int branch = 0; ; branch++) {
      int[] taken =
          branch < conditions.size() ? conditions.get(branch).rowsWhereTrue(open, run) : null;
      if (taken == null || taken.length == open.size()) {
        results.add(branches.get(branch).evaluate(open, run));
        for (int row = 0; row < open.size(); row++) {
          places[openRows[row]] = placed++;
        }
        return results.size() == 1 ? results.get(0) : Vectors.concat(results, run).select(places);
      } else if (taken.length > 0) {
        results.add(branches.get(branch).evaluate(open.select(taken), run));
        int[] others = new int[open.size() - taken.length];
        for (int row = 0, next = 0; row < open.size(); row++) {
          if (next < taken.length && taken[next] == row) {
            places[openRows[row]] = placed++;
            next++;
          } else {
            others[row - next] = row;
            openRows[row - next] = openRows[row];
          }
        }
        open = open.select(others);
      }
    }
  }
}
