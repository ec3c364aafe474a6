package io.kylinmr.query.pushdown;

import com.google.common.collect.Comparators;
import io.kylinmr.query.sql.RestrictedScan;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SafeExpressions;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;

/**
 * Hive moves conditions as it likes, and so may test one on a row before a rule has dropped it. A
 * condition that could fail there is not pushed down.
 */
final class HiddenRows {
  /** What a column would be if Hive worked it out in a table's scan. */
  private enum Origin {
    /** It cannot be, since it comes from an aggregate or a window. */
    LATER,
    SAFE,
    MAY_FAIL
  }

  private HiddenRows() {}

  static void check(RelNode query) {
    if (hasRules(query)) {
      originsOf(query);
    }
  }

  private static boolean hasRules(RelNode node) {
    return node instanceof RestrictedScan
        || node.getInputs().stream().anyMatch(HiddenRows::hasRules);
  }

  /** Any table counts, since Hive copies conditions across the keys of joins. */
  private static List<Origin> originsOf(RelNode node) {
    int width = node.getRowType().getFieldCount();
    List<Origin> inputs =
        node.getInputs().stream().flatMap(input -> originsOf(input).stream()).toList();
    RexNode condition =
        node instanceof Join join
            ? join.getCondition()
            : node instanceof Filter filter ? filter.getCondition() : null;
    if (condition != null && originOf(condition, inputs, node) == Origin.MAY_FAIL) {
      throw Template.refusal("under a rule on rows, a condition that could fail on a value");
    }
    List<Origin> origins = new ArrayList<>();
    for (int column = 0; column < width; column++) {
      if (node instanceof Project project) {
        origins.add(originOf(project.getProjects().get(column), inputs, node));
      } else if (node instanceof Aggregate groups) {
        origins.add(
            column < groups.getGroupCount()
                ? inputs.get(groups.getGroupSet().nth(column))
                : Origin.LATER);
      } else {
        // A set operation has this column in each of its inputs.
        Origin worst = inputs.isEmpty() ? Origin.SAFE : Origin.LATER;
        for (int input = column; input < inputs.size(); input += width) {
          worst = Comparators.max(worst, inputs.get(input));
        }
        origins.add(worst);
      }
    }
    return origins;
  }

  private static Origin originOf(RexNode value, List<Origin> inputs, RelNode node) {
    Origin worst =
        Rex.columnsOf(value).asList().stream()
            .map(inputs::get)
            .reduce(Origin.LATER, Comparators::max);
    if (value instanceof RexOver) {
      return Origin.LATER;
    } else if (value.isA(SqlKind.AND) && value instanceof RexCall and) {
      return and.getOperands().stream()
          .map(part -> originOf(part, inputs, node))
          .reduce(Origin.LATER, Comparators::max);
    }
    // A constant that fails may be reached by some rows only.
    boolean early = worst == Origin.SAFE || Rex.columnsOf(value).isEmpty();
    return early
            && !SafeExpressions.isSafe(SafeExpressions.withSafeConstants(value, node.getCluster()))
        ? Origin.MAY_FAIL
        : worst;
  }
}
