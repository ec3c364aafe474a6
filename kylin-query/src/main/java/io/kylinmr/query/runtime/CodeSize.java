package io.kylinmr.query.runtime;

import io.kylinmr.query.api.QueryLimitException;
import java.util.HashSet;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;

/**
 * Refuses what is too large to compile. Nothing can interrupt the compiler, and its time grows with
 * the square of the code.
 */
final class CodeSize extends RexShuttle {
  private static final int MAX_OPERATIONS = 2000;
  private static final int MAX_JOINS = 64;
  private static final int MAX_BRANCHES = 500;
  private static final int MAX_INPUTS = 300;
  private static final int MAX_CONSTANTS = 5000;
  private static final int LARGE = 200;

  /** Code for an operation that stands twice in one step is made once. */
  private final Set<RexNode> inStep = new HashSet<>();

  private int operations;
  private int joins;
  private int inputs;
  private long constants;
  private long columns;

  /** Returns whether the plan may take the compiler a good part of a second. */
  static boolean check(RelNode plan) {
    CodeSize size = new CodeSize();
    size.add(plan);
    return size.isLarge();
  }

  static boolean check(RexNode expression) {
    CodeSize size = new CodeSize();
    expression.accept(size);
    return size.isLarge();
  }

  private boolean isLarge() {
    return operations + constants + columns > LARGE;
  }

  private void add(RelNode step) {
    inStep.clear();
    columns += step.getRowType().getFieldCount();
    step.accept(this);
    if (step instanceof Aggregate aggregate) {
      count(aggregate.getAggCallList().size());
    } else if (step instanceof Join && ++joins > MAX_JOINS) {
      throw new QueryLimitException(
          "The query has more than %d joins that no cube has made already. Split it."
              .formatted(MAX_JOINS));
    } else if (step instanceof InputRel && ++inputs > MAX_INPUTS) {
      throw new QueryLimitException(
          "The query reads cubes and lookup tables more than %d times. Split it, or have one GROUP BY give what its subqueries do."
              .formatted(MAX_INPUTS));
    } else if (step instanceof Values values) {
      constants += (long) values.getTuples().size() * values.getRowType().getFieldCount();
      if (constants > MAX_CONSTANTS) {
        throw new QueryLimitException(
            "The query's VALUES have more than %d values. Use an IN list, or a lookup table."
                .formatted(MAX_CONSTANTS));
      }
    }
    step.getInputs().forEach(this::add);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (call.isA(SqlKind.CASE) && call.getOperands().size() / 2 > MAX_BRANCHES) {
      throw new QueryLimitException(
          "A CASE has more than %d branches that do more than rename values. Move it into a lookup table."
              .formatted(MAX_BRANCHES));
    }
    if (inStep.add(call)) {
      // A concatenation is compiled as one call for each two of its texts.
      boolean concat = call.getOperator().getName().startsWith("CONCAT");
      count(concat ? call.getOperands().size() - 1 : 1);
      super.visitCall(call);
    }
    return call;
  }

  private void count(int more) {
    operations += more;
    if (operations > MAX_OPERATIONS) {
      throw new QueryLimitException(
          "The query computes more than %d operations on each row. Split it, or compute some columns in a view."
              .formatted(MAX_OPERATIONS));
    }
  }
}
