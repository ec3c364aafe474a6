package io.kylinmr.query.runtime;

import com.google.common.collect.Iterables;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Keeps calls on constants from being worked out when their code is loaded, where the 1 / 0 of a
 * branch that no row takes would fail the query.
 */
public final class LazyConstants extends RexShuttle {
  private static final SqlOperator SAME =
      Operators.scalar(LazyConstants.class, "same", ReturnTypes.ARG0);

  private final Rex rex;

  LazyConstants(Rex rex) {
    this.rex = rex;
  }

  @Override
  public RexNode visitCall(RexCall call) {
    List<RexNode> operands = new ArrayList<>(call.getOperands());
    int value =
        Iterables.indexOf(
            operands,
            operand ->
                !RexUtil.isNull(operand)
                    && operand.getType().getSqlTypeName() != SqlTypeName.SYMBOL);
    if (value < 0 || !operands.stream().allMatch(RexLiteral.class::isInstance)) {
      return super.visitCall(call);
    }
    RexNode literal = operands.get(value);
    operands.set(value, rex.call(literal.getType(), SAME, literal));
    return call.clone(call.getType(), operands);
  }

  public static Object same(Object value) {
    return value;
  }
}
