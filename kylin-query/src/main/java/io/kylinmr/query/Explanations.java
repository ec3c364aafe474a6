package io.kylinmr.query;

import io.kylinmr.catalog.Redactor;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** The answers to EXPLAIN. */
final class Explanations {
  private Explanations() {}

  static QueryResult of(QueryPlan plan, Redactor redactor) {
    List<String> lines = new ArrayList<>();
    for (int number = 0; number < plan.inputs().size(); number++) {
      List<String> input = plan.inputs().get(number).explain();
      lines.add("Input %d: %s".formatted(number, input.get(0)));
      // An older segment may have a dimension that is no longer published.
      input.stream().skip(1).map(redactor::redact).forEach(lines::add);
    }
    lines.add("Then:");
    RelOptUtil.toString(plan.rel())
        .lines()
        .forEach(line -> lines.add("  " + line.replace("Logical", "")));
    return ofLines(lines, false);
  }

  static QueryResult ofLines(List<String> lines, boolean pushedDown) {
    return new QueryResult(
        List.of(ResultColumns.of("PLAN", new SqlTypes().nullable(SqlTypeName.VARCHAR), false)),
        lines.stream().map(line -> Collections.<@Nullable String>singletonList(line)).toList(),
        List.of(),
        false,
        pushedDown);
  }
}
