package io.kylinmr.query.scan;

import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeScan.Condition;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SafeExpressions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * What an OR across columns says of each kept column and of each lookup alone. Those are far
 * quicker to test, and leave the OR only a few rows.
 */
final class ImpliedConditions {
  private ImpliedConditions() {}

  /** None of them can fail on a value. */
  static List<Condition> of(Condition whole, Rex rex, Expressions constants) {
    Map<Object, List<Integer>> byOwner = new LinkedHashMap<>();
    for (int input = 0; input < whole.inputs().size(); input++) {
      Field field = whole.inputs().get(input);
      Object owner =
          field.source() instanceof ColumnSource.Lookup lookup ? lookup.join() : field.source();
      if (field.type().getSqlTypeName() != SqlTypeName.TIMESTAMP) {
        byOwner.computeIfAbsent(owner, same -> new ArrayList<>()).add(input);
      }
    }
    List<Condition> implied = new ArrayList<>();
    for (List<Integer> own : byOwner.values()) {
      if (!whole.expression().isA(SqlKind.OR) || own.size() == whole.inputs().size()) {
        break;
      }
      constants.checkBudget();
      List<List<RexNode>> branches =
          RelOptUtil.disjunctions(whole.expression()).stream()
              .map(branch -> partsOf(branch, own))
              .toList();
      if (branches.stream().noneMatch(List::isEmpty)) {
        RexNode test = Rex.renumber(rex.or(branches.stream().map(rex::and).toList()), own);
        List<Field> inputs = own.stream().map(whole.inputs()::get).toList();
        implied.add(
            new Condition(
                inputs.get(0).source().hosts().findFirst().orElseThrow(),
                inputs,
                test,
                inputs.size() == 1 ? ValueRanges.of(test, constants) : null));
      }
    }
    return implied;
  }

  private static List<RexNode> partsOf(RexNode branch, List<Integer> inputs) {
    return RelOptUtil.conjunctions(branch).stream()
        .filter(part -> !Rex.columnsOf(part).isEmpty())
        .filter(part -> inputs.containsAll(Rex.columnsOf(part).asList()))
        .filter(SafeExpressions::isSafe)
        .toList();
  }
}
