package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.OpenSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * All that matching may learn of the segments in a query's range, and of its constants. It notes
 * each question with its answer, so that the match can be used again wherever the answers are the
 * same.
 */
final class Premises {
  private @Nullable PlanContext context;
  private @Nullable List<OpenSegment> segments;
  private final List<Predicate<List<OpenSegment>>> ofSegments = new ArrayList<>();
  private Predicate<PlanContext> ofConstants = any -> true;

  Premises(PlanContext context, List<OpenSegment> segments) {
    this.context = context;
    this.segments = segments;
  }

  Expressions expressions() {
    return requireNonNull(context).expressions();
  }

  /** Whoever uses this must keep the plan from other values: see {@link ReusablePlan#unbound}. */
  UnaryOperator<RexNode> bind() {
    return requireNonNull(context).bind();
  }

  boolean anySegment(Predicate<OpenSegment> test) {
    return ask(some -> some.stream().anyMatch(test));
  }

  long total(ToLongFunction<OpenSegment> figure) {
    return ask(some -> some.stream().mapToLong(figure).sum());
  }

  private <T> T ask(Function<List<OpenSegment>, T> question) {
    T answer = question.apply(requireNonNull(segments));
    ofSegments.add(others -> question.apply(others).equals(answer));
    return answer;
  }

  /** Throws a {@link CubeMismatch} if the query does not imply the model's filter. */
  ModelFilters.Residual residualOf(StarJoin star) {
    Function<PlanContext, ModelFilters.Residual> question =
        now -> now.filters().residualOf(star, now.bind(), now.expressions());
    ofConstants = any -> false;
    ModelFilters.Residual answer = question.apply(requireNonNull(context));
    ofConstants =
        now -> {
          try {
            return question.apply(now).equals(answer);
          } catch (CubeMismatch notImplied) {
            return false;
          }
        };
    return answer;
  }

  /** Ends the questions. What a cached plan keeps must not hold a live tail in memory. */
  void close() {
    context = null;
    if (requireNonNull(segments).stream().anyMatch(OpenSegment::isOfTail)) {
      segments = null;
    }
  }

  boolean holdFor(PlanContext now, List<OpenSegment> others) {
    return (others.equals(segments)
            || ofSegments.stream().allMatch(premise -> premise.test(others)))
        && ofConstants.test(now);
  }
}
