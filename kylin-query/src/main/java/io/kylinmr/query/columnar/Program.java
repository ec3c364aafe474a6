package io.kylinmr.query.columnar;

import com.google.common.collect.Iterators;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.Variables;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * How one tree of relational operators over {@link InputRel}s is run. That is worked out at its
 * first run and kept, whatever its inputs are. Safe for many threads.
 */
public final class Program {
  /**
   * {@code top} is what is left for Calcite, whose inputs are {@code parts}; or else there is one.
   */
  private record Steps(
      List<Function<Run, Iterator<@Nullable Object[]>>> parts,
      PlanCompiler.@Nullable Compiled top) {}

  private final RelNode rel;

  /** Planning uses the tree's own type factory and planner, which are for one thread at a time. */
  private final Lock planning = new ReentrantLock();

  private volatile @Nullable Steps steps;

  public Program(RelNode rel) {
    this.rel = rel;
  }

  public RelNode rel() {
    return rel;
  }

  /** The rows, in Calcite's forms. They are made as they are asked for, on the caller's thread. */
  public Iterator<@Nullable Object[]> run(Run run, PlanCompiler compiler, Variables variables) {
    Steps known = steps;
    Steps planned = known != null ? known : plan(compiler, run.budget());
    if (planned.top() == null) {
      return planned.parts().get(0).apply(run);
    }
    List<Iterable<@Nullable Object[]>> inputs =
        planned.parts().stream()
            .<Iterable<@Nullable Object[]>>map(part -> () -> part.apply(run))
            .toList();
    boolean bare = rel.getRowType().getFieldCount() == 1;
    return Iterators.transform(
        planned.top().run(inputs, variables, run.budget()).iterator(),
        row -> bare ? new Object[] {row} : (Object[]) row);
  }

  private Steps plan(PlanCompiler compiler, QueryBudget budget) {
    try {
      planning.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    try {
      Steps planned = steps;
      if (planned == null) {
        List<Relation> parts = new ArrayList<>();
        RelNode top = OperatorPlanner.split(rel, parts);
        planned =
            new Steps(
                parts.stream().map(Relation::rows).toList(),
                top instanceof InputRel ? null : compiler.prepare(top, budget));
        steps = planned;
      }
      return planned;
    } finally {
      planning.unlock();
    }
  }
}
