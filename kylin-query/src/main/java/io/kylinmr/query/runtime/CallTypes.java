package io.kylinmr.query.runtime;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The types of an expression's calls, for the key of compiled code. Its text leaves them out, so
 * the months and the seconds between two times would otherwise share their code.
 */
final class CallTypes extends RexShuttle {
  private final StringBuilder types = new StringBuilder();

  private CallTypes() {}

  static String of(RexNode expression) {
    CallTypes found = new CallTypes();
    expression.accept(found);
    return found.types.toString();
  }

  static String of(RelNode plan) {
    CallTypes found = new CallTypes();
    plan.accept(found);
    plan.getInputs().forEach(input -> found.types.append(of(input)));
    return found.types.toString();
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (!SqlTypeUtil.isBoolean(call.getType())) {
      types.append(call.getType().getFullTypeString()).append(';');
    }
    return super.visitCall(call);
  }
}
