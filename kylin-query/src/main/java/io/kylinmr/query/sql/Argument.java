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
 * Inside a subquery, a value of the enclosing query's row. To Calcite it is an unknown constant.
 */
final class Argument extends RexDynamicParam {
  /** The index is negative, so that it is never that of a statement's own parameter. */
  Argument(RelOptCluster query, RelDataType type) {
    super(type, -1 - query.createCorrel().getId());
  }

  /** Those in a node's own expressions. */
  static Set<Argument> in(RelNode node) {
    Set<Argument> found = new LinkedHashSet<>();
    node.accept(
        replacing(
            argument -> {
              found.add(argument);
              return argument;
            }));
    return found;
  }

  static RexShuttle replacing(Function<Argument, RexNode> replacement) {
    return new RexShuttle() {
      @Override
      public RexNode visitDynamicParam(RexDynamicParam parameter) {
        return parameter instanceof Argument argument ? replacement.apply(argument) : parameter;
      }
    };
  }
}
