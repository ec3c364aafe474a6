package io.kylinmr.query.plan;

import io.kylinmr.catalog.Redactor;
import io.kylinmr.query.columnar.Program;
import io.kylinmr.query.scan.PlanInput;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;

/**
 * What is left to do once cubes have taken their part, and the inputs that it is done on. A plan
 * holds no budget and no counters, so running it does not change it.
 */
public record QueryPlan(Program program, List<PlanInput> inputs) {
  public QueryPlan {
    inputs = List.copyOf(inputs);
  }

  public QueryPlan(RelNode rel, List<PlanInput> inputs) {
    this(new Program(rel), inputs);
  }

  public RelNode rel() {
    return program.rel();
  }

  /** The same work on other inputs of the same types. Nothing is planned or compiled again. */
  public QueryPlan withInputs(List<PlanInput> others) {
    return new QueryPlan(program, others);
  }

  /** The lines of EXPLAIN. */
  public List<String> explain(Redactor redactor) {
    List<String> lines = new ArrayList<>();
    for (int number = 0; number < inputs.size(); number++) {
      List<String> input = inputs.get(number).explain();
      lines.add("Input %d: %s".formatted(number, redactor.redact(input.get(0))));
      // An older segment may have a dimension that is no longer published.
      input.stream()
          .skip(1)
          .filter(
              line ->
                  !redactor.hidesRows()
                      || line.matches(" *(Cuboid|Kept rows|Measures|Kept rows|Not built).*"))
          .map(redactor::redact)
          .forEach(lines::add);
    }
    // Counts, and the order of joins that follows from them, would tell of hidden rows.
    if (redactor.hidesRows()) {
      lines.add("A rule limits your rows, so sizes and further steps are not shown.");
      return lines;
    }
    lines.add("Then:");
    RelOptUtil.toString(rel())
        .lines()
        .forEach(line -> lines.add("  " + line.replace("Logical", "")));
    return lines;
  }
}
