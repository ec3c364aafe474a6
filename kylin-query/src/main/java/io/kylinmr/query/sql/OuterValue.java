package io.kylinmr.query.sql;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * An argument of a subquery: a value of the enclosing query's row. To Calcite it is an unknown
 * constant.
 */
final class OuterValue extends RexDynamicParam {
  /** The index is negative, so that it is never that of a statement's own parameter. */
  OuterValue(RelOptCluster query, RelDataType type) {
    super(type, -1 - query.createCorrel().getId());
  }

  /** Those in a node's own expressions. */
  static Set<OuterValue> in(RelNode node) {
    Set<OuterValue> found = new LinkedHashSet<>();
    node.accept(
        replacing(
            argument -> {
              found.add(argument);
              return argument;
            }));
    return found;
  }

  static RexShuttle replacing(Function<OuterValue, RexNode> replacement) {
    return new RexShuttle() {
      @Override
      public RexNode visitDynamicParam(RexDynamicParam parameter) {
        return parameter instanceof OuterValue argument ? replacement.apply(argument) : parameter;
      }
    };
  }
}
