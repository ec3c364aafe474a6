package io.kylinmr.query.plan;

import com.google.common.base.Equivalence;
import com.google.common.collect.Iterables;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.scan.CubeSegments;
import io.kylinmr.query.scan.PlanInput;
import io.kylinmr.query.scan.SnapshotInput;
import io.kylinmr.query.sql.Placeholders;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A plan without what depends on its placeholders' values: the segments and blocks that it reads.
 * Other values get it if each of its cubes is chosen and matched for them as it was. Safe for many
 * threads.
 */
public final class ReusablePlan {
  /**
   * One choice of a cube that the plan was built on.
   *
   * @param match null if no cube was chosen
   * @param input the number of the input that reads that cube
   */
  record Step(CubeChoice choice, CubeMatcher.@Nullable Match match, int input) {}

  private final QueryPlan general;
  private final List<Step> steps;
  private final Map<Integer, PlanInput> snapshots = new HashMap<>();

  /** By the cubes' places in their project. */
  private final Map<Integer, CubeSegments> states = new HashMap<>();

  /** Throws an {@link UncheckedIOException} if a cube that the planner asked for cannot be read. */
  ReusablePlan(QueryPlan plan, List<Step> steps, PlanContext context) {
    general = plan.withInputs(List.of());
    this.steps = List.copyOf(steps);
    for (int number = 0; number < plan.inputs().size(); number++) {
      if (plan.inputs().get(number) instanceof SnapshotInput) {
        snapshots.put(number, plan.inputs().get(number));
      }
    }
    for (int place = 0; place < context.cubes().size(); place++) {
      if (context.cubes().get(place).wasAsked()) {
        states.put(place, context.cubes().get(place).segments());
      }
    }
  }

  /**
   * The placeholders that are elsewhere than in a scan's conditions, where nothing binds them, or
   * whose values decide a match.
   */
  public Set<Integer> unbound() {
    Set<Integer> found = Placeholders.in(general.rel());
    for (Step step : steps) {
      found.addAll(step.choice().decisive());
      CubeScan.Ranking ranking = step.match() == null ? null : step.match().scan().ranking();
      if (ranking != null) {
        Iterables.concat(ranking.conditions(), ranking.groups())
            .forEach(part -> found.addAll(Placeholders.in(part)));
      }
    }
    return found;
  }

  /** Whether its cubes have the states that it was made for. Their definitions must be the same. */
  public boolean isCurrent(PlanContext context) {
    return states.entrySet().stream()
        .allMatch(
            state ->
                Equivalence.identity()
                    .equivalent(context.cubes().get(state.getKey()).segments(), state.getValue()));
  }

  /** Whether it was made for another state of that cube. */
  public boolean hasOtherStateThan(CubeSegments present) {
    return states.values().stream()
        .anyMatch(
            own ->
                own.state().name().equals(present.state().name())
                    && !Equivalence.identity().equivalent(own, present));
  }

  /** Empty if the context's values need another plan, or must be refused. It must be current. */
  public Optional<QueryPlan> bind(PlanContext context) {
    Map<Integer, CubeAnswer> answers = new HashMap<>();
    for (Step step : steps) {
      CubeAnswer best = step.choice().choose(context).best();
      if (!Equivalence.identity().equivalent(best == null ? null : best.match(), step.match())
          || (best != null && best.coverage().refusal() != null)) {
        return Optional.empty();
      } else if (best != null) {
        answers.put(step.input(), best);
      }
    }
    Map<Integer, PlanInput> inputs = new TreeMap<>(snapshots);
    answers.forEach((number, answer) -> inputs.put(number, answer.input(context)));
    return Optional.of(general.withInputs(List.copyOf(inputs.values())));
  }
}
