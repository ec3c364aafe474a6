package io.kylinmr.query.plan;

import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;

/** How many of its largest sums a query wants, which is what a TOP_N measure can answer. */
record TopNLimit(long count, boolean nullsFirst) {
  static final TopNLimit NONE = new TopNLimit(0, false);

  /**
   * Of ORDER BY SUM(x) DESC LIMIT n, directly over an aggregate with no other call; otherwise NONE.
   */
  static TopNLimit of(Sort sort) {
    List<RelFieldCollation> order = sort.getCollation().getFieldCollations();
    if (order.isEmpty()
        || !order.get(0).getDirection().isDescending()
        || !(sort.fetch instanceof RexLiteral fetch)) {
      return NONE;
    }
    int column = order.get(0).getFieldIndex();
    RelNode input = sort.getInput();
    if (input instanceof Project project
        && !project.containsOver()
        && project.getProjects().get(column) instanceof RexInputRef ref) {
      column = ref.getIndex();
      input = project.getInput();
    }
    boolean bySum =
        input instanceof Aggregate aggregate
            && Aggregate.isSimple(aggregate)
            && column == aggregate.getGroupCount()
            && aggregate.getAggCallList().size() == 1
            && aggregate.getAggCallList().get(0).getAggregation().getKind() == SqlKind.SUM
            && !aggregate.getAggCallList().get(0).isDistinct()
            && !aggregate.getAggCallList().get(0).hasFilter();
    return bySum
        ? new TopNLimit(
            (long) RexLiteral.intValue(fetch)
                + (sort.offset == null ? 0 : RexLiteral.intValue(sort.offset)),
            order.get(0).nullDirection != RelFieldCollation.NullDirection.LAST)
        : NONE;
  }
}
